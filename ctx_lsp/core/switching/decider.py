"""Signals to candidates: hard rules first, then scores, each with a confidence and reasons."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from math import prod

from msgspec import Struct

from ctx_lsp.core.switching.collector import Signal


class Suggestion(Struct, frozen=True, omit_defaults=True):
    confidence: float
    reasons: list[str]
    task: str | None = None
    mode: str | None = None


class Grounds(IntEnum):
    """Why a mode is a candidate. Higher grounds always win."""

    WEAK = 1
    STRONG = 2
    BRANCH = 3
    EVENT = 4
    PRIVATE = 5

    @property
    def hard(self) -> bool:
        return self >= Grounds.BRANCH


_GROUNDS = {
    "event": Grounds.EVENT,
    "branch": Grounds.BRANCH,
    "path": Grounds.STRONG,
    "language": Grounds.STRONG,
}
_STRONG_SIGNAL = 0.8
_WEAK_SIGNAL = 0.4


def mode_candidates(
    mode: str, strong: Sequence[Signal], weak: Sequence[Signal]
) -> Iterator[tuple[Grounds, Suggestion]]:
    """Each of the grounds on which a mode may be entered. They begin and end separately."""
    by_grounds: dict[Grounds, list[Signal]] = {}
    for signal in strong:
        grounds = Grounds.PRIVATE if mode == "private" else _GROUNDS[signal.kind]
        by_grounds.setdefault(grounds, []).append(signal)
    if len(weak) > 1:
        by_grounds[Grounds.WEAK] = []
    for grounds, signals in by_grounds.items():
        support = [] if grounds.hard else [signal for signal in weak if signal not in signals]
        doubt = prod([1 - _STRONG_SIGNAL] * len(signals) + [1 - _WEAK_SIGNAL] * len(support))
        confidence = 1.0 if grounds.hard else round(1 - doubt, 2)
        reasons = [signal.reason for signal in signals + support]
        yield grounds, Suggestion(confidence, reasons, mode=mode)
