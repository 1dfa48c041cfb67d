"""Candidates to changes: a candidate counts once it is confirmed, a hard rule at once."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby

from ctx_lsp.core.activity import SECOND, Usage
from ctx_lsp.core.settings import Mode
from ctx_lsp.core.switching.collector import Circumstances, mode_signals, owners
from ctx_lsp.core.switching.decider import Grounds, Suggestion, mode_candidates

CONFIRM_AFTER = 3 * SECOND
# Longer than confirmation, so that going to and fro between two kinds of file settles on one mode.
LEAVE_AFTER = 10 * SECOND


@dataclass
class _Claim:
    """One mode's claim on the window, on one of its grounds."""

    candidate: Suggestion
    # Grounds, arrival and first confidence. It is fixed, so claims never trade places.
    rank: tuple[Grounds, float, float]
    confirmed: bool = False
    ended: float | None = None


class ModeDetector:
    """Follows the mode that a window's signals ask for.

    `active` is that mode, or None for the one the window had before. `suggestion` is set when
    strong candidates tie. While `waiting`, time alone can change either: keep calling `update`.
    """

    def __init__(self) -> None:
        self.active: Suggestion | None = None
        self.suggestion: Suggestion | None = None
        self.waiting = False
        self._seen: Circumstances | None = None
        self._modes: dict[str, Mode] = {}
        self._candidates: dict[tuple[str, Grounds], Suggestion] = {}
        self._claims: dict[tuple[str, Grounds], _Claim] = {}
        self._dismissed: set[str] = set()

    def update(self, circumstances: Circumstances, modes: Mapping[str, Mode], now: float) -> None:
        if circumstances != self._seen or modes != self._modes:
            self._candidates = {
                (name, grounds): candidate
                for name, mode in modes.items()
                for grounds, candidate in mode_candidates(
                    name,
                    list(mode_signals(circumstances, mode.strong)),
                    list(mode_signals(circumstances, mode.weak)),
                )
            }
            self._seen, self._modes = circumstances, dict(modes)
        elif not self.waiting:
            return
        self._admit(now)
        self._retire(now)
        self._choose()

    def dismiss(self, mode: str) -> None:
        """Never suggest this mode again. Its signals still enter it when nothing ties with it."""
        self._dismissed.add(mode)
        self._choose()

    def _admit(self, now: float) -> None:
        for (name, grounds), candidate in self._candidates.items():
            fresh = _Claim(candidate, (grounds, now, candidate.confidence))
            claim = self._claims.setdefault((name, grounds), fresh)
            claim.candidate, claim.ended = candidate, None
            claim.confirmed |= grounds.hard or now - claim.rank[1] >= CONFIRM_AFTER

    def _retire(self, now: float) -> None:
        for name, grounds in self._claims.keys() - self._candidates.keys():
            claim = self._claims[name, grounds]
            if claim.ended is None:
                claim.ended = now
            if claim.confirmed and name in self._modes:
                stay = self._modes[name].leave_after_seconds * SECOND
                if max(now - claim.ended, 0) < (stay if grounds.hard else max(stay, LEAVE_AFTER)):
                    continue
            del self._claims[name, grounds]

    def _choose(self) -> None:
        claims = sorted(self._claims.values(), key=lambda claim: claim.rank, reverse=True)
        self.waiting = any(not claim.confirmed or claim.ended is not None for claim in claims)
        self.active = self.suggestion = None
        confirmed = (claim for claim in claims if claim.confirmed)
        for (grounds, _, _), equals in groupby(confirmed, key=lambda claim: claim.rank):
            tied = [claim.candidate for claim in equals]
            if len(tied) == 1:
                self.active = tied[0]
                return
            if grounds > Grounds.WEAK and not self.suggestion:
                self.suggestion = next((c for c in tied if c.mode not in self._dismissed), None)


class TaskDetector:
    """Notices that a window's activity belongs to another task. Make a new one at each switch."""

    def __init__(self) -> None:
        self.suggestion: Suggestion | None = None
        self.certain = False
        self._since: float | None = None
        self._scores: dict[str, int] = {}
        self._dismissed: set[str] = set()

    def enter(
        self, path: str, now: float, current: str, tasks: Mapping[str, Mapping[str, Usage]]
    ) -> None:
        self._since = self._since or now
        known = owners(path, tasks, self._since)
        for name in tasks.keys() - self._dismissed - {current}:
            step = (name in known) - (current in known)
            self._scores[name] = min(4, max(0, self._scores.get(name, 0) + step))
        self._choose()

    def edit(self, path: str, now: float) -> None:
        self._choose()

    def dismiss(self, task: str) -> None:
        self._dismissed.add(task)
        self._scores.pop(task, None)
        self._choose()

    def _choose(self) -> None:
        strong = [name for name, score in self._scores.items() if score >= 2]
        best = max(strong, key=self._scores.__getitem__, default=None)
        self.certain = len(strong) == 1 and self._scores[strong[0]] >= 4
        reasons = [f"You entered files of {best}."]
        self.suggestion = Suggestion(0.8, reasons, task=best) if best else None
