"""Where the lines of one version of a file are in another."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from ctx_lsp.core.relocation.brackets import OPENER_OF, partner
from ctx_lsp.core.relocation.diff import common_length
from ctx_lsp.core.relocation.edits import Edits
from ctx_lsp.core.relocation.skeleton import Skeleton
from ctx_lsp.core.relocation.tokens import (
    WORD,
    follow_column,
    follow_position,
    indentation,
    squeeze,
)

_SURVIVOR_REACH = 30


class Landing(NamedTuple):
    """A position in the new text: 0-based, the column in code points."""

    line: int
    column: int
    status: Literal["exact", "similar", "gone"]


class Relocation:
    """Finds positions of `old` in `new`, doing only the work that each one needs.

    With `fuzzy=False` lines are opaque, such as hashes, and columns stay as they are.
    """

    def __init__(self, old: Sequence[str], new: Sequence[str], fuzzy: bool = True) -> None:
        self._old, self._new, self._fuzzy = old, new, fuzzy

    def find(self, line: int, column: int) -> Landing:
        line = max(0, min(line, len(self._old) - 1))
        column = max(column, 0)
        found = self._follow(line, column)
        if self._fuzzy and self._old[line].lstrip()[:1] in OPENER_OF:
            found = self._follow_closer(line, column, found)
        return found or self._nearest_survivor(line)

    @cached_property
    def _same_ends(self) -> tuple[int, int]:
        old, new = self._old, self._new
        shorter = min(len(old), len(new))
        head = common_length(old, new, shorter)
        return head, common_length(reversed(old), reversed(new), shorter)

    @cached_property
    def _skeleton(self) -> Skeleton:
        return Skeleton(self._old, self._new)

    @cached_property
    def _edits(self) -> Edits:
        return Edits(self._old, self._new, self._skeleton, self._fuzzy)

    def _survivor(self, line: int) -> int | None:
        head, _ = self._same_ends
        if head == len(self._old) == len(self._new):
            return line
        return self._skeleton.survivor(line)

    def _follow(self, line: int, column: int) -> Landing | None:
        survivor = self._survivor(line)
        if survivor is not None:
            return self._land(line, column, survivor)
        match = self._edits.match(line)
        if match is None:
            return None
        if len(match.old) == len(match.new) == 1:
            return self._land(line, column, match.new[0])
        before, after = [self._old[i] for i in match.old], [self._new[j] for j in match.new]
        row, column = follow_position(before, after, line - match.old[0], column)
        return self._landing(line, match.new[row], column)

    def _land(self, line: int, column: int, at: int) -> Landing:
        if self._fuzzy:
            column = follow_column(self._old[line], self._new[at], column)
        return self._landing(line, at, column)

    def _landing(self, line: int, at: int, column: int) -> Landing:
        is_same = squeeze(self._old[line]) == squeeze(self._new[at])
        return Landing(at, column, "exact" if is_same else "similar")

    def _follow_closer(self, line: int, column: int, found: Landing | None) -> Landing | None:
        """One closing bracket is like another, so it goes where its opening bracket went."""
        text = self._old[line]
        margin = indentation(text)
        if WORD.search(text):
            return found
        opener = partner(self._old, line, margin)
        if opener is None:
            return found
        opened = self._follow(*opener)
        if opened is None:
            return found if found and indentation(self._new[found.line]) == margin else None
        if not self._new[opened.line].startswith(OPENER_OF[text[margin]], opened.column):
            return found
        closer = partner(self._new, opened.line, opened.column)
        if closer is None:
            return found
        at, start = closer
        if start == indentation(self._new[at]):
            return self._land(line, column, at)
        return self._landing(line, at, start)

    def _nearest_survivor(self, line: int) -> Landing:
        """The line that now follows the last survivor above."""
        hunk = self._skeleton.hunk_at_old(line)
        at = hunk.new.start
        for above in reversed(range(max(hunk.old.start, line - _SURVIVOR_REACH), line)):
            if match := self._edits.in_place(above):
                at = match.new.stop
                break
        at = min(at, len(self._new) - 1)
        return Landing(at, indentation(self._new[at]) if self._fuzzy else 0, "gone")
