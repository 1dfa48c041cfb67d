from typing import Literal

from ctx_lsp.core.errors import InvalidArgument
from ctx_lsp.core.records import PROJECT, Mark, natural_id
from ctx_lsp.service.places.jumps import go
from ctx_lsp.service.places.locator import Location, locate_all, locate_record, patiently
from ctx_lsp.service.places.marks import anchor_by_hand, newest_first, place_of
from ctx_lsp.service.project import Project
from ctx_lsp.service.registry import Arguments, command
from ctx_lsp.service.session import Session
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


def _names(project: Project) -> list[str]:
    return list(dict.fromkeys(mark.name for mark in newest_first(project)))


def _find(session: Session, project: Project, arguments: Named) -> tuple[Project, Mark]:
    """The task's before the project's, and this project's before another root's."""
    for each in (project, *(() if arguments.project else session.projects)):
        for scope, parent in (("task", each.task_id), ("project", PROJECT)):
            mark = each.store.table(Mark, parent).get(
                natural_id(Mark, parent, arguments.name or "")
            )
            if mark and arguments.scope in (None, scope):
                return each, mark
    raise InvalidArgument(f"`name`: there is no mark called {arguments.name!r}.")


@command("ctx.mark.set", writes=True)
def set_mark(session: Session, project: Project, arguments: SetMark) -> Place:
    """Mark the cursor, or a given position. The names 1 to 9 are slots, which belong to the task;
    other marks belong to the project. Without a name, it is named after the code."""
    at = anchor_by_hand(session, arguments.uri, arguments.position)
    project, path = at.file.project, at.file.path
    found = Location(project, path, at.text, at.row, at.column, "exact")
    stem = (found.place().symbol or path.rpartition("/")[2])[:200]
    name = arguments.name or catalog.unused_name(stem, _names(project), first=stem)
    scope = arguments.scope or ("task" if name in SLOTS else "project")
    parent = project.task_id if scope == "task" else PROJECT
    mark = Mark(
        id=natural_id(Mark, parent, name),
        parent=parent,
        time=project.host.clock.now(),
        name=name,
        path=path,
        anchor=at.to_store(),
    )
    return place_of(project.store.put(mark), found)


@command("ctx.mark.goto", needs_editor=True, choices=_names)
async def goto_mark(session: Session, project: Project, arguments: Named) -> Place:
    """Go to a mark."""
    project, mark = _find(session, project, arguments)
    found = await patiently(project, mark)
    if found.text:
        go(session, found)
    elif project.host.editor:
        project.host.editor.tell(f"{found.path} does not exist here.")
    return place_of(mark, found)


@command("ctx.mark.remove", writes=True, choices=_names)
def remove_mark(session: Session, project: Project, arguments: Named) -> Place:
    """Remove a mark."""
    project, mark = _find(session, project, arguments)
    project.store.delete(mark)
    return place_of(mark, locate_record(project, mark))


@command("ctx.mark.list")
async def list_marks(session: Session, project: Project, arguments: ListMarks) -> list[Place]:
    """The task's and the project's marks, by name. With `uri`, those in that file."""
    file = session.file(arguments.uri) if arguments.uri else None
    project = file.project if file else project
    marks = sorted(newest_first(project), key=lambda mark: (mark.name, bool(mark.parent)))
    if arguments.uri is None:
        return await locate_all(project, marks, place_of)
    if file is None:
        return []
    vanished = {path for path in {mark.path for mark in marks} if not project.is_on_disk(path)}
    marks = [mark for mark in marks if mark.path == file.path or mark.path in vanished]
    return [
        place for place in await locate_all(project, marks, place_of) if place.path == file.path
    ]
