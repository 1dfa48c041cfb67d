"""From the editor's positions to anchors."""

from collections.abc import Callable
from typing import NamedTuple

from ctx_lsp.core.places.text import Text, to_column
from ctx_lsp.core.records import Anchor
from ctx_lsp.service.project import ProjectFile
from ctx_lsp.service.wire import Position


class FileAnchor(NamedTuple):
    """An anchor that has just been set, with its file and the text that it was set in."""

    file: ProjectFile
    row: int
    column: int
    anchor: Anchor
    text: Text

    def to_store(self) -> Anchor:
        self.file.project.texts.offer(self.file.path, self.text)
        return self.anchor


def anchor_at(
    file: ProjectFile, row: int, column_in: Callable[[str], int], text: Text | None = None
) -> FileAnchor | None:
    """None if the file is missing. `column_in` is given the line."""
    if buffer := file.project.buffers.get(file.path):
        document = buffer.document
        row = min(row, len(document) - 1)
        column = column_in(document.line(row))
        anchor = document.anchor(row, column)
        return FileAnchor(file, row, column, anchor, document.base)
    if (text := text or file.project.text(file.path)) is None:
        return None
    row = min(row, len(text.raw) - 1)
    column = column_in(text.raw[row])
    return FileAnchor(file, row, column, Anchor(text.id, row, column, text.digest(row)), text)


def anchor_of(file: ProjectFile, position: Position) -> FileAnchor | None:
    encoding = file.project.host.encoding
    return anchor_at(
        file, position.line, lambda line: to_column(line, position.character, encoding)
    )
