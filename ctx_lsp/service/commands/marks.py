from typing import Literal

from msgspec.structs import replace

from ctx_lsp.core.errors import CtxError, InvalidArgument
from ctx_lsp.core.records import PROJECT, Mark, natural_id
from ctx_lsp.service.commands.navigation import go
from ctx_lsp.service.places.locator import Location, locate_all, locate_record, spot_at, spot_of
from ctx_lsp.service.project import Project
from ctx_lsp.service.recording import tracking
from ctx_lsp.service.registry import Arguments, command
from ctx_lsp.service.session import FileAnchor, Session
from ctx_lsp.service.tasks import catalog
from ctx_lsp.service.wire import Name, Place, Position, Uri

SLOTS = frozenset("123456789")


class Named(Arguments, frozen=True, kw_only=True):
    name: Name | None = None
    scope: Literal["project", "task"] | None = None


class SetMark(Named, frozen=True, kw_only=True):
    uri: Uri | None = None
    position: Position | None = None


class ListMarks(Arguments, frozen=True, kw_only=True):
    uri: Uri | None = None


def newest_first(project: Project) -> list[Mark]:
    parents = project.task_id, PROJECT
    marks = [mark for parent in parents for mark in project.store.table(Mark, parent).values()]
    return sorted(marks, key=lambda mark: mark.born, reverse=True)


def place_of(mark: Mark, found: Location) -> Place:
    return replace(found.place(), name=mark.name, scope="task" if mark.parent else "project")


def spot_to_keep(session: Session, uri: str | None, position: Position | None) -> FileAnchor:
    """For something the user sets by hand: the given position, or else the cursor."""
    cursor = session.cursor
    target = session.target(uri) if uri else cursor and cursor.spot.target
    if not target:
        hint = f"{uri} is not a file." if uri else "give it, since the cursor is in no file."
        raise InvalidArgument(f"`uri`: {hint}")
    if target.is_excluded:
        raise CtxError(f"{target.path} is excluded for privacy, so nothing is kept about it.")
    if target.project.config.paused:
        raise CtxError("Nothing is recorded until the mistake in the configuration is fixed.")
    if (buffer := target.project.buffers.get(target.path)) and buffer.document.has_drafts:
        buffer.document.rebase()  # worth a version of its own, unlike a stop
    if position is None and cursor and cursor.spot.target.path == target.path:
        column = cursor.spot.column
        spot = spot_at(target, tracking.cursor_row(cursor), lambda line: min(column, len(line)))
    else:
        spot = spot_of(target, position or Position(0, 0))
    if spot is None:
        raise InvalidArgument(f"`uri`: there is no file {target.path}.")
    return spot


def _names(project: Project) -> list[str]:
    return list(dict.fromkeys(mark.name for mark in newest_first(project)))


def _find(project: Project, arguments: Named) -> tuple[Project, Mark]:
    """The task's before the project's, and this project's before another root's."""
    for each in (project, *(() if arguments.project else project.session.projects)):
        for scope, parent in (("task", each.task_id), ("project", PROJECT)):
            mark = each.store.table(Mark, parent).get(
                natural_id(Mark, parent, arguments.name or "")
            )
            if mark and arguments.scope in (None, scope):
                return each, mark
    raise InvalidArgument(f"`name`: there is no mark called {arguments.name!r}.")


@command("ctx.mark.set", writes=True)
def set_mark(project: Project, arguments: SetMark) -> Place:
    """Mark the cursor, or a given position. The names 1 to 9 are slots, which belong to the task;
    other marks belong to the project. Without a name, it is named after the code."""
    spot = spot_to_keep(project.session, arguments.uri, arguments.position)
    project, path = spot.target.project, spot.target.path
    found = Location(project, path, spot.text, spot.row, spot.column, "exact")
    stem = (found.place().symbol or path.rpartition("/")[2])[:200]
    name = arguments.name or catalog.unused_name(stem, _names(project), first=stem)
    scope = arguments.scope or ("task" if name in SLOTS else "project")
    parent = project.task_id if scope == "task" else PROJECT
    mark = Mark(
        id=natural_id(Mark, parent, name),
        parent=parent,
        time=project.session.now(),
        name=name,
        path=path,
        anchor=spot.anchor_to_store(),
    )
    return place_of(project.store.put(mark), found)


@command("ctx.mark.goto", needs_editor=True, choices=_names)
def goto_mark(project: Project, arguments: Named) -> Place:
    """Go to a mark."""
    project, mark = _find(project, arguments)
    found = locate_record(project, mark)
    if found.text:
        go(project.session, found)
    elif project.session.editor:
        project.session.editor.tell(f"{found.path} does not exist here.")
    return place_of(mark, found)


@command("ctx.mark.remove", writes=True, choices=_names)
def remove_mark(project: Project, arguments: Named) -> Place:
    """Remove a mark."""
    project, mark = _find(project, arguments)
    project.store.delete(mark)
    return place_of(mark, locate_record(project, mark))


@command("ctx.mark.list")
def list_marks(project: Project, arguments: ListMarks) -> list[Place]:
    """The task's and the project's marks, by name. With `uri`, those in that file."""
    target = project.session.target(arguments.uri) if arguments.uri else None
    project = target.project if target else project
    marks = sorted(newest_first(project), key=lambda mark: (mark.name, bool(mark.parent)))
    if arguments.uri is None:
        return locate_all(project, marks, place_of)
    if target is None:
        return []
    vanished = {path for path in {mark.path for mark in marks} if not project.is_on_disk(path)}
    marks = [mark for mark in marks if mark.path == target.path or mark.path in vanished]
    return [place for place in locate_all(project, marks, place_of) if place.path == target.path]
