"""Brings a task's or a snapshot's files back on screen."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from ctx_lsp.core.places.cursor import Footing
from ctx_lsp.core.records import File
from ctx_lsp.service.places.locator import (
    Location,
    land,
    locate,
    locate_all,
    locate_record,
    place_with_view,
    promptly,
)
from ctx_lsp.service.project import Project
from ctx_lsp.service.recording import renames, tracking
from ctx_lsp.service.recording.navigation import Cursor
from ctx_lsp.service.screens import breakpoints, splits
from ctx_lsp.service.session import Session
from ctx_lsp.service.wire import LayoutOrder, Message, Place, Reason


class Restored(Message, frozen=True):
    opened: list[Place]
    missing: list[str]


class Reopened(NamedTuple):
    file: File
    found: Location
    place: Place


def restorable(session: Session, project: Project) -> int:
    """How many files the offer to restore is for; 0 if there is none, or nothing would change."""
    if not project.active.offers_restore:
        return 0
    on_screen = _on_screen(session, project)
    present = (file for file in project.files() if file.open and _can_open(project, file))
    files = list(islice(present, project.settings.restore.max_files))
    layout = splits.stored_layout(project, project.task_id)
    lacks_splits = session.host.abilities.layout and not session.screen.is_split
    is_worthwhile = (
        any(file.path not in on_screen for file in files)
        or (lacks_splits and layout and layout.shown.kind != "group")
        or (not session.navigation.reports_cursor and tracking.stored_place(session, project))
    )
    return len(files) if is_worthwhile else 0


async def find_files(project: Project, parent: str | None = None) -> list[Location]:
    """Waits for the searches that a restore needs."""
    files = [file for file in project.files(parent) if file.open]
    return await locate_all(project, files[: project.settings.restore.max_files], lambda _, at: at)


def restore(
    session: Session,
    projects: Sequence[Project],
    reason: Reason,
    parent: str | None = None,
    leaving: Sequence[str] = (),
) -> Restored:
    """Shows what is known to be there. `parent` is a snapshot of the one project; `leaving` are
    its files that may be closed."""
    opened: list[Reopened] = []
    missing: list[Location] = []
    for project in projects:
        _gather(project, parent, opened, missing)
        project.screen.own_layout()
    opened.sort(key=lambda each: each.file.order)
    # One repository's checkout must not take the user out of another's file.
    stays = session.cursor if reason != "restore" and session.project not in projects else None
    places = [each.place for each in opened]
    if stays and opened:
        places.append(locate(stays.file.project, stays.file.path, stays.at.anchor).place())
    if session.host.abilities.layout:
        _send_layout(session, projects, reason, parent, opened, places, leaving)
    else:
        for place in places:
            tracking.show(session, place)
    if opened and not stays:
        _set_cursor(session, opened[-1].found, opened[-1].file)
    if reason != "restore" and any(found.pending for found in missing):
        _restore_late_finds(session, projects, reason, len(opened))
    uris = [found.project.uri(found.path) for found in missing]
    return Restored([each.place for each in opened], uris)


def _restore_late_finds(
    session: Session, projects: Sequence[Project], reason: Reason, shown: int
) -> None:
    """Once the searches have ended, unless the user has gone on working."""

    def state() -> object:
        return session.navigation.last_active, [project.active for project in projects]

    async def again(before: object) -> None:
        found = [each for project in projects for each in await find_files(project)]
        present = {
            (each.project, each.path)
            for each in found
            if each.text and not each.project.is_left_behind(each.path)
        }
        if len(present) > shown and state() == before and not any(each.pending for each in found):
            restore(session, projects, reason)

    session.host.background.spawn(again(state()))


def _can_open(project: Project, file: File) -> bool:
    def ask() -> bool | None:
        if project.is_on_disk(file.path):
            return True
        found = promptly(project, file)
        return None if found.pending else found.path != file.path

    return project.active.can_restore(file.path, ask)


def _on_screen(session: Session, project: Project) -> set[str]:
    """VS Code loads no document for a tab until it is shown, and keeps closed ones for a while."""
    if session.host.abilities.tabs:
        return {file.path for file in session.screen.tabs.values() if file.project is project}
    return set(project.buffers)


def _gather(
    project: Project, parent: str | None, opened: list[Reopened], missing: list[Location]
) -> None:
    paths: set[str] = set()
    for file in project.files(parent):
        if len(paths) == project.settings.restore.max_files:
            break
        if not file.open or project.privacy.excludes(file.path):
            continue
        found = promptly(project, file)
        if found.status == "missing" or project.is_left_behind(found.path):
            missing.append(found._replace(path=file.path))
        elif found.path not in paths:
            if found.path != file.path and parent is None and project.privacy.records("files"):
                if not (adopted := renames.adopt(project, file, found.path)):
                    continue
                file = adopted
            paths.add(found.path)
            found = _after_reload(found, file)
            opened.append(Reopened(file, found, place_with_view(found, file.view)))
    project.count("restored", len(paths))
    project.active.note_restored(paths)


def _after_reload(found: Location, file: File) -> Location:
    """Just after a checkout, the buffer may still hold the other branch's text."""
    project, path = found.project, found.path
    buffer, disk = project.buffers.get(path), project.host.disk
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
    if found.text and not session.host.abilities.layout:
        tracking.show(session, found.place())
        _set_cursor(session, found, file)


def _send_layout(
    session: Session,
    projects: Sequence[Project],
    reason: Reason,
    parent: str | None,
    opened: list[Reopened],
    files: list[Place],
    leaving: Sequence[str],
) -> None:
    staying = {place.uri for place in files}
    order = LayoutOrder(
        reason=reason,
        files=files,
        close=[uri for uri in map(projects[0].uri, leaving) if uri not in staying],
        breakpoints=[each for project in projects for each in breakpoints.to_apply(project)],
    )
    # One repository's switch must not rearrange the tabs of another.
    others_show = any(
        _on_screen(session, project) for project in session.projects if project not in projects
    )
    if opened and not others_show:
        project = opened[-1].found.project
        own = [(each.file, each.place) for each in opened if each.found.project is project]
        if arranged := splits.arrange(project, parent or project.task_id, own):
            order = replace(order, layout=arranged.layout, pages=arranged.pages, page=arranged.page)

    unshown = projects if reason in ("branch", "remote") else ()

    def answered() -> None:
        session.screen.note_answer()
        for project in unshown:
            project.screen.note_shown_switch()

    session.screen.note_order()
    for project in unshown:
        project.screen.note_unshown_switch()
    assert session.editor
    session.editor.apply_layout(order, then=answered)


def _set_cursor(session: Session, found: Location, file: File) -> None:
    at, step, on_stop = found.anchored(), session.navigation.back.current, False
    assert at
    if step and step.project is found.project and (stop := step.stop):
        last = locate_record(found.project, stop)
        is_near = abs(last.line - found.line) <= found.project.settings.trail.jump_lines
        on_stop = last.path == found.path and is_near
    is_stale = found.text and found.path in found.project.buffers and found.text.id != at.text.id
    footing = Footing.of(at.file.is_recorded, on_stop)
    session.navigation.place(Cursor(at, footing, awaited=file if is_stale else None))
