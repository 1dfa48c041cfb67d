"""Where back, forward and the last edit lead."""

from ctx_lsp.core.errors import CtxError
from ctx_lsp.core.records import Edit
from ctx_lsp.service.places.locator import Location, promptly
from ctx_lsp.service.recording import tracking
from ctx_lsp.service.recording.navigation import StopRef
from ctx_lsp.service.session import Session
from ctx_lsp.service.wire import Place


def next_step(session: Session, direction: int) -> tuple[int, Location] | None:
    cursor = session.cursor
    here = cursor and (cursor.file.project, cursor.file.path, cursor.row)

    def find(step: StopRef) -> Location | None:
        found = promptly(step.project, stop) if (stop := step.stop) else None
        return (
            found
            if found and found.text and (step.project, found.path, found.line) != here
            else None
        )

    return session.navigation.back.seek(direction, bool(cursor and cursor.footing.on_stop), find)


def last_edit_found(session: Session) -> Location | None:
    edits = [
        (p, edit) for p in session.projects for edit in p.store.table(Edit, p.task_id).values()
    ]
    edits.sort(key=lambda each: each[1].born, reverse=True)
    return next((found for each in edits if (found := promptly(*each)).text), None)


def go(session: Session, found: Location) -> Place:
    if found.text is None:
        raise CtxError(f"{found.path} does not exist here. It may be on another branch.")
    return tracking.jump_to(session, found)


def walk(session: Session, direction: int) -> Place | None:
    step = next_step(session, direction)
    return step and tracking.jump_to(session, step[1], index=step[0])
