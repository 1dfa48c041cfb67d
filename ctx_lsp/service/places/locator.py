"""From the editor's positions to anchors, and from anchors to places."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from ctx_lsp.core.places.anchors import find_in_document, find_in_text
from ctx_lsp.core.places.landing import Landing
from ctx_lsp.core.places.symbols import enclosing_symbol
from ctx_lsp.core.places.text import Text, to_character, to_column
from ctx_lsp.core.records import Anchor, File, Mark, Placed, View
from ctx_lsp.service.places import moves
from ctx_lsp.service.project import Project, ProjectFile
from ctx_lsp.service.session import FileAnchor
from ctx_lsp.service.wire import Place, PlaceStatus, Position, Range

R = TypeVar("R", bound=Placed | File)
T = TypeVar("T")

_LANDINGS_KEPT = 5000


class Location(NamedTuple):
    project: Project
    path: str
    text: Text | None  # None if missing
    line: int
    column: int
    status: PlaceStatus

    @property
    def position(self) -> Position:
        if self.text is None:
            return Position(self.line, self.column)
        line = self.text.raw[self.line]
        return Position(self.line, to_character(line, self.column, self.project.session.encoding))

    def place(self) -> Place:
        preview = symbol = None
        if self.text and self.text.id:
            preview = self.text.preview(self.line)
            symbol = enclosing_symbol(self.text.lines, self.line, self.path)
        uri = self.project.uri(self.path)
        return Place(uri, self.path, self.position, self.status, preview, symbol)

    def spot(self) -> FileAnchor | None:
        buffer = self.project.buffers.get(self.path)
        target = buffer.target if buffer else ProjectFile(self.project, self.path, self.path)
        return spot_at(target, self.line, lambda _: self.column, self.text)


def spot_at(
    target: ProjectFile, row: int, column_in: Callable[[str], int], text: Text | None = None
) -> FileAnchor | None:
    """None if the file is missing. `column_in` is given the line."""
    if buffer := target.project.buffers.get(target.path):
        document = buffer.document
        row = min(row, len(document) - 1)
        column = column_in(document.line(row))
        anchor = document.anchor(row, column)
        return FileAnchor(target, row, column, anchor, document.base)
    if (text := text or target.project.text(target.path)) is None:
        return None
    row = min(row, len(text.raw) - 1)
    column = column_in(text.raw[row])
    return FileAnchor(target, row, column, Anchor(text.id, row, column, text.digest(row)), text)


def spot_of(target: ProjectFile, position: Position) -> FileAnchor | None:
    encoding = target.project.session.encoding
    return spot_at(
        target, position.line, lambda line: to_column(line, position.character, encoding)
    )


def locate(
    project: Project, path: str, anchor: Anchor | None, time: float = 0, whole_file: bool = False
) -> Location:
    """Follows a renamed file, and code that moved to another unless it is the `whole_file` that
    is wanted. `time` is when it was last seen."""
    text = project.text(path)
    if (text is None or project.is_left_behind(path)) and (
        renamed := moves.find_renamed(project, path, anchor, time)
    ):
        path, text = renamed, project.text(renamed)
    if anchor is None:
        return Location(project, path, text, 0, 0, "exact" if text else "missing")
    if text is None:
        line = max(0, anchor.line + (anchor.below or 0))
        return Location(project, path, None, line, anchor.column, "missing")
    landing = land(project, path, anchor, text)
    if (
        landing.status == "gone"
        and not whole_file
        and (moved := moves.find_elsewhere(project, path, anchor, time))
    ):
        path, text, landing = moved
    return Location(project, path, text, *landing)


def land(project: Project, path: str, anchor: Anchor, text: Text) -> Landing:
    """Within the one file. `text` is its buffer's, or the disk's."""
    buffer = project.buffers.get(path)
    if buffer and buffer.document.is_edited and buffer.document.text is text:
        document = buffer.document
        known = (own for own in (document.base, document.opened) if own.id == anchor.text != "")
        return find_in_document(anchor, next(known, None) or _old_text(project, anchor), document)
    if anchor.text == text.id or not text.id:
        return find_in_text(anchor, None, text)
    if (anchor, text.id) not in project.landings:
        if len(project.landings) > _LANDINGS_KEPT:
            project.landings.clear()
        landing = find_in_text(anchor, old := _old_text(project, anchor), text)
        if old and old.hashed and landing.status != "exact":
            return landing  # a fetch may yet bring the real text
        project.landings[anchor, text.id] = landing
    return project.landings[anchor, text.id]


def locate_record(project: Project, record: Placed | File) -> Location:
    if isinstance(record, File):
        anchor = record.view.cursor if record.view else None
        return locate(project, record.path, anchor, record.time, whole_file=True)
    found = locate(project, record.path, record.anchor, record.time)
    if not isinstance(record, Mark) or record.first is None or found.text is None:
        return found
    # The latest anchor knows the edits since; the first knows the line that was meant.
    is_meant = found.status != "gone" and found.text.digest(found.line) == record.first.digest
    if is_meant and found.text.id != record.first.text:
        return found._replace(status="exact")
    original = land(project, found.path, record.first, found.text)
    if original.status == "exact" and (
        found.status != "exact" or found.text.id == record.first.text
    ):
        return Location(project, found.path, found.text, *original)
    return found if found.status == "gone" else found._replace(status="similar")


def locate_all(project: Project, records: Sequence[R], show: Callable[[R, Location], T]) -> list[T]:
    """`show` for each, in order. The work goes file by file, so that each is compared once."""
    by_file = sorted(range(len(records)), key=lambda index: records[index].path)
    shown = {i: show(records[i], locate_record(project, records[i])) for i in by_file}
    return [shown[index] for index in range(len(records))]


def place_with_view(found: Location, view: View | None) -> Place:
    place = found.place()
    if view is None or found.text is None:
        return place
    if view.lines_above is not None:
        place = replace(place, top_line=max(0, found.line - view.lines_above))
    if view.selected_from and found.status != "gone":
        landing = land(found.project, found.path, view.selected_from, found.text)
        start = Location(found.project, found.path, found.text, *landing).position
        place = replace(place, selection=Range(start, place.position))
    return place


def _old_text(project: Project, anchor: Anchor) -> Text | None:
    kept = project.texts.get(anchor.text)
    return kept.text if kept else None
