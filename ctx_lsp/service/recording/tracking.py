"""Turns the cursor's moves and the user's edits into stops, visits and edit places."""

import os
import time

from msgspec.structs import replace

from ctx_lsp.core.places.trail import makes_stop
from ctx_lsp.core.records import Edit, File, Stop, View, natural_id
from ctx_lsp.service.places.locator import Location, locate_record, spot_of
from ctx_lsp.service.project import Project, ProjectFile
from ctx_lsp.service.session import Cursor, Echo, FileAnchor, Session, Step
from ctx_lsp.service.tasks import catalog, modes, presence
from ctx_lsp.service.wire import CursorReport, Place

_ECHO_SECONDS = 3
_LONGEST_PAUSE = 5 * 60_000  # ms; a longer one is not time spent in the task


def report(session: Session, message: CursorReport, inferred: bool = False) -> None:
    if not inferred:
        session.reports_cursor = True
        session.reported_time = message.time
    target = session.target(message.uri)
    if target and target.project.unshown_switches:
        return
    spot = spot_of(target, message.position) if target else None
    if spot is None:
        session.cursor = None
        return
    if _is_echo(session, spot) and not message.jump:
        return
    if inferred:
        infer(session, spot)
        return
    cursor = session.cursor
    is_repeat = session.abilities.layout and not message.jump and is_at_cursor(session, spot)
    if is_repeat and cursor and not cursor.on_stop:
        return  # it comes with a command, and must not draw a leftover tab into the task
    other_end = None
    if (selection := message.selection) and selection.start != selection.end:
        start = selection.end if selection.start == message.position else selection.start
        other_end = spot_of(spot.target, start)
    lines_above = None if message.top_line is None else max(0, spot.row - message.top_line)
    move(session, spot, message.jump, other_end, lines_above)


def infer(session: Session, spot: FileAnchor) -> None:
    """The cursor, as a request or a key binding happened to give it."""
    project = spot.target.project
    if is_at_cursor(session, spot):
        return
    if (spot.row, spot.column) == (0, 0) and stored_place(project):
        # Where the editor opened a file by itself must not replace where the user left off.
        session.cursor, session.last_project = Cursor(spot, in_task=False), project
    else:
        move(session, spot)


def stored_place(project: Project) -> File | None:
    """Where the user left off, for as long as this window has gone nowhere of its own."""
    if project.owns_layout or project.session.last_active:
        return None
    return next((file for file in project.files() if file.open and file.view), None)


def move(
    session: Session,
    spot: FileAnchor,
    jump: bool | None = None,
    other_end: FileAnchor | None = None,
    lines_above: int | None = None,
) -> None:
    before, project = session.cursor, spot.target.project
    distance = _distance(before, spot) if before and before.in_task else None
    cursor = _arrive(session, spot, other_end, lines_above)
    recorded = cursor.in_task and project.records("stops")
    if spot.target.is_excluded or not (recorded or session.private):
        return
    limit: int | None = project.settings.trail.jump_lines
    step = session.back.current
    stop = step.stop if step and step.project is project else None
    if project.mode.stops == "jumps" and stop and stop.mode == project.mode_name:
        limit = None
    elif project.mode.stops == "jumps":
        jump = True  # the place before the mode began stays as it was
    if before and before.on_stop:
        distance = _distance(before, spot)
    elif before and before.in_task and makes_stop(distance, jump, limit):
        _add_stop(session, before.spot, before.spot.target.project.records("stops"))
    elif stop:
        found = locate_record(project, stop)
        distance = abs(found.line - spot.row) if found.path == spot.target.path else None
        jump = jump or None
    if step is None or stop is None or makes_stop(distance, jump, limit):
        _add_stop(session, spot, recorded)
    else:
        _update_stop(step, stop, spot, recorded)
    cursor.on_stop = True


