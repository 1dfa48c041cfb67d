"""When Python looks for garbage. A full collection stops every thread, for longer the more there is
in memory, and seldom finds anything. So it waits until the user has paused."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_NEVER = 2**31 - 1
_PAUSE = 10  # seconds without a message from the editor
_DUE_AFTER = 10  # partial collections, as in Python's own rule


@contextmanager
def loading() -> Iterator[None]:
    """Importing lsprotocol makes many objects that last, and only short-lived garbage."""
    young, middle, _ = gc.get_threshold()
    gc.set_threshold(5000, 1000)
    yield
    gc.freeze()
    gc.set_threshold(young, middle, _NEVER)


def collect_if_due(quiet_for: float) -> None:
    if quiet_for > _PAUSE and gc.get_count()[2] >= _DUE_AFTER:
        gc.collect()
