"""The versions of files that anchors were set in: storing them, and getting them back."""

import sqlite3
from collections import OrderedDict
from collections.abc import Callable, Collection
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, NamedTuple

from ctx_lsp.core.errors import StoreUnavailable
from ctx_lsp.core.places.text import Text
from ctx_lsp.project.background import Background
from ctx_lsp.project.git import Git
from ctx_lsp.project.git.blobs import look_up, present, read_blobs
from ctx_lsp.store import rows
from ctx_lsp.store.rows import KeptText
from ctx_lsp.store.store import Store

_CACHED = 16
_AWAITED_AT_ONCE = 1000

_Offered = dict[tuple[str, str], Text]  # by path and id


class _Batch(NamedTuple):
    """Texts that wait for git to say which files it ignores, and what HEAD is."""

    texts: _Offered
    since: int  # the store's `seq` before their records were saved
    answer: Future[tuple[set[str], str | None]]


class Texts:
    def __init__(
        self, store: Store, git: Git, background: Background, may_keep: Callable[[str], bool]
    ) -> None:
        self._store, self._git, self._background, self._may_keep = store, git, background, may_keep
        self.offers = 0  # counts up, so that a command can tell whether it made one
        self._offered: _Offered = {}
        self._offered_since = 0
        self._batch: _Batch | None = None
        self._cache: OrderedDict[str, KeptText] = OrderedDict()
        self._ignored: set[tuple[str, str]] = set()
        self._git_version: tuple[int, ...] = ()
        self._fetches: dict[str, Future[KeptText]] = {}
        self._in_git: dict[str, bool] = {}  # only the background uses it

    @property
    def staging(self) -> Future[Any] | None:
        """The question to git that offered texts are waiting for. `stage` takes in its answer."""
        return self._batch and self._batch.answer

    def offer(self, path: str, text: Text) -> None:
        """A record about to be saved has an anchor in `text`."""
        if text.id:
            self.offers += 1
            if not self._offered:
                self._offered_since = self._store.seq
            self._offered[path, text.id] = text

    def get(self, id: str) -> KeptText | None:
        """A hashed text is replaced by the real one as soon as git turns out to have it."""
        if not id:
            return None
        found = self._cache.get(id) or self._store.text(id)
        waiting = (self._offered | (self._batch.texts if self._batch else {})).values()
        if not (found := found or next((KeptText(t, None) for t in waiting if t.id == id), None)):
            return None
        self._remember(found)
        return self._best_for(found) if found.text.hashed else found

    def fetching(self, id: str) -> Future[Any] | None:
        """While git is being asked for the real text of one that `get` gave hashed."""
        job = self._fetches.get(id)
        return job if job and not job.done() else None

    def stage(self) -> None:
        """Hand the store the offered texts that it may keep, as far as git has answered."""
        self._take_answer()
        if self._batch or not self._offered:
            return
        offered, self._offered = self._offered, {}
        new = {
            (path, id): text
            for (path, id), text in offered.items()
            if self._may_keep(path) and (path, id) not in self._ignored
            if not self._store.has_text(id)
        }
        if paths := {path for path, _ in new}:
            git = self._git
            answer = self._background.start("texts", lambda: (git.ignored(paths), git.commit()))
            self._batch = _Batch(new, self._offered_since, answer)
            self._take_answer()

    def _take_answer(self) -> None:
        if not (self._batch and self._batch.answer.done()):
            return
        (texts, since, answer), self._batch = self._batch, None
        ignored, commit = answer.result()
        for (path, id), text in texts.items():
            self._cache.pop(id, None)
            if path in ignored:
                self._ignored.add((path, id))
            elif self._may_keep(path):
                self._store.put_text(KeptText(text, commit), since)

    def _best_for(self, hashed: KeptText) -> KeptText:
        """The real text, if a pull or a later sync has brought it."""
        id = hashed.text.id
        if self._store.has_text(id) and (stored := self._store.text(id)):
            self._remember(stored)
            return stored
        version = self._git.version_of("HEAD", "index", "logs/HEAD", "FETCH_HEAD")
        if version != self._git_version:
            self._git_version, self._fetches, self._in_git = version, {}, {}
        if id not in self._fetches:
            awaited: set[str] = set()
            if not self._fetches:  # one question covers all the hashed texts
                with suppress(StoreUnavailable):
                    use = self._store.database.use
                    awaited = use(lambda db: rows.awaited_git_ids(db, _AWAITED_AT_ONCE), wait=0)
            git, known = self._git, self._in_git
            work = lambda: _fetch(git, hashed, awaited, known)  # noqa: E731
            self._fetches[id] = self._background.start("blobs", work)
        if not self._fetches[id].done():
            return hashed._replace(commit=None)
        if not (best := self._fetches[id].result()).text.hashed:
            del self._fetches[id]
            self._keep_real(best)
        return best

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


def _fetch(
    git: Git, hashed: KeptText, awaited: Collection[str], in_git: dict[str, bool]
) -> KeptText:
    """The real text, or else `hashed`. Either has its commit only if git has that."""
    if asked := {*awaited, *filter(None, (hashed.commit, hashed.blob))} - in_git.keys():
        there = present(git, asked)
        in_git.update({id: id in there for id in asked})
    commit = hashed.commit if in_git.get(hashed.commit or "") else None
    if hashed.blob and in_git[hashed.blob]:
        for _, text in read_blobs(git, look_up(git, [hashed.blob], "blob")):
            if text.id == hashed.text.id:
                return KeptText(text, commit)
    return hashed._replace(commit=commit)
