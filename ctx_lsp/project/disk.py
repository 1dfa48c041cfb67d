"""Reading users' files without hanging on a dead network mount."""

import os
import stat
import threading
from collections import OrderedDict
from collections.abc import Callable
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from ctx_lsp.core.places.text import Text
from ctx_lsp.project import uris

T = TypeVar("T")
_Job = tuple[Callable[[], Any], "SimpleQueue[Any]"]

_WAIT = 2.0  # seconds
_LARGEST = 256 * 1024 * 1024
_MOST_FOLDERS = 500
_CACHED = 4 * 1024 * 1024  # characters


class Disk:
    """Calls run on a worker. One that hangs is left behind with its worker, and its file counts
    as missing until it returns. Paths are absolute, as in `uris`."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self._jobs: SimpleQueue[_Job | None] | None = None
        self._hung: dict[str, SimpleQueue[Any]] = {}
        self._texts: OrderedDict[str, tuple[tuple[int, ...], Text]] = OrderedDict()
        self._cached = 0

    def stat(self, path: str) -> os.stat_result | None:
        """None unless it is a regular file."""
        found = self._call(path, lambda: os.stat(uris.to_native(path)))
        return found if found and stat.S_ISREG(found.st_mode) else None

    def changed_at(self, path: str) -> int | None:
        """Of a file or a folder."""
        return self._call(path, lambda: os.stat(uris.to_native(path)).st_mtime_ns)

    def real(self, path: str) -> str:
        found = self._call(path, lambda: os.path.realpath(uris.to_native(path)))
        return uris.from_native(found) if found else path

    def names_in(self, folder: str) -> list[str]:
        names = self._call(f"{folder}/", lambda: os.listdir(uris.to_native(folder)))
        return [uris.from_native(name) for name in names or ()]

    def find(self, root: str, stem: str) -> list[str]:
        """Files with that name, whatever their suffix, as paths from `root`."""

        def walk() -> list[str]:
            top, found = uris.to_native(root), []
            for folder, folders, names in islice(os.walk(top), _MOST_FOLDERS):
                folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
                hits = (name for name in names if os.path.splitext(name)[0] == stem)
                found += [os.path.relpath(os.path.join(folder, name), top) for name in hits]
            return found

        return [uris.from_native(path) for path in self._call(f"{root}/", walk) or ()]

    def read(self, path: str) -> Text | None:
        cached = self._texts.get(path)

        def read_if_changed() -> tuple[tuple[int, ...], bytes | None] | None:
            found = os.stat(native := uris.to_native(path))
            version = found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
            if cached and cached[0] == version:
                return version, None
            if not stat.S_ISREG(found.st_mode):
                return None
            with open(native, "rb") as file:
                return version, file.read(min(found.st_size + 1, _LARGEST))

        answer = self._call(path, read_if_changed)
        version, content = answer or ((), None)
        if content is None:
            return cached[1] if cached and version else None
        return self._cache(path, version, Text.of(content.decode("utf-8-sig", "replace")))

    def close(self) -> None:
        if self._jobs:
            self._jobs.put(None)
        self._jobs = None

    def _cache(self, path: str, version: tuple[int, ...], text: Text) -> Text:
        if old := self._texts.pop(path, None):
            self._cached -= old[1].size
        while self._texts and self._cached + text.size > _CACHED:
            self._cached -= self._texts.popitem(last=False)[1][1].size
        self._texts[path] = version, text
        self._cached += text.size
        return text

    def _call(self, path: str, work: Callable[[], T]) -> T | None:
        folder = path.rpartition("/")[0]
        if self._hung:
            self._hung = {where: answer for where, answer in self._hung.items() if answer.empty()}
            # One stuck file is no reason to give up on its neighbours; two are.
            stuck = sum(where.rpartition("/")[0] == folder for where in self._hung)
            if path in self._hung or stuck > 1:
                return None
        if self._jobs is None:
            self._jobs = SimpleQueue()
            threading.Thread(target=_serve, args=(self._jobs,), daemon=True).start()
        answer: SimpleQueue[T | None] = SimpleQueue()
        self._jobs.put((work, answer))
        try:
            return answer.get(timeout=_WAIT)
        except Empty:
            if not self._hung:
                self._tell(f"{uris.to_native(path)} does not answer, so it counts as missing.")
            self._hung[path] = answer
            self.close()
            return None


def _serve(jobs: "SimpleQueue[_Job | None]") -> None:
    while job := jobs.get():
        work, answer = job
        try:
            answer.put(work())
        except (OSError, ValueError):
            answer.put(None)
