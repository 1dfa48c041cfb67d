"""Brings a task's or a snapshot's files back on screen."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from ctx_lsp.core.records import File
from ctx_lsp.service.places import moves
from ctx_lsp.service.places.locator import Location, land, locate, locate_record, place_with_view
from ctx_lsp.service.project import Project
from ctx_lsp.service.recording import renames, tracking
from ctx_lsp.service.screens import breakpoints, splits
from ctx_lsp.service.session import Cursor, Session
from ctx_lsp.service.wire import LayoutOrder, Message, Place, Reason


class Restored(Message, frozen=True):
    opened: list[Place]
    missing: list[str]


class Reopened(NamedTuple):
    file: File
    found: Location
    place: Place


def restorable(project: Project) -> int:
    """How many files a restore would open; 0 if nothing would change."""
    session, on_screen = project.session, _on_screen(project)
    present = (file for file in project.files() if file.open and _can_open(project, file))
    files = list(islice(present, project.settings.restore.max_files))
    layout = splits.stored_layout(project, project.task_id)
    lacks_splits = session.abilities.layout and not session.is_split
    is_worthwhile = (
        any(file.path not in on_screen for file in files)
        or (lacks_splits and layout and layout.shown.kind != "group")
        or (not session.reports_cursor and tracking.stored_place(project))
    )
    return len(files) if is_worthwhile else 0


def restore(
    projects: Sequence[Project],
    reason: Reason,
    parent: str | None = None,
    leaving: Sequence[str] = (),
) -> Restored:
    """`parent` is a snapshot of the one project; `leaving` are its files that may be closed."""
    session = projects[0].session
    opened: list[Reopened] = []
    missing: list[str] = []
    for project in projects:
        _gather(project, parent, opened, missing)
        project.owns_layout, project.offers_restore = True, False
    opened.sort(key=lambda each: each.file.order)
    # One repository's checkout must not take the user out of another's file.
    stays = session.cursor if reason != "restore" and session.project not in projects else None
    places = [each.place for each in opened]
    if stays and opened:
        target = stays.spot.target
        places.append(locate(target.project, target.path, stays.spot.anchor).place())
    if session.abilities.layout:
        _send_layout(projects, reason, parent, opened, places, leaving)
    else:
        for place in places:
            tracking.show(session, place)
    if opened and not stays:
        _set_cursor(session, opened[-1].found, opened[-1].file)
    return Restored([each.place for each in opened], missing)


def _can_open(project: Project, file: File) -> bool:
    """Asked once a file, since the status is worked out several times a second."""
    if file.path not in project.offered_files:
        anchor = file.view.cursor if file.view else None
        project.offered_files[file.path] = project.is_on_disk(file.path) or bool(
            moves.find_renamed(project, file.path, anchor, file.time)
        )
    return project.offered_files[file.path]


def _on_screen(project: Project) -> set[str]:
    """VS Code loads no document for a tab until it is shown, and keeps closed ones for a while."""
    if project.session.abilities.tabs:
        return {
            target.path for target in project.session.tabs.values() if target.project is project
        }
    return set(project.buffers)


def _gather(
    project: Project, parent: str | None, opened: list[Reopened], missing: list[str]
) -> None:
    paths: set[str] = set()
    for file in project.files(parent):
        if len(paths) == project.settings.restore.max_files:
            break
        if not file.open or project.config.exclusions.matches(file.path):
            continue
        found = locate_record(project, file)
        if found.status == "missing" or project.is_left_behind(found.path):
            missing.append(project.uri(file.path))
        elif found.path not in paths:
            if found.path != file.path and parent is None and project.records("files"):
                if not (adopted := renames.adopt(project, file, found.path)):
                    continue
                file = adopted
            paths.add(found.path)
            found = _after_reload(found, file)
            opened.append(Reopened(file, found, place_with_view(found, file.view)))
    project.count("restored", len(paths))
    project.restored_unused = paths


def _after_reload(found: Location, file: File) -> Location:
    """Just after a checkout, the buffer may still hold the other branch's text."""
    project, path = found.project, found.path
    buffer, disk = project.buffers.get(path), project.session.disk
    if not (file.view and buffer) or buffer.document.has_drafts:
        return found
    is_stale = disk.changed_at(project.absolute(path)) != buffer.modified_on_disk
    text = disk.read(project.absolute(path)) if is_stale else None
    return (
        Location(project, path, text, *land(project, path, file.view.cursor, text))
        if text
        else found
    )


def show_again(session: Session, file: File) -> None:
    """The reload that a restore was waiting for has come, and has moved the editor's cursor."""
    found = locate_record(session.project, file)
    if found.text and not session.abilities.layout:
        tracking.show(session, found.place())
        _set_cursor(session, found, file)


def _send_layout(
    projects: Sequence[Project],
    reason: Reason,
    parent: str | None,
    opened: list[Reopened],
    files: list[Place],
    leaving: Sequence[str],
) -> None:
    session = projects[0].session
    staying = {place.uri for place in files}
    order = LayoutOrder(
        reason=reason,
        files=files,
        close=[uri for uri in map(projects[0].uri, leaving) if uri not in staying],
        breakpoints=[each for project in projects for each in breakpoints.to_apply(project)],
    )
    # One repository's switch must not rearrange the tabs of another.
    others_show = any(
        _on_screen(project) for project in session.projects if project not in projects
    )
    if opened and not others_show:
        project = opened[-1].found.project
        own = [(each.file, each.place) for each in opened if each.found.project is project]
        if arranged := splits.arrange(project, parent or project.task_id, own):
            order = replace(order, layout=arranged.layout, pages=arranged.pages, page=arranged.page)

    def count_in_flight(change: int) -> None:
        session.layouts_in_flight += change
        for project in projects if reason in ("branch", "remote") else ():
            project.unshown_switches += change

    assert session.editor
    session.awaits_baseline = True
    count_in_flight(1)
    session.editor.apply_layout(order, then=lambda: count_in_flight(-1))


def _set_cursor(session: Session, found: Location, file: File) -> None:
    spot, step = found.spot(), session.back.current
    assert spot
    session.cursor = Cursor(spot, in_task=tracking.is_recorded(spot.target))
    session.last_project = found.project
    if found.text and found.path in found.project.buffers and found.text.id != spot.text.id:
        session.cursor.awaited = file
    if step and step.project is found.project and (stop := step.stop):
        last = locate_record(found.project, stop)
        is_near = abs(last.line - found.line) <= found.project.settings.trail.jump_lines
        session.cursor.on_stop = last.path == found.path and is_near
