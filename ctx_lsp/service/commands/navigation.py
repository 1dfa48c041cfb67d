from collections.abc import Iterator
from itertools import islice
from typing import Literal

from msgspec.structs import replace

from ctx_lsp.core.errors import CtxError, InvalidArgument
from ctx_lsp.core.records import Edit, File
from ctx_lsp.service.places.locator import (
    Location,
    locate,
    locate_all,
    locate_record,
    place_with_view,
    spot_of,
)
from ctx_lsp.service.project import Project
from ctx_lsp.service.recording import tracking
from ctx_lsp.service.registry import Arguments, command
from ctx_lsp.service.screens import breakpoints
from ctx_lsp.service.session import Session, Step
from ctx_lsp.service.tasks import catalog
from ctx_lsp.service.wire import FileBreakpoints, Index, Place, Position, Uri


class Limited(Arguments, frozen=True, kw_only=True):
    limit: Index | None = None


class Recent(Limited, frozen=True, kw_only=True):
    order: Literal["recent", "likely"] = "recent"


class InFile(Arguments, frozen=True, kw_only=True):
    uri: Uri


class GoTo(InFile, frozen=True, kw_only=True):
    position: Position | None = None


def next_step(session: Session, direction: int) -> tuple[int, Location] | None:
    cursor = session.cursor
    here = cursor and (
        cursor.spot.target.project,
        cursor.spot.target.path,
        tracking.cursor_row(cursor),
    )

    def find(step: Step) -> Location | None:
        found = locate_record(step.project, stop) if (stop := step.stop) else None
        return (
            found
            if found and found.text and (step.project, found.path, found.line) != here
            else None
        )

    return session.back.seek(direction, bool(cursor and cursor.on_stop), find)


def last_edit_found(session: Session) -> Location | None:
    edits = [
        (p, edit) for p in session.projects for edit in p.store.table(Edit, p.task_id).values()
    ]
    edits.sort(key=lambda each: each[1].born, reverse=True)
    return next((found for each in edits if (found := locate_record(*each)).text), None)


def go(session: Session, found: Location) -> Place:
    if found.text is None:
        raise CtxError(f"{found.path} does not exist here. It may be on another branch.")
    return tracking.jump_to(session, found)


def _walk(session: Session, direction: int) -> Place | None:
    step = next_step(session, direction)
    return step and tracking.jump_to(session, step[1], index=step[0])


@command("ctx.back", needs_editor=True)
def back(project: Project, _: Arguments) -> Place | None:
    """Go back to the stop before."""
    return _walk(project.session, -1)


@command("ctx.forward", needs_editor=True)
def forward(project: Project, _: Arguments) -> Place | None:
    """Go forward again."""
    return _walk(project.session, 1)


@command("ctx.lastEdit", needs_editor=True)
def last_edit(project: Project, _: Arguments) -> Place | None:
    """Go to the last edit."""
    found = last_edit_found(project.session)
    return found and go(project.session, found)


@command("ctx.goto", needs_editor=True)
def goto(project: Project, arguments: GoTo) -> Place:
    """Go to a position, or to where you last were in a file, and make a stop there."""
    target = project.session.target(arguments.uri)
    spot = spot_of(target, arguments.position or Position(0, 0)) if target else None
    if target is None or spot is None:
        raise InvalidArgument(f"`uri`: there is no file {arguments.uri}.")
    project, file = target.project, target.project.file(target.path)
    if arguments.position is None and file:
        return go(project.session, locate_record(project, file))
    found = Location(
        project, target.path, project.text(target.path), spot.row, spot.column, "exact"
    )
    return go(project.session, found)


@command("ctx.trail")
def trail(project: Project, arguments: Limited) -> list[Place]:
    """The task's stops, newest first."""
    stops = project.trail()[::-1][: arguments.limit]
    return locate_all(project, stops, lambda stop, found: replace(found.place(), time=stop.time))


@command("ctx.recent")
def recent(project: Project, arguments: Recent) -> list[Place]:
    """The task's files, without the current one: the latest first, or the likeliest next."""
    session, files = project.session, project.files()
    target = session.cursor.spot.target if session.cursor and not session.cursor.is_closed else None
    current = target.path if target and target.project is project else None
    if arguments.order == "likely":
        from ctx_lsp.core.ranking import likely_next

        by_path = {file.path: file for file in files}
        files = [by_path[p] for p in likely_next(current, by_path, project.trail(), session.now())]
    return list(islice(_existing(project, files, current), arguments.limit))


@command("ctx.review.list")
def reviewed(project: Project, _: Arguments) -> list[Place]:
    """The files already looked at in a mode that keeps track, such as `review`."""
    return list(_existing(project, [file for file in project.files() if file.reviewed], None))


@command("ctx.current")
def current(project: Project, _: Arguments) -> Place | None:
    """The cursor. Outside an editor, where it last was."""
    if cursor := project.session.cursor:
        target = cursor.spot.target
        if target.is_excluded:
            return None
        return locate(target.project, target.path, cursor.spot.anchor).place()
    visited = [file for file in project.files() if file.view]
    return None if project.session.editor else next(_existing(project, visited, None), None)


@command("ctx.position")
def position(project: Project, arguments: InFile) -> Place | None:
    """Where you last were in a file: in this task, or else in the latest that has been there."""
    target = project.session.target(arguments.uri)
    if target is None or target.is_excluded:
        return None
    file = catalog.last_visit(target.project, target.path)
    if file is None or (found := locate_record(target.project, file)).path != target.path:
        return None
    return place_with_view(found, file.view)


@command("ctx.breakpoint.list")
def list_breakpoints(project: Project, arguments: Arguments) -> list[FileBreakpoints]:
    """The task's breakpoints, where their lines are now."""
    projects = [project] if arguments.project else project.session.projects
    return [each for one in projects for each in breakpoints.listed(one)]


def _existing(project: Project, files: list[File], without: str | None) -> Iterator[Place]:
    """A file that was renamed may be there under both names."""
    seen = {without}
    for file in files:
        if file.path != without and (found := locate_record(project, file)).text:
            if found.path not in seen:
                yield replace(place_with_view(found, file.view), time=file.time)
            seen.add(found.path)
