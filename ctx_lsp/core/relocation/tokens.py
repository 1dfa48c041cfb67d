"""Lines as tokens."""

from os.path import commonprefix


def squeeze(line: str) -> str:
    """The line without its white space."""
    return "".join(line.split())


def follow_column(old_line: str, new_line: str, column: int) -> int:
    """The column of `new_line` that is on the same token as `column` of `old_line`."""
    if column > len(commonprefix([old_line, new_line])):
        column += len(new_line) - len(old_line)
    return max(0, min(column, len(new_line)))
