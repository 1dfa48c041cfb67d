"""Follow a block that left its file for another."""

from collections.abc import Sequence

from ctx_lsp.core.places.landing import Landing
from ctx_lsp.core.relocation.diff import unique_pairs
from ctx_lsp.core.relocation.tokens import WORD, squeeze
from ctx_lsp.core.relocation.within_file import Relocation

_REACH = 20  # lines on each side that may vouch for a line
_DRIFT = 10  # lines that may have been added or removed between the two
_LEAST_LINES = 2
_LEAST_LENGTH = 30  # characters in all the witnesses together
# Files share these without any code having moved.
_IMPORTS = ("import ", "from ", "use ", "using ", "#include", "require ", "package ")


def find_moved(
    old: Sequence[str],
    line: int,
    column: int,
    other: Sequence[str],
    other_before: Sequence[str] | None,
) -> Landing | None:
    """Where in `other` a line that is gone from its file went, with the block around it.

    `other_before` is the earlier text of `other`, if known: what was already there did not move.
    """
    start = max(line - _REACH, 0)
    block = old[start : line + _REACH + 1]
    row = line - start
    if not 0 <= row < len(block):
        return None
    witnesses = _witnesses(block, other, other_before or [])
    if len(witnesses) < _LEAST_LINES:
        return None
    nearest = min(witnesses, key=lambda i: abs(i - row))
    centre = witnesses[nearest] + row - nearest
    offset = max(centre - _REACH - _DRIFT, 0)
    landing = Relocation(block, other[offset : centre + _REACH + _DRIFT + 1]).find(row, column)
    at = landing.line + offset
    agreeing = [i for i, j in witnesses.items() if abs((j - at) - (i - row)) <= _DRIFT]
    if landing.status == "gone" or not _vouch_for(block, row, agreeing):
        return None
    if other_before and row not in agreeing and block[row].strip():
        was_there = Relocation(other, other_before).find(at, 0).status == "exact"
        if was_there:
            return None
    return landing._replace(line=at)


def _witnesses(block: Sequence[str], other: Sequence[str], before: Sequence[str]) -> dict[int, int]:
    """The lines of the block that are new in `other`, and there just once."""
    telling = {
        text
        for text in map(str.strip, block)
        if WORD.search(text) and not text.startswith(_IMPORTS)
    }
    if telling.isdisjoint(map(str.strip, other)):
        return {}
    fresh = set(map(squeeze, telling)).difference(map(squeeze, before))
    lines = list(map(squeeze, block))
    return {i: j for i, j in unique_pairs(lines, list(map(squeeze, other))) if lines[i] in fresh}


def _vouch_for(block: Sequence[str], row: int, witnesses: list[int]) -> bool:
    """Whether there are enough, and around the line rather than in the function next to it."""
    length = sum(len(squeeze(block[i])) for i in witnesses)
    if len(witnesses) < _LEAST_LINES or length < _LEAST_LENGTH:
        return False
    paragraphs = (block[min(i, row) : max(i, row) + 1] for i in witnesses)
    is_surrounded = witnesses[0] <= row <= witnesses[-1]
    return is_surrounded or any(all(map(str.strip, lines)) for lines in paragraphs)
