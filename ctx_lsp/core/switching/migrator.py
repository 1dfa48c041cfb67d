"""Candidates to changes: a candidate counts once it is confirmed, a hard rule at once."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count, groupby

from ctx_lsp.core.activity import SECOND, Usage
from ctx_lsp.core.settings import Mode
from ctx_lsp.core.switching.collector import Circumstances, WorkingSet, is_inherited, mode_signals
from ctx_lsp.core.switching.decider import (
    FULL_LEAD,
    Grounds,
    Suggestion,
    Vote,
    mode_candidates,
    task_candidate,
    vote,
)

CONFIRM_AFTER = 3 * SECOND
# Longer than confirmation, so that going to and fro between two kinds of file settles on one mode.
LEAVE_AFTER = 10 * SECOND

# In votes, of which a stay in a file casts one at most.
LEAD_TO_SUGGEST = 3.5
LEAD_TO_KEEP = 2.5
STAYS_WEIGHED = 20
# An empty task has nothing to drift from: its first stays say what it is about.
FOUNDING_STAYS = 3


@dataclass
class _Claim:
    """One mode's claim on the window, on one of its grounds."""

    candidate: Suggestion
    # Grounds, order of arrival and first confidence. It is fixed, so claims never trade places.
    rank: tuple[Grounds, int, float]
    confirmed: bool
    holds: bool = True
    # For how long its signals have held, or have not.
    age: float = 0.0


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
        self._now = 0.0
        self._arrivals = count()
        self._claims: dict[tuple[str, Grounds], _Claim] = {}
        self._dismissed: set[str] = set()

    def update(self, circumstances: Circumstances, modes: Mapping[str, Mode], now: float) -> None:
        # A clock that is set back must not leave a claim waiting.
        elapsed, self._now = max(now - self._now, 0.0), now
        changed = circumstances != self._seen or modes != self._modes
        if not changed and not self.waiting:
            return
        for claim in self._claims.values():
            claim.age += elapsed
        if changed:
            self._observe(circumstances, modes)
        self._settle()
        self._choose()

    def dismiss(self, mode: str) -> None:
        """Never suggest this mode again. Its signals still enter it when nothing ties with it."""
        self._dismissed.add(mode)
        self._choose()

    def _observe(self, circumstances: Circumstances, modes: Mapping[str, Mode]) -> None:
        candidates = {
            (name, grounds): candidate
            for name, mode in modes.items()
            for grounds, candidate in mode_candidates(
                name,
                list(mode_signals(circumstances, mode.strong)),
                list(mode_signals(circumstances, mode.weak)),
            )
        }
        self._seen, self._modes = circumstances, dict(modes)
        arrival = next(self._arrivals)
        for (name, grounds), candidate in candidates.items():
            fresh = _Claim(candidate, (grounds, arrival, candidate.confidence), grounds.hard)
            self._claims.setdefault((name, grounds), fresh).candidate = candidate
        for key, claim in self._claims.items():
            if claim.holds != (key in candidates):
                claim.holds, claim.age = not claim.holds, 0.0

    def _settle(self) -> None:
        for (name, grounds), claim in list(self._claims.items()):
            if claim.holds:
                claim.confirmed |= claim.age >= CONFIRM_AFTER
            elif not claim.confirmed or claim.age >= self._grace(name, grounds):
                del self._claims[name, grounds]

    def _grace(self, name: str, grounds: Grounds) -> float:
        if name not in self._modes:
            return 0.0
        declared = self._modes[name].leave_after_seconds * SECOND
        return declared if grounds.hard else max(declared, LEAVE_AFTER)

    def _choose(self) -> None:
        claims = sorted(self._claims.values(), key=lambda claim: claim.rank, reverse=True)
        self.waiting = any(not (claim.confirmed and claim.holds) for claim in claims)
        self.active = self.suggestion = None
        confirmed = (claim for claim in claims if claim.confirmed)
        for (grounds, _, _), equals in groupby(confirmed, key=lambda claim: claim.rank):
            tied = [claim.candidate for claim in equals]
            if len(tied) == 1:
                self.active = tied[0]
                return
            if grounds > Grounds.WEAK and not self.suggestion:
                self.suggestion = next((c for c in tied if c.mode not in self._dismissed), None)


