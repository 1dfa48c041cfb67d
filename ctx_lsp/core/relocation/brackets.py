"""Matching brackets without a parser."""

import re
from collections.abc import Sequence

from ctx_lsp.core.relocation.tokens import Position

OPENER_OF = {")": "(", "]": "[", "}": "{"}
_BRACKET_OR_TEXT = re.compile(
    r"""[][(){}]|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?:^|\s)(?://|# ).*|/\*.*?\*/|^\s*\*\s.*"""
)
_MAX_LINES = 1000
_MAX_WIDTH = 500


def partner(lines: Sequence[str], line: int, column: int) -> Position | None:
    """The bracket that matches the one here, passing over one-line strings and comments."""
    bracket = lines[line][column]
    step = -1 if bracket in OPENER_OF else 1
    other = OPENER_OF.get(bracket) or next(k for k, v in OPENER_OF.items() if v == bracket)
    depth = 1
    for at in range(line, max(-1, min(line + step * _MAX_LINES, len(lines))), step):
        if bracket not in lines[at] and other not in lines[at]:
            continue
        for found in list(_BRACKET_OR_TEXT.finditer(lines[at], 0, _MAX_WIDTH))[::step]:
            if at != line or (found.start() - column) * step > 0:
                depth += (found[0] == bracket) - (found[0] == other)
                if depth == 0:
                    return at, found.start()
    return None
