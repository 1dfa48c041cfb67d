"""Keeps open documents in step with the editor, and anchors in step with saved text."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ctx_lsp.core import layouts
from ctx_lsp.core.document import Document, Point
from ctx_lsp.core.records import (
    PROJECT,
    Anchor,
    Breakpoint,
    Edit,
    File,
    Layout,
    Mark,
    Note,
    Pane,
    Record,
    Stop,
    copy_of,
    path_of,
    stable_id,
)
from ctx_lsp.core.text import Encoding, to_column
from ctx_lsp.project import uris
from ctx_lsp.service import forgetting, modes, tracking
from ctx_lsp.service.locator import land, spot_at
from ctx_lsp.service.project import Buffer, Project, Target
from ctx_lsp.service.session import Session
from ctx_lsp.service.wire import Position, Range

_ANCHORED = (Stop, File, Edit, Mark, Breakpoint, Note)
_BY_HAND = 10  # lines; changes further apart, or a larger rewrite, come from a tool


class Change(NamedTuple):
    range: Range | None
    text: str


def opened(session: Session, uri: str, language: str, source: str) -> None:
    target = session.target(uri)
    if target is None:
        return
    project, is_repeat = target.project, uri in session.buffers
    document = Document(source, first_pin=(int.from_bytes(os.urandom(3)) + 1) << 28)
    buffer = Buffer(
        uri, target, document, language, _modified_on_disk(target), project.store.tick()
    )
    session.buffers[uri] = project.buffers[target.path] = buffer
    if is_repeat:
        return
    project.unrecorded.discard(target.path)
    if not project.is_recording or modes.would_hide(target, language):
        project.unrecorded.add(target.path)
    if not session.abilities.layout:
        tracking.join(target)


def changed(session: Session, uri: str, changes: Sequence[Change]) -> None:
    buffer = session.buffer(uri)
    if buffer is None or not changes:
        return
    document = buffer.document
    may_be_reload = not document.has_drafts
    points = [_apply(document, change, session.encoding) for change in changes]
    if may_be_reload and _modified_on_disk(buffer.target) != buffer.modified_on_disk:
        buffer.modified_on_disk = _modified_on_disk(buffer.target)
        if _equals_disk(buffer):
            document.rebase()
            return
    rows = [point[0] for point in points if point]
    if (last := points[-1]) and max(rows) - min(rows) <= _BY_HAND:
        spot = spot_at(buffer.target, last[0], lambda line: min(last[1], len(line)))
        assert spot
        tracking.edited(session, spot)


def saved(session: Session, uri: str) -> None:
    if buffer := session.buffer(uri):
        buffer.modified_on_disk = _modified_on_disk(buffer.target)
        reanchor(buffer)


def closed(session: Session, uri: str) -> None:
    buffer = session.buffer(uri)
    if buffer is None:
        return
    settle(buffer)
    project, path = buffer.target.project, buffer.target.path
    if not session.abilities.layout:
        leave(buffer.target)
    del session.buffers[buffer.uri]
    if project.buffers.get(path) is buffer:
        del project.buffers[path]


def reassign(buffer: Buffer) -> None:
    """The workspace's folders have changed, so the file may belong to another project."""
    old, session = buffer.target, buffer.target.project.session
    del session.buffers[buffer.uri]
    old.project.buffers.pop(old.path, None)
    new = buffer.target = session.target(buffer.uri) or old
    session.buffers[buffer.uri] = new.project.buffers[new.path] = buffer
    if old.path in old.project.unrecorded:
        new.project.unrecorded.add(new.path)


def leave(target: Target) -> None:
    """The user closed the file. One that vanished stays, for when its branch comes back."""
    project, file = target.project, target.project.file(target.path)
    if file and file.open and tracking.is_recorded(target) and project.is_on_disk(target.path):
        project.store.put(replace(file, open=False))


def settle(buffer: Buffer) -> None:
    """For editors that save without saying so."""
    if buffer.document.has_drafts and _equals_disk(buffer):
        reanchor(buffer)


