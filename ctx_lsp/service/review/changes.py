"""What git last said of the changes under review. It is asked in the background."""

import time
from collections.abc import Callable
from concurrent.futures import Future

from ctx_lsp.project.background import Background
from ctx_lsp.project.git.comparing import Comparison

_LEAST_REST = 3  # seconds between two looks that nobody asked for
_REST = 30  # times as long as the last look took, so that a large repository is left in peace


class KnownChanges:
    def __init__(self) -> None:
        self.latest: Comparison | None = None
        self._job: Future[Comparison] | None = None
        self._began = self._due = 0.0

    @property
    def is_due(self) -> bool:
        return (self._job is None or self._job.done()) and time.monotonic() >= self._due

    def ask(self, background: Background, compare: Callable[[], Comparison]) -> Future[Comparison]:
        self._began = time.monotonic()
        self._job = background.start("changes", compare)
        return self._job

    def take(self, job: Future[Comparison]) -> Comparison:
        """Raises what kept git from answering."""
        now = time.monotonic()
        self._due = now + max(_LEAST_REST, _REST * (now - self._began))
        self.latest = None
        self.latest = job.result()
        return self.latest