class _Rival:
    """Another task, and the votes that the latest stays cast for it."""

    def __init__(self, files: Mapping[str, Usage]) -> None:
        self.working_set = WorkingSet(files)
        self.votes: deque[Vote] = deque(maxlen=STAYS_WEIGHED)


class TaskDetector:
    """Notices that a window's activity belongs to another task. Make a new one at each switch.

    `suggestion` is the leading candidate; `certain` says that it is the only one and far enough
    ahead to switch without asking.
    """

    def __init__(self) -> None:
        self.suggestion: Suggestion | None = None
        self.named_files: tuple[str, ...] = ()  # in the reasons of the latest suggestion
        self.certain = False
        # Kept apart from the task's record, which takes in a drift as if it belonged there.
        self._own: WorkingSet | None = None
        self._disputed: deque[str | None] = deque()
        self._rivals: dict[str, _Rival] = {}
        self._dismissed: set[str] = set()
        self._founding_stays = 0
        self._now = 0.0

    def enter(
        self, path: str, now: float, current: str, tasks: Mapping[str, Mapping[str, Usage]]
    ) -> None:
        """The user entered another file. `tasks` does not hold this visit yet."""
        files = tasks.get(current, {})
        if self._own is None:
            self._own = WorkingSet(files)
            self._founding_stays = 0 if self._own.visits else FOUNDING_STAYS
        if self._founding_stays:
            self._founding_stays -= 1
            self._own.add(path)
            return
        self._rivals = {
            name: self._rivals.get(name) or _Rival(theirs)
            for name, theirs in tasks.items()
            if name != current and name not in self._dismissed
        }
        fit = self._own.fit(path)
        for name, rival in self._rivals.items():
            usage = tasks[name].get(path)
            # Another window may have worked on that task since.
            if usage and usage.visits and usage.time > rival.working_set.last_used:
                rival.working_set = WorkingSet(tasks[name])
            inherited = is_inherited(files.get(path), usage)
            rival.votes.append(vote(path, fit, rival.working_set.fit(path), inherited))
        self._adopt(path, self._own)
        self._choose(now)

    def edit(self, path: str, now: float) -> None:
        """The user edited the file last entered."""
        for rival in self._rivals.values():
            if rival.votes[-1].path == path:
                rival.votes[-1].edited = True
        self._choose(now)

    def dismiss(self, task: str) -> None:
        """Never suggest this task again."""
        self._dismissed.add(task)
        self._rivals.pop(task, None)
        self._choose(self._now)

    def _adopt(self, path: str, own: WorkingSet) -> None:
        """A stay becomes the task's own at once, or late if it spoke for another task."""
        disputed = any(rival.votes[-1].weight > 0 for rival in self._rivals.values())
        if not disputed:
            own.add(path)
        self._disputed.append(path if disputed else None)
        if len(self._disputed) > STAYS_WEIGHED and (oldest := self._disputed.popleft()):
            own.add(oldest)

    def _choose(self, now: float) -> None:
        self._now = now
        shown = self.suggestion.task if self.suggestion else None
        strong = [
            (candidate.lead, name == shown, rival.working_set.last_used, candidate)
            for name, rival in self._rivals.items()
            if (candidate := task_candidate(name, rival.votes, now - rival.working_set.last_used))
            and candidate.lead >= (LEAD_TO_KEEP if name == shown else LEAD_TO_SUGGEST)
        ]
        if not strong:
            self.suggestion, self.certain = None, False
            return
        best = max(strong, key=lambda entry: entry[:-1])[-1]
        self.suggestion, self.named_files = best.suggestion, best.paths
        self.certain = len(strong) == 1 and best.lead + best.edited >= FULL_LEAD
