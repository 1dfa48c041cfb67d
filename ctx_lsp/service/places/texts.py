"""The versions of files that anchors were set in, and the rule for which of them are stored."""

import sqlite3
from collections import OrderedDict
from contextlib import suppress

from ctx_lsp.core.errors import StoreUnavailable
from ctx_lsp.core.places.text import Text
from ctx_lsp.project.git import Git
from ctx_lsp.project.git.blobs import look_up, present, read_blobs
from ctx_lsp.store import rows
from ctx_lsp.store.rows import KeptText
from ctx_lsp.store.store import Store

_CACHED = 16
_AWAITED_AT_ONCE = 1000


class Texts:
    def __init__(self, store: Store, git: Git) -> None:
        self._store, self._git = store, git
        self._offered: dict[tuple[str, str], Text] = {}
        self._cache: OrderedDict[str, KeptText] = OrderedDict()
        self._ignored: set[tuple[str, str]] = set()
        self._in_git: dict[str, bool] = {}
        self._git_version: tuple[int, ...] = ()

    def offer(self, path: str, text: Text) -> None:
        """A record about to be saved has an anchor in `text`."""
        if text.id:
            self._offered[path, text.id] = text

    def get(self, id: str) -> KeptText | None:
        if not id:
            return None
        found = self._cache.get(id) or self._store.text(id)
        offered = (KeptText(text, None) for text in self._offered.values() if text.id == id)
        if not (found := found or next(offered, None)):
            return None
        self._remember(found)
        return self._best_for(found) if found.text.hashed else found

    def stage(self, allowed: bool) -> None:
        """Hand the store the offered texts that it may keep and does not have."""
        offered, self._offered = self._offered, {}
        new = {
            (path, id): text
            for (path, id), text in offered.items()
            if allowed
            and not path.startswith("/")
            and (path, id) not in self._ignored
            and not self._store.has_text(id)
        }
        ignored = self._git.ignored({path for path, _ in new})
        self._ignored.update(key for key in new if key[0] in ignored)
        commit = self._git.commit() if new else None
        for (path, id), text in new.items():
            self._cache.pop(id, None)
            if path not in ignored:
                self._store.put_text(KeptText(text, commit))

    def _best_for(self, hashed: KeptText) -> KeptText:
        """The real text, if a pull or a later sync has brought it."""
        id = hashed.text.id
        if self._store.has_text(id) and (stored := self._store.text(id)):
            self._remember(stored)
            return stored
        commit = hashed.commit if self._git_has(hashed.commit) else None
        if hashed.blob and self._git_has(hashed.blob):
            for _, text in read_blobs(self._git, look_up(self._git, [hashed.blob], "blob")):
                if text.id == id:
                    self._keep_real(real := KeptText(text, commit))
                    return real
            self._in_git[hashed.blob] = False  # it is some other text
        return hashed._replace(commit=commit)

    def _git_has(self, id: str | None) -> bool:
        """One question covers all the hashed texts, and stands until git changes."""
        if id is None:
            return False
        version = self._git.version_of("HEAD", "index", "logs/HEAD", "FETCH_HEAD")
        if version != self._git_version:
            self._git_version, self._in_git = version, {}
        if id not in self._in_git:
            asked = {id}
            with suppress(StoreUnavailable):
                use = self._store.database.use
                asked |= use(lambda db: rows.awaited_git_ids(db, _AWAITED_AT_ONCE), wait=0)
            there = present(self._git, asked)
            self._in_git = {each: each in there for each in asked} | self._in_git
        return self._in_git[id]

    def _keep_real(self, real: KeptText) -> None:
        def write(connection: sqlite3.Connection) -> None:
            # A lookup neither waits nor warns: git can be asked again.
            with suppress(sqlite3.OperationalError):
                rows.replace_hashed_text(connection, real)

        self._remember(real)
        with suppress(StoreUnavailable):
            self._store.database.use(write, wait=0)

    def _remember(self, kept: KeptText) -> None:
        self._cache[kept.text.id] = kept
        self._cache.move_to_end(kept.text.id)
        if len(self._cache) > _CACHED:
            self._cache.popitem(last=False)
