"""Where the lines of one version of a file are in another."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from ctx_lsp.core.relocation.tokens import follow_column, squeeze


class Landing(NamedTuple):
    line: int
    column: int
    status: Literal["exact", "similar", "gone"]


class Relocation:
    def __init__(self, old: Sequence[str], new: Sequence[str], fuzzy: bool = True) -> None:
        self._old, self._new, self._fuzzy = old, new, fuzzy

    @cached_property
    def _opcodes(self) -> list[tuple[str, int, int, int, int]]:
        from difflib import SequenceMatcher

        old, new = list(map(squeeze, self._old)), list(map(squeeze, self._new))
        return list(SequenceMatcher(None, old, new).get_opcodes())

    def find(self, line: int, column: int) -> Landing:
        from rapidfuzz.fuzz import ratio

        line = max(0, min(line, len(self._old) - 1))
        text = self._old[line]
        tag, start, _, low, high = next(op for op in self._opcodes if op[1] <= line < op[2])
        if tag == "equal":
            at = low + line - start
            return Landing(at, follow_column(text, self._new[at], column), "exact")
        if self._fuzzy and low < high:
            at = max(range(low, high), key=lambda j: ratio(text, self._new[j]))
            if ratio(squeeze(text), squeeze(self._new[at])) > 55:
                return Landing(at, follow_column(text, self._new[at], column), "similar")
        return Landing(min(low, len(self._new) - 1), 0, "gone")
