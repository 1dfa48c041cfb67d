"""What lookups and searches have found, so that none is done twice."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, TypeVar

from ctx_lsp.core.places.landing import Landing
from ctx_lsp.core.records import Anchor
from ctx_lsp.project.git import Git
from ctx_lsp.service.host import Host
from ctx_lsp.service.places.searching import Searcher

T = TypeVar("T")

_LANDINGS_KEPT = 20_000
_SEARCH_STANDS = 20  # seconds


class Findings:
    def __init__(self, host: Host, root: str, git: Git) -> None:
        self._host = host
        self._searcher = Searcher(root, git)
        self._landings: OrderedDict[tuple[Anchor, str], Landing] = OrderedDict()
        self._new_names: dict[str, str] = {}
        self._searches: dict[Hashable, tuple[float, Future[Any]]] = {}  # with when each began

    def landing(self, anchor: Anchor, text_id: str) -> Landing | None:
        return self._landings.get((anchor, text_id))

    def keep_landing(self, anchor: Anchor, text_id: str, landing: Landing) -> None:
        self._landings[anchor, text_id] = landing
        if len(self._landings) > _LANDINGS_KEPT:
            self._landings.popitem(last=False)

    def new_name(self, path: str) -> str | None:
        """Under which a missing file was last found."""
        return self._new_names.get(path)

    def keep_new_name(self, path: str, name: str) -> None:
        self._new_names[path] = name

    def search(self, key: Hashable, prepare: Callable[[], Callable[[Searcher], T]]) -> Future[T]:
        """The search known by `key`, which is begun if need be. `prepare` runs here, and what it
        returns runs in the background."""
        now = self._host.clock.steady()

        def stands(began: float, job: Future[Any]) -> bool:
            return not job.done() or now - began < _SEARCH_STANDS

        if key not in self._searches or not stands(*self._searches[key]):
            self._searches = {k: each for k, each in self._searches.items() if stands(*each)}
            work = prepare()
            job = self._host.background.start("search", lambda: work(self._searcher))
            self._searches[key] = now, job
        return self._searches[key][1]
