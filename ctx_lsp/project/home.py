"""Where ctx-lsp keeps its own files. `CTX_LSP_HOME` moves them all."""

import os
from pathlib import Path

import platformdirs

from ctx_lsp.core.errors import StoreUnavailable

_APP = "ctx-lsp"


def _moved_home() -> Path | None:
    moved = os.environ.get("CTX_LSP_HOME")
    return Path(moved).expanduser().absolute() if moved else None


def user_config_path() -> Path:
    return (_moved_home() or platformdirs.user_config_path(_APP, appauthor=False)) / "config.toml"


def data_path() -> Path:
    """The folder for the stores, which may not exist yet."""
    moved = _moved_home()
    # A folder of our own, so that closing it to others never changes one that the user shares.
    return moved / "data" if moved else platformdirs.user_data_path(_APP, appauthor=False)


def data_dir() -> Path:
    """The folder for the stores, created and closed to everyone but its owner."""
    folder = data_path()
    try:
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        mode = folder.stat().st_mode
        if os.name == "posix" and mode & 0o077:
            folder.chmod(mode & 0o700)
    except OSError as error:
        raise StoreUnavailable(
            f"cannot use {folder}: {error.strerror}; set CTX_LSP_HOME to a folder of your own"
        ) from error
    return folder
