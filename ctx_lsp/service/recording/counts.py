"""What a window has counted and not yet stored, for `ctx-lsp stats`."""

from collections import defaultdict

Key = tuple[str, str, str]  # the task, the mode, and what is counted


class Counts:
    def __init__(self) -> None:
        self._amounts: dict[Key, float] = defaultdict(float)
        self._was_active = False

    def add(self, key: Key, amount: float) -> None:
        self._amounts[key] += amount

    def take(self) -> dict[Key, float]:
        amounts, self._amounts = self._amounts, defaultdict(float)
        return amounts

    def note_activity(self) -> None:
        self._was_active = True

    def take_activity(self) -> bool:
        """Whether the user has done anything in the project since the last call."""
        was_active, self._was_active = self._was_active, False
        return was_active
