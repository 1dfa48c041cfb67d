"""The specs in the docs, and plugins that are updated apart from the server."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ctx_lsp import __version__
from ctx_lsp.editors.installer import installer_for
from tests.support.neovim import Desk, Neovim, environment
from tests.support.programs import require
from tests.support.terminal import make_project, use_home
from tests.support.workspace import OTHER_VERSION, Workspace

ROOT = Path(__file__).parents[2]
# What lazy.nvim does with a spec, once it has the clone.
LIKE_LAZY = """
    local spec = %s
    spec.dir = vim.fn.stdpath('data') .. '/lazy/' .. spec.name
    vim.system({ 'git', 'clone', spec.url, spec.dir }):wait()
    vim.opt.rtp:prepend(spec.dir)
    spec.config(spec)
"""


@pytest.fixture
def spec(tmp_path):
    """Gives the block of a page that has `words` in it, for a repository of the plugins."""
    origin = Workspace(tmp_path / "origin", tmp_path / "ctx-home")
    ignore = shutil.ignore_patterns("__pycache__", "*.vsix", "tags")
    shutil.copytree(ROOT / "ctx_lsp/editors", origin.root / "ctx_lsp/editors", ignore=ignore)
    origin.commit()

    def block(page, words):
        text = (ROOT / "docs" / page).read_text(encoding="utf-8")
        (found,) = (b for b in re.findall(r"```\w+\n(.*?)```", text, re.DOTALL) if words in b)
        return found.replace("URL", origin.root.as_uri())

    return block


@pytest.mark.parametrize("manager", ["lazy.nvim", "vim.pack"])
def test_neovim_loads_the_documented_spec(spec, manager, tmp_path, monkeypatch):
    desk = Desk(tmp_path)
    (desk.home / "data/nvim/site").mkdir(parents=True)  # so that setup is not run
    agree = "vim.fn.confirm = function() return 1 end\n"
    init = agree + (LIKE_LAZY if manager == "lazy.nvim" else "%s") % spec("neovim.md", manager)
    with Neovim(desk.home, desk.project, "cart.py", init=init) as nvim:
        nvim.wait_for(lambda: nvim.eval("v:vim_did_enter"))  # it answers while it clones
        if manager == "vim.pack" and not nvim.eval("has('nvim-0.12')"):
            pytest.skip("vim.pack needs Neovim 0.12")
        nvim.ready()
        nvim.keys("61G")
        nvim.ctx("back")
        assert nvim.where() == ("cart.py", 1)
        assert "version" not in nvim.messages()
        nvim.command("help ctx-lsp-options")
    monkeypatch.setenv("XDG_DATA_HOME", environment(desk.home)["XDG_DATA_HOME"])
    assert installer_for("nvim").users_own().name == "ctx-lsp"


def test_neovim_warns_of_a_server_of_another_version(tmp_path):
    command = json.dumps([sys.executable, "-c", OTHER_VERSION, "serve"])
    init = f"vim.g.ctx_lsp = {{ cmd = vim.json.decode([==[{command}]==]) }}"
    with Desk(tmp_path).start("cart.py", init=init) as nvim:
        assert f"the plugin is version {__version__} and the server 99.0" in nvim.messages()


def test_emacs_installs_the_documented_spec_and_warns_of_another_version(
    spec, tmp_path, monkeypatch
):
    use_home(tmp_path / "home", monkeypatch, require("emacs"))
    command = " ".join(map(json.dumps, [sys.executable, "-c", OTHER_VERSION, "serve"]))
    session = f"""(progn
        (setq package-archives nil)
        (package-initialize)
        {spec("emacs.md", "package-vc-install")}
        (ctx--call "ctx.status")
        (message "same")
        (setq ctx-server-command '({command}))
        (dotimes (_ 2) (ctx-restart) (ctx--call "ctx.status")))"""
    line = ["emacs", "--batch", "cart.py", "--eval", session]
    done = subprocess.run(line, cwd=make_project(tmp_path / "shop"), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    same, other = done.stderr.split("\nsame\n")
    assert f"installed (Version {__version__}," in same
    assert "Warning (ctx)" not in same
    assert other.count(f"The package is version {__version__} and the server 99.0") == 1
    assert installer_for("emacs").users_own().name == "ctx"
