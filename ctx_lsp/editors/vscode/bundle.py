"""The extension that comes with this install, and how to get one where none came."""

import json
import sys
from importlib import metadata
from pathlib import Path

from ctx_lsp.core.errors import CtxError

# `hatch_build.py` puts one or the other into a wheel.
VSIX = Path(__file__).with_name("ctx-lsp.vsix")
REASON = Path(__file__).with_name("not-built.txt")


def bundled() -> Path:
    if VSIX.is_file():
        return VSIX
    if not REASON.is_file():
        checkout = Path(__file__).parents[3]
        raise CtxError(f"The extension has not been built. Run `make vsix` in {checkout}.")
    raise CtxError(
        f"ctx-lsp was built without its extension: {REASON.read_text(encoding='utf-8')}\n"
        f"With Node.js 20 or later on the PATH, {_rebuilding()}"
    )


def _rebuilding() -> str:
    """Without their caches, from which the installers would take the same wheel again."""
    origin = json.loads(metadata.distribution("ctx-lsp").read_text("direct_url.json") or "{}")
    source: str = origin.get("url", "")
    if not source or source.endswith(".whl"):
        return "build the wheel again with `python -m build`, and install that."
    if vcs := origin.get("vcs_info"):
        revision = vcs.get("requested_revision")
        source = f"{vcs['vcs']}+{source}" + (f"@{revision}" if revision else "")
    again = f'--force-reinstall --no-deps --no-cache-dir "ctx-lsp @ {source}"'
    if Path(sys.prefix, "uv-receipt.toml").exists():
        return "run: uv tool upgrade --reinstall --no-cache ctx-lsp"
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return f"run: pipx runpip ctx-lsp install {again}"
    return f"run, in its environment: pip install {again}"
