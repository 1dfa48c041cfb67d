"""Which mode a window is in. What a mode does is all in its configuration."""

from ctx_lsp.core.switching import Circumstances, ModeDetector
from ctx_lsp.service.project import Project, ProjectFile
from ctx_lsp.service.recording import journal

PRIVATE = "private"
DEFAULT = "code"


def update(project: Project, trigger: str = "signal") -> None:
    session, modes = project.session, project.settings.modes
    target = session.cursor.spot.target if session.cursor else None
    path = target.path if target and target.project is project else None
    buffer = project.buffers.get(path) if path else None
    around = Circumstances(path, buffer.language if buffer else "", project.branch, session.events)
    project.mode_detector.update(around, modes, session.now())

    signalled, task = project.mode_detector.active, project.task
    wanted = (signalled and signalled.mode) or DEFAULT
    if session.private:
        wanted = PRIVATE
    elif task and task.mode and project.config.mode(wanted)[1].record:
        wanted = task.mode  # a pick holds against every signal but one for privacy
    name, mode = project.config.mode(wanted)
    if name in project.failed_modes and mode.fallback:
        name, mode = project.config.mode(mode.fallback)
    if name != project.mode_name and mode.record and project.is_recording and trigger:
        grounds = signalled if signalled and signalled.mode == name else None
        journal.log(project, "switch", "mode", name, trigger, grounds)
    project.mode_name, project.mode = name, mode


def would_hide(target: ProjectFile, language: str = "") -> bool:
    """Whether entering the file calls for a mode that records nothing."""
    project, detector = target.project, ModeDetector()
    around = Circumstances(target.path, language, project.branch, frozenset())
    detector.update(around, project.settings.modes, project.session.now())
    active = detector.active
    return bool(active and active.mode and not project.config.mode(active.mode)[1].record)