def jump_to(session: Session, found: Location, index: int | None = None) -> Place:
    """Move the editor: to the step at `index` of the back stack, or else to a new stop."""
    spot, place = found.spot(), found.place()
    assert spot
    if index is None:
        move(session, spot, jump=not is_at_cursor(session, spot, same_column=False))
    else:
        session.back.index = index
        _arrive(session, spot, is_walk=True).on_stop = True
    show(session, place)
    return place


def show(session: Session, place: Place) -> None:
    assert session.editor
    now = time.monotonic()
    session.echoes = [echo for echo in session.echoes if echo.until > now]
    session.echoes.append(Echo(place.path, place.position.line, now + _ECHO_SECONDS))
    session.editor.show(place)


def edited(session: Session, spot: FileAnchor) -> None:
    target, project = spot.target, spot.target.project
    if project.unshown_switches:
        return
    if not session.reports_cursor:
        move(session, spot)
    if not is_recorded(target):
        return
    _count_activity(project)
    cursor = session.cursor
    if cursor is None or _distance(cursor, spot) is None:
        join(target)
    elif not cursor.in_task:
        move(session, spot)
        cursor = session.cursor
    if not project.records("edits"):
        return
    store, task, now = project.store, project.task_id, session.now()
    id = natural_id(Edit, task, target.path)
    store.put(Edit(id=id, parent=task, time=now, path=target.path, anchor=spot.anchor_to_store()))
    if cursor is None or _distance(cursor, spot) is None:
        return
    step = session.back.current
    if cursor.on_stop and step and not step.unrecorded and (stop := step.stop) and not stop.edited:
        store.put(replace(stop, edited=True, time=now))
    if not cursor.edited and (file := project.file(target.path)):
        cursor.edited = True
        store.put(replace(file, edits=file.edits + 1))
        project.task_detector.edit(target.path, now)


def join(target: ProjectFile) -> None:
    """The file was opened, which says nothing of the cursor."""
    project = target.project
    if not (is_recorded(target) and project.records("files")):
        return
    known = project.file(target.path)
    cursor, in_front = project.session.cursor, stored_place(project)
    if project.session.reports_cursor and cursor and cursor.spot.target.project is project:
        in_front = project.file(cursor.spot.target.path)
    project.entered.add(target.path)
    is_echo = any(echo.path == target.path for echo in project.session.echoes)
    if known and known.open and (in_front or is_echo or project.session.reports_cursor):
        return
    file = known or _new_file(project, target.path)
    order = in_front.order - 1 if in_front else project.store.tick()
    project.store.put(replace(file, open=True, order=max(order, file.order)))


def keep_open_files(project: Project) -> None:
    """A file that is open here stays in the task, whichever other window closes it."""
    for file in map(project.file, project.entered if project.records("files") else ()):
        if file and not file.open:
            project.store.put(replace(file, open=True))


def is_recorded(target: ProjectFile) -> bool:
    project = target.project
    if not project.is_recording or target.path in project.unrecorded or target.is_excluded:
        return False
    return target.path in project.buffers or not modes.would_hide(target)  # else asked on opening


def is_at_cursor(session: Session, spot: FileAnchor, same_column: bool = True) -> bool:
    cursor = session.cursor
    if cursor is None or _distance(cursor, spot) != 0:
        return False
    return not same_column or cursor.spot.column == spot.column


def cursor_row(cursor: Cursor) -> int:
    """Where edits have since pushed it."""
    spot = cursor.spot
    buffer = spot.target.project.buffers.get(spot.target.path)
    row = buffer.document.row_of(spot.anchor.pin, near=spot.row) if buffer else None
    return spot.row if row is None else row


def _distance(cursor: Cursor, spot: FileAnchor) -> int | None:
    if not cursor.spot.target.is_same_file(spot.target):
        return None
    return abs(cursor_row(cursor) - spot.row)


