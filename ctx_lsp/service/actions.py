"""The code actions: the one menu that every editor has."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ctx_lsp.core.modes import allows
from ctx_lsp.service import restoring, switching, tasks, tracking
from ctx_lsp.service.commands import marks, navigation
from ctx_lsp.service.locator import locate_record
from ctx_lsp.service.session import Session

MOST = 5


class Action(NamedTuple):
    title: str
    command: str
    argument: dict[str, str] | None = None


def actions(session: Session) -> list[Action]:
    project = session.project
    allowed = (action for action in _candidates(session) if allows(project.mode, action.command))
    chosen = list(islice(allowed, MOST))
    session.offered = {action.command for action in chosen}
    project.count("offered", bool(chosen))
    return chosen


def _candidates(session: Session) -> Iterator[Action]:
    """The most useful first."""
    project, cursor = session.project, session.cursor
    if found := switching.suggestion(project):
        what = f"task {found.task}" if found.task else f"mode {found.mode}"
        yield Action(f"Switch to {what}: {' '.join(found.reasons[:1])}", "ctx.suggestion.accept")
        yield Action(f"Stop suggesting {what}", "ctx.suggestion.dismiss")
    if step := navigation.next_step(session, -1):
        yield Action(f"Back to {step[1].place().describe()}", "ctx.back")
    if step := navigation.next_step(session, 1):
        yield Action(f"Forward to {step[1].place().describe()}", "ctx.forward")
    if count := sum(restoring.restorable(p) for p in session.projects if not p.owns_layout):
        yield Action(f"Restore {count} file{'s' * (count != 1)}", "ctx.restore")

    others = [task for task in tasks.by_last_use(project.store) if task.id != project.task_id]
    if others and not found:
        yield Action(
            f"Switch to task {others[0].name}", "ctx.task.switch", {"name": others[0].name}
        )

    here = (cursor.spot.target.path, tracking.cursor_row(cursor)) if cursor else None
    marked_here = None
    elsewhere: list[Action] = []
    for mark in marks.newest_first(project):
        if len(elsewhere) < 2 or (here and mark.path == here[0]):
            at = locate_record(project, mark)
            if (at.path, at.line) == here:
                marked_here = mark
            elif at.text and len(elsewhere) < 2:
                title = f"Go to mark {mark.name} ({at.place().describe()})"
                elsewhere.append(Action(title, "ctx.mark.goto", {"name": mark.name}))
    yield from elsewhere[:1]
    if marked_here:
        yield Action(
            f"Remove mark {marked_here.name}", "ctx.mark.remove", {"name": marked_here.name}
        )
    elif cursor and not cursor.spot.target.is_excluded:
        yield Action("Mark this line", "ctx.mark.set")
    if (edit := navigation.last_edit_found(session)) and (edit.path, edit.line) != here:
        yield Action(f"Last edit: {edit.place().describe()}", "ctx.lastEdit")
    yield from elsewhere[1:]
    if cursor:
        yield Action("Start a new task", "ctx.task.new")