def reanchor(buffer: Buffer) -> None:
    """Move anchors on to the saved text: the edits that led there are known now, and older
    versions can go. Other tasks keep theirs, which may be another branch's."""
    project, path, document = buffer.target.project, buffer.target.path, buffer.document
    document.rebase()
    if not tracking.is_recorded(buffer.target):
        return

    def moved_on(anchor: Anchor) -> Anchor:
        landing = land(project, path, anchor, document.base)
        if landing.status == "gone" or (landing.status == "similar" and not document.is_edited):
            return anchor
        return document.anchor(landing.line, landing.column)

    tables = [(kind, project.task_id) for kind in _ANCHORED] + [(Mark, PROJECT)]
    here = [r for key in tables for r in project.store.table(*key).values() if path_of(r) == path]
    for record in here:
        if isinstance(record, Mark):
            anchor = moved_on(record.anchor)
            first = record.first or (record.anchor if anchor.text != record.anchor.text else None)
            new: Record = replace(record, anchor=anchor, first=first)
        else:
            new = record.with_anchors(moved_on)
        if new != record:
            project.texts.offer(path, document.base)
            project.store.refine(new)


def renamed(session: Session, old_uri: str, new_uri: str) -> None:
    """Of a file or a folder, by the editor."""
    old, new = session.target(old_uri), session.target(new_uri)
    if old is None or new is None:
        return
    project = old.project
    forgetting.erase_renamed_to_excluded(old, new)
    if project is not new.project or not project.is_recording:
        return
    project.save()
    paths: dict[str, str] = {}
    for record in [record for kind in _ANCHORED for record in project.store.everything(kind)]:
        path = path_of(record)
        if path is not None and (rest := uris.relative(path, old.path)) is not None:
            paths[path] = f"{new.path}/{rest}" if rest else new.path
            _move_record(project, record, paths[path])
    keys = {stable_id(was): stable_id(now) for was, now in paths.items()}

    def relabelled(group: Pane) -> Pane:
        return replace(
            group, tabs=tuple(replace(t, file=keys.get(t.file, t.file)) for t in group.tabs)
        )

    for layout in project.store.everything(Layout) if keys else ():
        shown, *pages = (layouts.map_groups(p, relabelled) for p in (layout.shown, *layout.pages))
        if (new_layout := replace(layout, shown=shown, pages=tuple(pages))) != layout:
            project.store.put(new_layout)
    if session.cursor and session.cursor.spot.target.path in paths:
        session.cursor = None


def _move_record(project: Project, record: Record, path: str) -> None:
    moved = replace(record, path=path)
    if isinstance(record, File | Edit):  # their ids come from the path
        project.store.delete(record)
        moved = copy_of(moved, record.parent)
    project.store.put(moved)


def _apply(document: Document, change: Change, encoding: Encoding) -> Point | None:
    """Returns where the user typed, or None for a rewrite."""
    if change.range is None:
        difference, is_whole = document.replace_all(change.text), True
    else:
        ends = change.range.start, change.range.end
        start, end = sorted(_point(document, position, encoding) for position in ends)
        is_whole = start == (0, 0) and end[0] >= max(2, len(document) - 1)
        difference = document.replace(start, end, change.text)
    if difference is None:
        return None
    row, column, removed, added = difference
    is_rewrite = max(removed, added) > 1 if is_whole else added and removed > _BY_HAND
    return None if is_rewrite else (row, column)


def _point(document: Document, position: Position, encoding: Encoding) -> Point:
    if position.line >= len(document):
        return len(document) - 1, len(document.line(len(document) - 1))
    return position.line, to_column(document.line(position.line), position.character, encoding)


def _modified_on_disk(target: Target) -> int | None:
    return target.project.session.disk.changed_at(target.project.absolute(target.path))


def _equals_disk(buffer: Buffer) -> bool:
    project = buffer.target.project
    if not buffer.document.base.id:
        return False  # too large to be worth reading again
    on_disk = project.session.disk.read(project.absolute(buffer.target.path))
    return on_disk is not None and on_disk.id == buffer.document.text.id
