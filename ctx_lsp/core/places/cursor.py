"""What a move of the cursor does to the trail, as a state machine with no side effects."""

from enum import Enum
from typing import Literal, NamedTuple

_ECHO_SECONDS = 3


class Footing(Enum):
    """How the cursor stands towards the active task."""

    OUTSIDE = "in a tab left over from another task, or in a file that is not recorded"
    OFF_TRAIL = "in one of the task's files, away from the current stop"
    ON_STOP = "on the current stop"
    ON_PRIVATE_STOP = "on the current stop, which is kept in memory alone"

    @property
    def in_task(self) -> bool:
        return self in (Footing.OFF_TRAIL, Footing.ON_STOP)

    @property
    def on_stop(self) -> bool:
        return self in (Footing.ON_STOP, Footing.ON_PRIVATE_STOP)

    @staticmethod
    def of(in_task: bool, on_stop: bool) -> "Footing":
        if in_task:
            return Footing.ON_STOP if on_stop else Footing.OFF_TRAIL
        return Footing.ON_PRIVATE_STOP if on_stop else Footing.OUTSIDE


Event = Literal["task left", "file forgotten", "mode picked"]
Effect = Literal["update stop", "add stop", "add origin and stop"]


class Move(NamedTuple):
    """Distances are in lines, and None from another file."""

    from_cursor: int | None
    from_stop: int | None = None  # matters only while the cursor is off the current stop
    jump: bool | None = None  # the editor's own word: a jump, paging, or none
    has_stop: bool = True


def effect_of(move: Move, footing: Footing, limit: int | None) -> Effect:
    """A move of more than `limit` lines makes a stop. With no `limit`, only a jump does."""
    if footing.on_stop:
        is_new = _makes_stop(move.from_cursor, move.jump, limit)
    elif footing.in_task and _makes_stop(move.from_cursor, move.jump, limit):
        return "add origin and stop"  # so that back returns to where the jump began
    else:
        is_new = _makes_stop(move.from_stop, move.jump or None, limit)
    return "add stop" if is_new or not move.has_stop else "update stop"


def after(event: Event, footing: Footing) -> Footing:
    """For what happens to a cursor that has not moved."""
    return footing if event == "mode picked" and footing.in_task else Footing.OUTSIDE


def _makes_stop(lines: int | None, jump: bool | None, limit: int | None) -> bool:
    if jump or limit is None:
        return bool(jump)
    return lines is None or (jump is None and lines > limit)


class Echoes:
    """The reports that an editor may send only because it was told to show something. Times are
    in seconds."""

    def __init__(self) -> None:
        self._expected: list[tuple[str, int, float]] = []  # path, row, and until when

    def expect(self, path: str, row: int, now: float) -> None:
        self._expected = [echo for echo in self._expected if echo[2] > now]
        self._expected.append((path, row, now + _ECHO_SECONDS))

    def awaits(self, path: str) -> bool:
        return any(echo[0] == path for echo in self._expected)

    def take(self, path: str, row: int, last_row: int, now: float, is_along_line: bool) -> bool:
        """Whether a report is an echo. `last_row` is the buffer's, which may be shorter while it
        awaits a reload. The last echo may really be the user's first step along that line."""
        for index, (shown, at, until) in enumerate(self._expected):
            if shown == path and row in (at, min(at, last_row)) and until > now:
                del self._expected[: index + 1]
                return bool(self._expected) or not is_along_line
        return False
