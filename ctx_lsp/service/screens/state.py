"""What a window knows of its editor's screen."""

from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

F = TypeVar("F")  # a file


class WindowScreen(Generic[F]):
    def __init__(self) -> None:
        self.tabs: Mapping[str, F] = {}  # by URI, as in the last layout report
        self.is_split = False
        self._awaits_baseline = True
        self._orders_in_flight = 0

    def take_report(self, tabs: Mapping[str, F], is_split: bool) -> bool:
        """Returns whether the user made this layout. The first report, and the first after an
        order, only tells what is on screen."""
        is_users = not (self._awaits_baseline or self._orders_in_flight)
        self.tabs, self.is_split, self._awaits_baseline = tabs, is_split, False
        return is_users

    def note_order(self) -> None:
        self._awaits_baseline = True
        self._orders_in_flight += 1

    def note_answer(self) -> None:
        self._orders_in_flight -= 1


class ProjectScreen:
    def __init__(self) -> None:
        self.owns_layout = False
        self._unshown_switches = 0
        self._breakpoint_files: set[str] = set()  # whose breakpoints the editor has

    @property
    def shows_old_task(self) -> bool:
        """After a switch made from outside, until the editor has followed it."""
        return self._unshown_switches > 0

    def own_layout(self) -> None:
        self.owns_layout = True

    def note_unshown_switch(self) -> None:
        self._unshown_switches += 1

    def note_shown_switch(self) -> None:
        self._unshown_switches -= 1

    def note_breakpoints(self, paths: Iterable[str]) -> None:
        self._breakpoint_files.update(paths)

    def take_breakpoint_files(self) -> set[str]:
        paths, self._breakpoint_files = self._breakpoint_files, set()
        return paths
