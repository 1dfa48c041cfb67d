"""Marks, and the place that something set by hand is tied to."""

from msgspec.structs import replace

from ctx_lsp.core.errors import InvalidArgument
from ctx_lsp.core.records import PROJECT, Mark
from ctx_lsp.service.places.anchoring import FileAnchor, anchor_at, anchor_of
from ctx_lsp.service.places.locator import Location
from ctx_lsp.service.project import Project
from ctx_lsp.service.session import Session
from ctx_lsp.service.wire import Place, Position


def newest_first(project: Project) -> list[Mark]:
    parents = project.task_id, PROJECT
    marks = [mark for parent in parents for mark in project.store.table(Mark, parent).values()]
    return sorted(marks, key=lambda mark: mark.born, reverse=True)


def place_of(mark: Mark, found: Location) -> Place:
    return replace(found.place(), name=mark.name, scope="task" if mark.parent else "project")


def anchor_by_hand(session: Session, uri: str | None, position: Position | None) -> FileAnchor:
    """For something the user sets by hand: the given position, or else the cursor."""
    cursor = session.cursor
    file = session.file(uri) if uri else cursor.file if cursor else None
    if not file:
        hint = f"{uri} is not a file." if uri else "give it, since the cursor is in no file."
        raise InvalidArgument(f"`uri`: {hint}")
    file.project.privacy.require_may_keep(file.path, *file.aliases)
    if (buffer := file.project.buffers.get(file.path)) and buffer.document.has_drafts:
        buffer.document.rebase()  # worth a version of its own, unlike a stop
    if position is None and cursor and cursor.file.path == file.path:
        column = cursor.at.column
        at = anchor_at(file, cursor.row, lambda line: min(column, len(line)))
    else:
        at = anchor_of(file, position or Position(0, 0))
    if at is None:
        raise InvalidArgument(f"`uri`: there is no file {file.path}.")
    return at
