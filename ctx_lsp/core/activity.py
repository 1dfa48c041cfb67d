"""What ranking and switching read of a task's history.

Times are milliseconds since the epoch; paths are relative to the project, with forward slashes.
"""

from typing import Protocol

SECOND = 1000.0
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR


class StopLike(Protocol):
    """One stop of a trail, so consecutive visits may share a path."""

    @property
    def path(self) -> str: ...

    @property
    def time(self) -> float: ...

    @property
    def edited(self) -> bool: ...


class Usage(Protocol):
    """How one task has used one file."""

    @property
    def path(self) -> str: ...

    @property
    def first(self) -> float:
        """When the task first visited the file."""

    @property
    def time(self) -> float:
        """When it last did."""

    @property
    def visits(self) -> int:
        """How often the file was entered."""

    @property
    def edits(self) -> int:
        """How many of those stays had an edit."""

    @property
    def open(self) -> bool: ...
