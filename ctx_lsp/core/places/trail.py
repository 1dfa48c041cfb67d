"""Which moves make a stop, and walking back and forth over stops."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

Step = TypeVar("Step")
Found = TypeVar("Found")


def makes_stop(lines_moved: int | None, jump: bool | None, limit: int | None) -> bool:
    """`lines_moved` is None on entering another file. With no `limit`, only a jump counts."""
    if jump or limit is None:
        return bool(jump)
    return lines_moved is None or (jump is None and lines_moved > limit)


class BackStack(Generic[Step]):
    def __init__(self, steps: Iterable[Step] = ()) -> None:
        self.steps = list(steps)
        self.index = len(self.steps) - 1

    @property
    def current(self) -> Step | None:
        return self.steps[self.index] if self.index >= 0 else None

    def push(self, step: Step, most: int) -> None:
        """Ends the way forward."""
        self.steps[self.index + 1 :] = [step]
        del self.steps[:-most]
        self.index = len(self.steps) - 1

    def prepend(self, earlier: list[Step]) -> None:
        self.steps[:0] = earlier
        self.index += len(earlier)

    def keep(self, wanted: Callable[[Step], bool]) -> None:
        self.index = sum(map(wanted, self.steps[: self.index + 1])) - 1
        self.steps = list(filter(wanted, self.steps))

    def seek(
        self, direction: int, on_current: bool, find: Callable[[Step], Found | None]
    ) -> tuple[int, Found] | None:
        """The nearest step that `find` accepts. From off the trail, back is the current step."""
        start = self.index + (direction if on_current or direction > 0 else 0)
        for index in range(start, len(self.steps) if direction > 0 else -1, direction):
            if (found := find(self.steps[index])) is not None:
                return index, found
        return None
