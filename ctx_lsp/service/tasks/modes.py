"""Which mode a window is in. What a mode does is all in its configuration."""

from ctx_lsp.core.modes import PRIVATE
from ctx_lsp.core.switching import Circumstances
from ctx_lsp.service.project import Project
from ctx_lsp.service.recording import journal
from ctx_lsp.service.session import Session


def update(session: Session, project: Project, trigger: str = "signal") -> None:
    """With no `trigger`, a change is not logged."""
    cursor, task, signals = session.cursor, project.task, session.signals
    path = cursor.file.path if cursor and cursor.file.project is project else None
    buffer = project.buffers.get(path) if path else None
    language = buffer.language if buffer else ""
    around = Circumstances(path, language, project.head.branch, signals.events)
    held = PRIVATE if signals.is_private else task.mode if task else None
    name, mode = project.modes.wanted(around, held, session.host.clock.now())
    if name != project.modes.name and mode.record and project.privacy.is_recording and trigger:
        signalled = project.modes.detector.active
        grounds = signalled if signalled and signalled.mode == name else None
        journal.log(project, "switch", "mode", name, trigger, grounds)
    project.modes.enter(name, mode)
