"""What became of the lines in doubt. Each hunk is worked out when first asked about."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ctx_lsp.core.relocation.alignment import Aligner, Match
from ctx_lsp.core.relocation.likeness import Equality, Likeness
from ctx_lsp.core.relocation.reflow import pieces, rewrapped
from ctx_lsp.core.relocation.skeleton import Hunk, Skeleton
from ctx_lsp.core.relocation.tokens import WORD

_MOVE = 0.2  # what a move must gain over leaving every line as it was paired in place
_SURE = 0.55  # the gain of a line that is unchanged
_NEIGHBOURS = 3  # lines on each side whose look-alikes suggest where a block went
_BLOCK = 6  # lines on each side that are compared there
_LOOK_ALIKE = 0.6


class _Pairing(NamedTuple):
    by_old: dict[int, Match]
    by_new: dict[int, Match]


class Edits:
    def __init__(
        self, old: Sequence[str], new: Sequence[str], skeleton: Skeleton, fuzzy: bool
    ) -> None:
        self._old, self._new, self._skeleton, self._fuzzy = old, new, skeleton, fuzzy
        self._aligner = Aligner(old, new, Likeness(old, new) if fuzzy else Equality())
        self._pieces: dict[int, list[Hunk]] = {}
        self._pairings: dict[tuple[int, int], _Pairing] = {}
        self._look_alikes: dict[str, list[int]] = {}

    def match(self, line: int) -> Match | None:
        """What an old line in doubt became, in place or elsewhere."""
        here = self.in_place(line)
        if here and here.gain >= _SURE:
            return here
        return self._elsewhere(line) or here

    def in_place(self, line: int) -> Match | None:
        cut = self._cut(self._skeleton.hunk_at_old(line))
        piece = cut[bisect_right(cut, line, key=lambda h: h.old.start) - 1]
        return self._pairing(piece).by_old.get(line)

    def _claim_on(self, new_line: int) -> Match | None:
        cut = self._cut(self._skeleton.hunk_at_new(new_line))
        piece = cut[bisect_right(cut, new_line, key=lambda h: h.new.start) - 1]
        return self._pairing(piece).by_new.get(new_line)

    def _cut(self, hunk: Hunk) -> list[Hunk]:
        if hunk.old.start not in self._pieces:
            self._pieces[hunk.old.start] = pieces(self._old, self._new, hunk)
        return self._pieces[hunk.old.start]

    def _pairing(self, piece: Hunk) -> _Pairing:
        key = piece.old.start, piece.new.start
        if key not in self._pairings:
            matches = self._pair(piece)
            self._pairings[key] = _Pairing(
                {i: match for match in matches for i in match.old},
                {j: match for match in matches for j in match.new},
            )
        return self._pairings[key]

    def _pair(self, piece: Hunk) -> list[Match]:
        moved, moved_from = self._skeleton.moved, self._skeleton.moved_from
        matches: list[Match] = []
        i, j = piece.old.start, piece.new.start
        groups = list(rewrapped(self._old, self._new, piece)) if self._fuzzy else []
        end = Hunk(piece.old[len(piece.old) :], piece.new[len(piece.new) :])
        for group in [*groups, end]:
            olds = [k for k in range(i, group.old.start) if k not in moved]
            news = [k for k in range(j, group.new.start) if k not in moved_from]
            matches += [*self._aligner.align(olds, news), Match(*group, _SURE)]
            i, j = group.old.stop, group.new.stop
        return matches

    def _elsewhere(self, line: int) -> Match | None:
        """The line's part in the best move of the block around it, if one is worth making."""
        skeleton = self._skeleton
        hunk = skeleton.hunk_at_old(line)
        here = self.in_place(line)
        targets: dict[int, Hunk] = {}
        for near in _around(line, _NEIGHBOURS, hunk.old):
            held = self.in_place(near)
            for j in [skeleton.moved[near]] if near in skeleton.moved else self._resembling(near):
                if not (held and j in held.new):
                    targets[j + line - near] = skeleton.hunk_at_new(j)
        best, best_total = None, _MOVE
        olds = _around(line, _BLOCK, hunk.old)
        for centre, target in targets.items():
            matches = self._aligner.align(
                olds, _around(centre, _BLOCK + 2, target.new), self._price
            )
            total = sum(match.gain for match in matches)
            mine = next((match for match in matches if line in match.old), None)
            if mine and total > best_total and not (here and mine.new == here.new):
                best, best_total = mine, total
        return best

    def _price(self, i: int, j: int) -> float:
        skeleton = self._skeleton
        if i in skeleton.moved or j in skeleton.moved_from:
            return 0 if skeleton.moved.get(i) == j else 10
        return max((m.gain for m in (self.in_place(i), self._claim_on(j)) if m), default=0)

    @cached_property
    def _unsettled(self) -> dict[int, str]:
        skeleton = self._skeleton
        free = (j for j in skeleton.doubtful_new if j not in skeleton.moved_from)
        return {j: skeleton.new[j][:200] for j in free}

    def _resembling(self, line: int) -> list[int]:
        from rapidfuzz.distance import Indel
        from rapidfuzz.process import extract

        text = self._skeleton.old[line][:200]
        if text not in self._look_alikes and WORD.search(text):
            found = extract(
                text,
                self._unsettled,
                scorer=Indel.normalized_similarity,
                score_cutoff=_LOOK_ALIKE if self._fuzzy else 1,
                limit=2,
            )
            self._look_alikes[text] = [j for _, _, j in found]
        return self._look_alikes.get(text, [])


def _around(line: int, reach: int, within: range) -> range:
    return range(max(line - reach, within.start), min(line + reach + 1, within.stop))
