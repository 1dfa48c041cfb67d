"""The answer of a search for a place. Apart from `relocation`, which most runs never load."""

from typing import Literal, NamedTuple


class Landing(NamedTuple):
    """A position in the new text: 0-based, the column in code points."""

    line: int
    column: int
    status: Literal["exact", "similar", "gone"]
