"""What the Neovim plugin adds to start-up and to a keystroke.

    python -m tests.bench.neovim_startup [--runs N]

Start-up is read from `--startuptime`, taking turns with and without the plugin.
"""

import argparse
import os
import re
import tempfile
from pathlib import Path
from statistics import median

from tests.support.neovim import Desk, Neovim

OFF = "vim.g.loaded_ctx_lsp = true"
# The plugin's modules load, and the server is spawned, once the first screen has been drawn.
DEFERRED = """
    local start = vim.uv.hrtime()
    require('ctx-lsp.session').watch()
    return (vim.uv.hrtime() - start) / 1e6
"""
KEYSTROKE = """
    local start = vim.uv.hrtime()
    for _ = 1, 500 do
      vim.api.nvim_put({ 'x' }, 'c', true, true)
      vim.api.nvim_exec_autocmds('CursorMovedI', {})
    end
    return (vim.uv.hrtime() - start) / 1e6 / 500
"""


def start_up(desk, init):
    """Milliseconds to the first screen, and in the plugin's own file."""
    log = desk.project.with_name("startup.log")
    log.unlink(missing_ok=True)
    with Neovim(desk.home, desk.project, "--startuptime", log, "cart.py", init=init) as nvim:
        nvim.wait_for(lambda: nvim.eval("v:vim_did_enter"), 1)
    text = log.read_text()
    total = re.search(r"^([\d.]+) .*NVIM STARTED", text, re.MULTILINE)
    own = re.search(r"^[\d.]+ +([\d.]+) .*plugin/ctx-lsp\.lua", text, re.MULTILINE)
    return float(total[1]), float(own[1])


def deferred(desk):
    with Neovim(desk.home, desk.project, "cart.py", init=OFF) as nvim:
        return nvim.lua(DEFERRED)


def keystroke(desk, lines, init):
    (desk.project / "big.txt").write_text("".join(f"line {n}\n" for n in range(lines)))
    with Neovim(desk.home, desk.project, f"+{lines // 2}", "big.txt", init=init) as nvim:
        if init != OFF:
            nvim.ready()
        return median(nvim.lua(KEYSTROKE) for _ in range(5))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=21)
    runs = range(parser.parse_args().runs)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CTX_LSP_HOME"] = str(Path(folder, "store"))
        for role in ("AUTHOR", "COMMITTER"):
            os.environ[f"GIT_{role}_NAME"], os.environ[f"GIT_{role}_EMAIL"] = "B", "b@example.com"
        desk = Desk(Path(folder))
        pairs = [(*start_up(desk, OFF), *start_up(desk, "")) for _ in runs]
        without, _, total, own = map(median, zip(*pairs, strict=True))
        print(f"plugin file         {own:6.2f} ms")
        print(f"to first screen     {total:6.2f} ms, {total / without:.2f} x without the plugin")
        print(f"after first screen  {median(deferred(desk) for _ in runs):6.2f} ms")
        for lines in (1000, 100_000):
            added = keystroke(desk, lines, "") - keystroke(desk, lines, OFF)
            print(f"keystroke           {added:6.3f} ms added, in {lines:,} lines")


if __name__ == "__main__":
    main()
