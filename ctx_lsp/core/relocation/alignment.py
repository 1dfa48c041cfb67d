"""The best order-keeping pairing of a few old lines with a few new ones."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ctx_lsp.core.relocation.likeness import Likeness, Profile
from ctx_lsp.core.relocation.tokens import WORD, indentation

# A pair earns its likeness above _PAR, and pays _BREAK for each side on which its neighbours are
# not paired too. So a line between two survivors may change more than one among strangers.
_PAR = 0.45
_BREAK = 0.1
_MAX_SPLIT = 12


class Match(NamedTuple):
    """Old lines that became new lines; several on a side when they were joined or split."""

    old: range
    new: range
    gain: float


class Aligner:
    def __init__(self, old: Sequence[str], new: Sequence[str], likeness: Likeness) -> None:
        self._old, self._new, self._likeness = old, new, likeness

    def align(
        self,
        olds: Sequence[int],
        news: Sequence[int],
        price: Callable[[int, int], float] | None = None,
    ) -> list[Match]:
        """Pair the lines with these numbers.

        Without `price`, the lines around both lists are taken to be paired. With it they are not,
        and it says what else is given up by pairing two lines.
        """
        rows, columns = len(olds), len(news)
        ends = 0 if price else _BREAK
        bonus = [self._bond(i) for i in olds] + [ends]
        if price and olds:
            bonus[0] = 0
        profile, between = self._likeness.profile, self._likeness.between
        rights = [profile(self._new[j]) for j in news]
        heads = [_first_word(self._new[j]) for j in news]
        # From cell (r, c) on: the best total, and the best that begins with a match right there.
        best = [[0.0] * (columns + 1) for _ in range(rows + 1)]
        joined = [[0.0] * (columns + 1) for _ in range(rows + 1)]
        joined[rows][columns] = ends
        steps: dict[tuple[int, int], tuple[int, int, float, float]] = {}
        for r in reversed(range(rows)):
            text = self._old[olds[r]]
            left, head = profile(text), _first_word(text)
            for c in reversed(range(columns)):
                right = rights[c]
                alike = between(left, right)
                skip = max(best[r + 1][c], best[r][c + 1])
                best[r][c] = joined[r][c] = skip
                options = [(1, 1, _gain(left, right, alike))]
                if alike == 1:  # of two equal lines, the one indented as before
                    options = [(1, 1, options[0][2] + 0.01 * (text == self._new[news[c]]))]
                elif head and head == heads[c] and left.terms:
                    options += self._regrouped(olds, r, news, c, alike)
                top = None
                for down, across, gain in options:
                    if price:
                        gain -= price(olds[r], news[c])
                    total = gain - _BREAK + joined[r + down][c + across]
                    if total + bonus[r] > skip and (top is None or total > top[3]):
                        top = down, across, gain, total
                if top:
                    steps[r, c] = top
                    best[r][c] = max(skip, top[3])
                    joined[r][c] = top[3] + bonus[r]

        matches = []
        r = c = 0
        is_joined = True
        while r < rows and c < columns:
            step = steps.get((r, c))
            if step and (is_joined or step[3] == best[r][c]):
                down, across, gain, _ = step
                i, j = olds[r], news[c]
                gain += (bonus[r] if is_joined else 0) - _BREAK
                matches.append(Match(range(i, i + down), range(j, j + across), gain))
                r, c, is_joined = r + down, c + across, True
            elif best[r + 1][c] > best[r][c + 1]:
                r, is_joined = r + 1, False
            else:
                c, is_joined = c + 1, False
        return matches

    def _bond(self, line: int) -> float:
        """What it is worth that a line stays under the one above: least where a block begins."""
        if line and not self._old[line - 1].strip():
            return _BREAK * (0.8 - 0.4 / (1 + indentation(self._old[line])))
        return _BREAK

    def _regrouped(
        self, olds: Sequence[int], r: int, news: Sequence[int], c: int, alike: float
    ) -> list[tuple[int, int, float]]:
        """The step that joins or splits: the shorter line takes in the next while that helps."""
        profile, between = self._likeness.profile, self._likeness.between
        old, new = self._old[olds[r]], self._new[news[c]]
        is_split = len(profile(old).text) > len(profile(new).text)
        whole, part = (old, new) if is_split else (new, old)
        lines, numbers, start = (self._new, news, c) if is_split else (self._old, olds, r)
        target = profile(whole)
        size = 1
        for number in numbers[start + 1 : start + _MAX_SPLIT]:
            if number != numbers[start] + size or not lines[number].strip():
                break
            longer = f"{part} {lines[number]}"
            closer = between(target, profile(longer))
            if closer <= alike:
                break
            part, alike, size = longer, closer, size + 1
        if size == 1 or alike < _REGROUP:
            return []
        gain = _gain(target, profile(part), alike)
        return [(1, size, gain) if is_split else (size, 1, gain)]


_REGROUP = 0.7


def _gain(old: Profile, new: Profile, alike: float) -> float:
    return (alike - _PAR) * (old.weight + new.weight) / 2


def _first_word(line: str) -> str | None:
    found = WORD.search(line, 0, 200)
    return found[0] if found else None
