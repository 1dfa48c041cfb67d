"""`python -m tests.support.blind_disk ARGUMENTS` runs ctx-lsp on a stand-in for macOS's disk, which
keeps a name as it was written, and finds it in any letter case and either Unicode form.

Below a folder called `dead-mount`, nothing answers.
"""

import builtins
import io
import os
import threading
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from typing import Any

_listdir = os.listdir


def _key(name: str) -> str:
    return unicodedata.normalize("NFD", name).lower()


def _found(path: str) -> str:
    folder, name = os.path.split(path)
    if not (folder and name):
        return path
    folder = _found(folder)
    with suppress(OSError):
        name = next((each for each in _listdir(folder) if _key(each) == _key(name)), name)
    return os.path.join(folder, name)


def _blind(call: Callable[..., Any]) -> Callable[..., Any]:
    def blind(path: Any = ".", *arguments: Any, **options: Any) -> Any:
        if isinstance(path, str | os.PathLike):
            path = _found(os.fspath(path))
            if "dead-mount" in os.path.dirname(path):
                threading.Event().wait()
        return call(path, *arguments, **options)

    return blind


if __name__ == "__main__":
    from ctx_lsp.__main__ import main

    for name in ("stat", "lstat", "listdir", "scandir", "readlink"):
        setattr(os, name, _blind(getattr(os, name)))
    builtins.open = io.open = _blind(io.open)
    main()
