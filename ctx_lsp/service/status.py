"""What a status line shows."""

from ctx_lsp.core.secrets import blank
from ctx_lsp.service.project import Project
from ctx_lsp.service.screens import restoring
from ctx_lsp.service.tasks import modes, presence, switching, values
from ctx_lsp.service.wire import RootSettings, Status


def status(project: Project) -> Status:
    session, task = project.session, project.task
    mode = project.mode_name if session.editor else _mode_seen_from_outside(project)
    return Status(
        project=project.name,
        task=task.name if task else "",
        mode=mode,
        suggestion=switching.suggestion(project),
        branch=project.branch and blank(project.branch),
        recording=bool(project.config.mode(mode)[1].record) and not project.config.paused,
        restorable=sum(restoring.restorable(p) for p in session.projects if p.offers_restore),
        editor_settings=[
            RootSettings(_root(p), values.editor_settings(p)) for p in session.projects
        ],
    )


def _mode_seen_from_outside(project: Project) -> str:
    if project.session.private or project.session.has_picked_mode:
        return project.mode_name
    if window := presence.last_used_window(project):
        return (
            window.mode if window.private or window.task == project.task_id else project.mode_name
        )
    return modes.PRIVATE if presence.ended_in_private(project) else project.mode_name


def _root(project: Project) -> str:
    """A workspace folder may lie below the root, and be spelled through a link."""
    if "" not in project.spellings.values() and len(project.spellings) == 1:
        spelling = next(iter(project.spellings))
        if spelling != project.uri("") and not spelling.startswith(project.uri("") + "/"):
            return spelling
    return project.uri("")