def _arrive(
    session: Session,
    spot: FileAnchor,
    other_end: FileAnchor | None = None,
    lines_above: int | None = None,
    is_walk: bool = False,
) -> Cursor:
    before, target, project = session.cursor, spot.target, spot.target.project
    stays = before is not None and before.in_task and _distance(before, spot) is not None
    cursor = session.cursor = Cursor(spot, edited=bool(stays and before and before.edited))
    session.last_project = project
    modes.update(project)  # first, since the file may call for a mode that records nothing
    cursor.in_task = is_recorded(target)
    if not cursor.in_task:
        return cursor
    _count_activity(project)
    if target.path in project.restored_unused:
        project.restored_unused.remove(target.path)
        project.count("restoredUsed")
    known = project.file(target.path)
    is_sign = not (stays or is_walk)  # walking a task's own trail speaks for no other task
    if is_sign and project.settings.tasks.switching != "off" and (task := project.task):
        project.task_detector.enter(target.path, session.now(), task.name, catalog.usage(project))
    if project.records("files"):
        file = known or _new_file(project, target.path)
        view = View(spot.anchor_to_store(), other_end and other_end.anchor_to_store(), lines_above)
        visited = replace(
            file,
            open=True,
            order=project.store.tick(),
            time=session.now(),
            first=file.first if file.visits else session.now(),
            visits=file.visits + (not stays),
            reviewed=file.reviewed or project.records("reviewed"),
            view=view,
        )
        project.store.put(visited)
        project.entered.add(target.path)
    return cursor


def _new_file(project: Project, path: str) -> File:
    task, now = project.task_id, project.session.now()
    return File(id=natural_id(File, task, path), parent=task, path=path, time=now, first=now)


def _add_stop(session: Session, spot: FileAnchor, recorded: bool, replaces: bool = False) -> None:
    project = spot.target.project
    stop = Stop(
        id=os.urandom(10).hex(),
        parent=project.task_id,
        time=session.now(),
        path=spot.target.path,
        anchor=spot.anchor_to_store() if recorded else spot.anchor,
        mode=_limiting_mode(project),
    )
    if recorded:
        project.store.put(stop)
    step = Step(project, stop.id, None if recorded else stop)
    if replaces:
        session.back.steps[session.back.index] = step
    else:
        session.back.push(step, project.settings.trail.max_stops)


def _update_stop(step: Step, stop: Stop, spot: FileAnchor, recorded: bool) -> None:
    mode = stop.mode if stop.mode == _limiting_mode(step.project) else None
    stop = replace(stop, path=spot.target.path, time=step.project.session.now(), mode=mode)
    if recorded and not step.unrecorded and not presence.is_anothers(step.project, stop):
        step.project.store.put(replace(stop, anchor=spot.anchor_to_store()))
    elif step.unrecorded:
        step.unrecorded = replace(stop, anchor=spot.anchor)
    else:
        _add_stop(step.project.session, spot, recorded, replaces=True)


def _limiting_mode(project: Project) -> str | None:
    return project.mode_name if project.mode.max_stops or project.mode.stops == "jumps" else None


def _is_echo(session: Session, spot: FileAnchor) -> bool:
    now = time.monotonic()
    for index, echo in enumerate(session.echoes):
        row = min(
            echo.row, len(spot.text.raw) - 1
        )  # a buffer that awaits its reload may be shorter
        if echo.path == spot.target.path and spot.row in (echo.row, row) and echo.until > now:
            del session.echoes[: index + 1]
            # The last echo may really be the user's first step along that line.
            return bool(session.echoes) or not _moved_along_line(session, spot)
    return False


def _moved_along_line(session: Session, spot: FileAnchor) -> bool:
    return is_at_cursor(session, spot, same_column=False) and not is_at_cursor(session, spot)


def _count_activity(project: Project) -> None:
    session, now = project.session, project.session.now()
    if 0 < now - session.last_active < _LONGEST_PAUSE:
        project.count("seconds", (now - session.last_active) / 1000)
    session.last_active = now
    project.was_active = True
