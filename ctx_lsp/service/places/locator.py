"""From anchors to where their code is now.

`locate` never waits: it answers from what is known, and says if a better answer is on its way. A
jump wraps it in `promptly`, and any other command awaits `patiently` or `locate_all`.
"""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from ctx_lsp.core.places.anchors import find_in_document, find_in_text
from ctx_lsp.core.places.landing import Landing
from ctx_lsp.core.places.symbols import enclosing_symbol
from ctx_lsp.core.places.text import Text, to_character
from ctx_lsp.core.records import Anchor, File, Mark, Note, Placed, View, natural_id
from ctx_lsp.service.places import moves
from ctx_lsp.service.places.anchoring import FileAnchor, anchor_at
from ctx_lsp.service.project import Project, ProjectFile
from ctx_lsp.service.wire import Place, PlaceStatus, Position, Range

Locatable = Placed | File | Note
R = TypeVar("R", bound=Locatable)
T = TypeVar("T")

PATIENCE = 5.0  # seconds that a reply is put off for searches


class Location(NamedTuple):
    """Where something is now. `place` gives it the form in which it is sent."""

    project: Project
    path: str
    text: Text | None  # None if missing
    line: int
    column: int
    status: PlaceStatus
    pending: Future[Any] | None = None  # work after which the answer may be better

    @property
    def file(self) -> ProjectFile:
        buffer = self.project.buffers.get(self.path)
        return buffer.file if buffer else ProjectFile(self.project, self.path)

    @property
    def position(self) -> Position:
        if self.text is None:
            return Position(self.line, self.column)
        line = self.text.raw[self.line]
        return Position(self.line, to_character(line, self.column, self.project.host.encoding))

    def place(self) -> Place:
        preview = symbol = None
        if self.text and self.text.id:
            preview = self.text.preview(self.line)
            symbol = enclosing_symbol(self.text.lines, self.line, self.path)
        uri = self.project.uri(self.path)
        return Place(uri, self.path, self.position, self.status, preview, symbol)

    def anchored(self) -> FileAnchor | None:
        return anchor_at(self.file, self.line, lambda _: self.column, self.text)


def locate(
    project: Project, path: str, anchor: Anchor | None, time: float = 0, whole_file: bool = False
) -> Location:
    """Follows a renamed file, and code that moved to another unless it is the `whole_file` that
    is wanted. `time` is when it was last seen."""
    text, pending = project.text(path), None
    if text is None and not project.host.disk.answers(project.absolute(path)):
        pending = project.host.disk.awaited(project.absolute(path))
    elif text is None or project.is_left_behind(path):
        renamed = moves.find_renamed(project, path, anchor, time)
        if isinstance(renamed, Future):
            pending = renamed
        elif renamed:
            path, text = renamed, project.text(renamed)
    if anchor is None:
        return Location(project, path, text, 0, 0, "exact" if text else "missing", pending)
    if text is None:
        line = max(0, anchor.line + (anchor.below or 0))
        return Location(project, path, None, line, anchor.column, "missing", pending)
    landing = land(project, path, anchor, text)
    pending = pending or project.texts.fetching(anchor.text)
    if landing.status == "gone" and not (whole_file or pending):
        moved = moves.find_elsewhere(project, path, anchor, time)
        if isinstance(moved, Future):
            pending = moved
        elif moved:
            path, text, landing = moved
    return Location(project, path, text, *landing, pending)


def land(project: Project, path: str, anchor: Anchor, text: Text) -> Landing:
    """Within the one file. `text` is its buffer's, or the disk's."""
    buffer = project.buffers.get(path)
    if buffer and buffer.document.is_edited and buffer.document.text is text:
        document = buffer.document
        known = (own for own in (document.base, document.opened) if own.id == anchor.text != "")
        return find_in_document(anchor, next(known, None) or _old_text(project, anchor), document)
    if anchor.text == text.id or not text.id:
        return find_in_text(anchor, None, text)
    if remembered := project.findings.landing(anchor, text.id):
        return remembered
    landing = find_in_text(anchor, old := _old_text(project, anchor), text)
    if not (old and old.hashed):  # a fetch may bring the real text
        project.findings.keep_landing(anchor, text.id, landing)
    return landing


def _last_cursor(project: Project, mark: Mark) -> Location:
    """Of a mark on a whole file. If the task has not been there, it is where the mark was set."""
    found = locate(project, mark.path, mark.anchor, mark.time, whole_file=True)
    task = mark.parent or project.task_id
    visits = (project.store.get(File, natural_id(File, task, p)) for p in (found.path, mark.path))
    if visit := next((file for file in visits if file and file.view), None):
        found = locate_record(project, visit)
    return found._replace(status="exact") if found.text else found


def locate_record(project: Project, record: Locatable) -> Location:
    if isinstance(record, Mark) and record.whole_file:
        return _last_cursor(project, record)
    if isinstance(record, File):
        anchor = record.view.cursor if record.view else None
        return locate(project, record.path, anchor, record.time, whole_file=True)
    found = locate(project, record.path or "", record.anchor, record.time)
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


def promptly(project: Project, record: Locatable) -> Location:
    """After at most what is left of this message's grace."""
    found = locate_record(project, record)
    while found.pending and project.host.background.is_done_in_grace(found.pending):
        found = locate_record(project, record)
    return found


async def patiently(project: Project, record: Locatable, deadline: float | None = None) -> Location:
    """The worker goes on with other messages meanwhile."""
    background, deadline = project.host.background, deadline or time.monotonic() + PATIENCE
    await background.give_way()
    found = locate_record(project, record)
    while found.pending and await background.until(found.pending, deadline):
        found = locate_record(project, record)
    return found


async def locate_all(
    project: Project, records: Sequence[R], show: Callable[[R, Location], T]
) -> list[T]:
    """`show` for each, in order. The work goes file by file, so that each is compared once."""
    by_file = sorted(range(len(records)), key=lambda index: records[index].path or "")
    deadline = time.monotonic() + PATIENCE
    shown = {i: show(records[i], await patiently(project, records[i], deadline)) for i in by_file}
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
