"""The versions of files that anchors were set in, and the rule for which of them are stored."""

from collections import OrderedDict

from ctx_lsp.core.text import Text
from ctx_lsp.project.git import Git
from ctx_lsp.store.rows import KeptText
from ctx_lsp.store.store import Store

_CACHED = 16


class Texts:
    def __init__(self, store: Store, git: Git) -> None:
        self._store, self._git = store, git
        self._offered: dict[tuple[str, str], Text] = {}
        self._cache: OrderedDict[str, KeptText] = OrderedDict()
        self._ignored: set[tuple[str, str]] = set()

    def offer(self, path: str, text: Text) -> None:
        """A record about to be saved has an anchor in `text`."""
        if text.id:
            self._offered[path, text.id] = text

    def get(self, id: str) -> KeptText | None:
        if not id:
            return None
        found = self._cache.get(id) or self._store.text(id)
        offered = (KeptText(text, None) for text in self._offered.values() if text.id == id)
        if found := found or next(offered, None):
            self._remember(found)
        return found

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

    def _remember(self, kept: KeptText) -> None:
        self._cache[kept.text.id] = kept
        self._cache.move_to_end(kept.text.id)
        if len(self._cache) > _CACHED:
            self._cache.popitem(last=False)
