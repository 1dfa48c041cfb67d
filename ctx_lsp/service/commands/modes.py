from ctx_lsp.core.errors import CtxError, InvalidArgument
from ctx_lsp.core.modes import AUTO, PRIVATE
from ctx_lsp.core.switching import Suggestion
from ctx_lsp.service.project import Project
from ctx_lsp.service.recording import tracking
from ctx_lsp.service.registry import Arguments, Named, command
from ctx_lsp.service.review import checklist
from ctx_lsp.service.screens import keeping, views
from ctx_lsp.service.session import Session
from ctx_lsp.service.tasks import switching
from ctx_lsp.service.tasks.status import status
from ctx_lsp.service.wire import Message, Status, Uri


class ModeInfo(Message, frozen=True):
    name: str
    description: str
    active: bool


class OfFile(Arguments, frozen=True, kw_only=True):
    uri: Uri | None = None


def _suggestion(project: Project) -> Suggestion:
    found = switching.suggestion(project)
    if found is None:
        raise CtxError("Nothing is being suggested.")
    return found


@command("ctx.status")
async def get_status(session: Session, project: Project, _: Arguments) -> Status:
    """The project, task and mode, and any suggestion."""
    if not session.editor and checklist.is_under_way(project):  # a window keeps up by itself
        await checklist.refresh(project)
    return status(session, project)


@command("ctx.mode.switch", writes=True, choices=lambda p: [*p.settings.modes, AUTO])
def switch(session: Session, project: Project, arguments: Named) -> Status:
    """Pick a mode. It holds until you pick `auto`."""
    assert arguments.name
    switching.pick_mode(session, project, arguments.name)
    return status(session, project)


@command("ctx.mode.leavePrivate", writes=True)
def leave_private(session: Session, project: Project, _: Arguments) -> Status:
    """Record again. The mode is chosen as it was before, so none is held that was not."""
    held = (project.task and project.task.mode) or AUTO
    switching.pick_mode(session, project, held if held in project.settings.modes else AUTO)
    if project.modes.name == PRIVATE:
        raise CtxError("Your configuration makes this file or branch private.")
    return status(session, project)


@command("ctx.mode.list")
def list_modes(session: Session, project: Project, _: Arguments) -> list[ModeInfo]:
    """The modes."""
    active, modes = status(session, project).mode, project.settings.modes
    return [ModeInfo(name, mode.description, name == active) for name, mode in modes.items()]


@command("ctx.file.record", needs_editor=True)
def record(session: Session, _: Project, arguments: OfFile) -> Status:
    """Record a file again that was private or forgotten, by default the current one."""
    current = session.cursor or views.in_focus(session)
    file = session.file(arguments.uri) if arguments.uri else current.file if current else None
    if file is None:
        raise InvalidArgument("`uri`: name a file, or put the cursor in one.")
    project = file.project
    project.privacy.require_may_keep(file.path, *file.aliases)
    if not project.privacy.is_recording:
        raise CtxError(f"The mode {project.modes.name} records nothing.")
    project.privacy.resume(file.path)
    tracking.join(session, file)
    keeping.keep(session, project, is_reshaped=True)
    return status(session, project)


@command("ctx.suggestion.accept", writes=True, needs_editor=True)
def accept(session: Session, project: Project, _: Arguments) -> Status:
    """Switch to the suggested task or mode."""
    switching.accept(session, project, _suggestion(project), "suggestion")
    return status(session, project)


@command("ctx.suggestion.dismiss", writes=True, needs_editor=True)
def dismiss(session: Session, project: Project, _: Arguments) -> Status:
    """Turn the suggestion down. It is not repeated."""
    switching.dismiss(project, _suggestion(project))
    return status(session, project)
