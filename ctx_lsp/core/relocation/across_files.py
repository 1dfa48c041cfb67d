"""Follow a block that left its file for another."""

from collections.abc import Sequence

from ctx_lsp.core.relocation.tokens import follow_column, squeeze
from ctx_lsp.core.relocation.within_file import Landing


def find_moved(
    old: Sequence[str],
    line: int,
    column: int,
    other: Sequence[str],
    other_before: Sequence[str] | None,
) -> Landing | None:
    def blocks(lines: Sequence[str]) -> list[str]:
        return [squeeze("".join(lines[at : at + 2])) for at in range(len(lines))]

    block = squeeze("".join(old[line : line + 2]))
    if len(block) < 30 or block in blocks(other_before or []) or block not in blocks(other):
        return None
    at = blocks(other).index(block)
    return Landing(at, follow_column(old[line], other[at], column), "exact")
