"""Searches a project for a renamed file, or for code that moved to another. It runs in the
background, so it is handed all that it needs and shares nothing with the worker."""

import posixpath
import time
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import NamedTuple

from ctx_lsp.core.places.landing import Landing
from ctx_lsp.core.places.text import Text
from ctx_lsp.core.records import Anchor
from ctx_lsp.project.disk import Disk
from ctx_lsp.project.git import Change, Git
from ctx_lsp.store.rows import KeptText

MOST_RENAMES = 5
_MOST_FILES = 300
_SEARCH_SECONDS = 1


class Lost(NamedTuple):
    """What is being looked for."""

    path: str
    kept: KeptText | None  # the text that it was last seen in
    seen: float  # and when, in ms
    version: Hashable  # of the tree, as far as that is cheap to tell
    drafts: Mapping[str, Text]  # unsaved buffers
    first_visits: Mapping[str, float]
    is_excluded: Callable[[str], bool]


class Moved(NamedTuple):
    path: str
    text: Text
    landing: Landing


class Searcher:
    def __init__(self, root: str, git: Git) -> None:
        self._root, self._git = root.rstrip("/"), git
        self._disk = Disk(lambda _: None)
        self._last_changes: tuple[Hashable, float, list[Change]] = None, 0, []

    def renamed(self, lost: Lost) -> str | None:
        path, kept = lost.path, lost.kept
        changes = [change for change in self._changes(lost) if change.is_new]
        known = next((c.path for c in changes if c.renamed_from == path), None)
        if known := known or self._latest_name(lost):
            return None if lost.is_excluded(known) else known
        if not self._git.checkout.git_dir:
            changes += [Change(other, True) for other in self._disk.find(self._root, _stem(path))]
        if kept is None or kept.text.hashed:
            return None
        # Git knows nothing of a plain `mv`, nor of a file that was never committed.
        old = _telling_lines(kept.text)
        best, best_share = None, 0.6 if len(old) >= 3 else 1.0
        unexplained = [change for change in changes if self._arrived_since(lost, change.path)]
        for change, text in self._texts(lost, unexplained):
            new = _telling_lines(text)
            if (share := len(old & new) / max(len(old), len(new), 1)) > best_share:
                best, best_share = change.path, share
        return best

    def moved(self, lost: Lost, anchor: Anchor) -> Moved | None:
        kept = lost.kept
        if kept is None or kept.text.hashed:
            return None
        from ctx_lsp.core.relocation import find_moved

        old, (line, column) = kept.text.lines, kept.text.clamp(anchor.line, anchor.column)
        for change, text in self._texts(lost, self._changes(lost)):
            if landing := find_moved(old, line, column, text.lines, None):
                source = self._git.show(kept.commit or "HEAD", change.renamed_from or change.path)
                before = None if source is None else Text.of(source).lines
                if before is None or find_moved(old, line, column, text.lines, before):
                    return Moved(change.path, text, landing)
        return None

    def _latest_name(self, lost: Lost) -> str | None:
        """Commit by commit, which also holds when the file has since been rewritten."""
        name: str | None = lost.path
        for _ in range(MOST_RENAMES):
            name = name and self._git.next_name(name, since=lost.kept and lost.kept.commit)
            if not name or self._disk.stat(f"{self._root}/{name}"):
                return name
        return None

    def _changes(self, lost: Lost) -> list[Change]:
        if not self._git.checkout.git_dir:
            folder = posixpath.dirname(lost.path)
            names = self._disk.names_in(f"{self._root}/{folder}".rstrip("/"))[:_MOST_FILES]
            siblings = (posixpath.join(folder, name) for name in names)
            return [Change(other, True) for other in siblings if self._changed_since(lost, other)]
        since = (lost.kept and lost.kept.commit) or "HEAD"
        key, asked_at, changes = self._last_changes  # places tend to be lost many at a time
        if key != (since, lost.version) or time.monotonic() - asked_at > _SEARCH_SECONDS:
            changes = self._git.changes_since(since)
            self._last_changes = (since, lost.version), time.monotonic(), changes
        return changes

    def _changed_since(self, lost: Lost, path: str) -> bool:
        found = self._disk.stat(f"{self._root}/{path}")
        return found is not None and max(found.st_ctime, found.st_mtime) * 1000 > lost.seen - 10

    def _arrived_since(self, lost: Lost, path: str) -> bool:
        """A twin that was there all along is not the renamed file."""
        is_new = lost.first_visits.get(path, float("inf")) > lost.seen
        return is_new and self._changed_since(lost, path)

    def _texts(self, lost: Lost, changes: list[Change]) -> Iterator[tuple[Change, Text]]:
        """Of the same type or name as the lost file, the nearest first."""
        path = lost.path
        suffix, stem = posixpath.splitext(path)[1], _stem(path)
        others = (c for c in changes if c.path != path and not lost.is_excluded(c.path))
        alike = [
            c for c in others if posixpath.splitext(c.path)[1] == suffix or _stem(c.path) == stem
        ]
        alike.sort(key=lambda change: -len(posixpath.commonprefix([change.path, path])))
        deadline = time.monotonic() + _SEARCH_SECONDS
        for change in alike[:_MOST_FILES]:
            if time.monotonic() > deadline:
                return
            text = lost.drafts.get(change.path) or self._disk.read(f"{self._root}/{change.path}")
            if text and text.id:
                yield change, text


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _telling_lines(text: Text) -> set[str]:
    return {stripped for line in text.lines if len(stripped := line.strip()) > 3}
