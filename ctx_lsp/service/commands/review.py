from collections import Counter

from msgspec.structs import asdict

from ctx_lsp.core.errors import CtxError, InvalidArgument
from ctx_lsp.core.records import Anchor, Note, ReviewState
from ctx_lsp.project.git.comparing import Kind
from ctx_lsp.service.places import jumps
from ctx_lsp.service.places.locator import Location, land, promptly
from ctx_lsp.service.project import Project
from ctx_lsp.service.registry import Arguments, OfTask, command
from ctx_lsp.service.review import checklist
from ctx_lsp.service.review.checklist import Item
from ctx_lsp.service.review.comments import as_markdown
from ctx_lsp.service.screens import views
from ctx_lsp.service.session import Session
from ctx_lsp.service.tasks import catalog, notes
from ctx_lsp.service.tasks.status import status
from ctx_lsp.service.wire import Message, Place, Position, Revision, Status, Uri


class Against(OfTask, frozen=True, kw_only=True):
    base: Revision | None = None


class Done(Arguments, frozen=True, kw_only=True):
    uri: Uri | None = None
    undo: bool = False


class ReviewFile(Place, frozen=True, kw_only=True):
    review: ReviewState
    change: Kind
    added: int  # lines
    removed: int
    unseen: int  # hunks
    notes: int
    renamed_from: str | None = None  # its path at the base


class Comments(Message, frozen=True):
    markdown: str


@command("ctx.review.files", writes=True)
async def files(_session: Session, project: Project, arguments: Against) -> list[ReviewFile]:
    """The changed files, committed or not, each at its first unseen change. They are compared with
    the default branch, or from then on with `base`."""
    task = catalog.to_read(project, arguments.task)
    items = await checklist.items(project, task, arguments.base)
    if arguments.base is not None and task == project.task_id and project.privacy.is_recording:
        checklist.begin(project, arguments.base)
    listed, comments = [], _notes_by_file(project, task)
    for item in items:
        listed.append(_describe(project, item, comments))
        await project.host.background.give_way()
    return listed


@command("ctx.review.next", writes=True, needs_editor=True)
async def go_to_next(session: Session, project: Project, _: Arguments) -> ReviewFile | None:
    """Go to the first change that you have not seen. After the last, go round the files that are
    not done."""
    _require_recording(project)
    items, here = await checklist.items(project), _current_path(session, project)
    if not items:
        raise CtxError("There are no changes to review.")
    left = [item for item in items if item.state != "done"]
    readable = [item for item in left if item.can_open]
    if left and not readable:
        names = ", ".join(item.change.path for item in left[:3])
        how = "Tick it off in the list, or with `ctx-lsp review done FILE`."
        raise CtxError(f"What is left is deleted or not text: {names}. {how}")
    unseen = sorted((it for it in readable if it.unseen), key=lambda it: it.change.path != here)
    onward = sorted(readable, key=lambda item: item.change.path <= (here or ""))
    for item in unseen[:1] or onward[:1]:
        place = jumps.go(session, _location(project, item))
        item = checklist.see(project, item, next(iter(item.unseen), 0))
        return _describe(project, item, _notes_by_file(project, project.task_id), place)
    return None


@command("ctx.review.done", writes=True)
async def done(session: Session, project: Project, arguments: Done) -> ReviewFile:
    """Tick a file off, by default the current one. `undo` takes that back."""
    file = session.file(arguments.uri) if arguments.uri else None
    project = file.project if file else project
    path = file.path if file else None if arguments.uri else _current_path(session, project)
    if path is None:
        raise InvalidArgument("`uri`: name a file, or put the cursor in one.")
    _require_recording(project)
    project.privacy.require_may_keep(path)
    item = next((it for it in await checklist.items(project) if it.change.path == path), None)
    if item is None:
        raise CtxError(f"{path} is not among the changes under review.")
    item = checklist.tick_off(project, item, not arguments.undo)
    return _describe(project, item, _notes_by_file(project, project.task_id))


@command("ctx.review.end", writes=True)
def end(session: Session, project: Project, _: Arguments) -> Status:
    """Take the review out of the status. Its ticks stay, in case you come back to it."""
    if review := checklist.review_of(project, project.task_id):
        project.store.delete(review)
    return status(session, project)


@command("ctx.review.comments")
async def comments(_session: Session, project: Project, arguments: OfTask) -> Comments:
    """The task's notes on lines, as Markdown to paste into a review."""
    task = catalog.to_read(project, arguments.task)
    return Comments(as_markdown(await notes.of_task(project, task)))


def _require_recording(project: Project) -> None:
    project.privacy.require_sound_settings()
    if not project.privacy.is_recording:
        raise CtxError(f"The mode {project.modes.name} records nothing, so it keeps no review.")


def _current_path(session: Session, project: Project) -> str | None:
    current = session.cursor or views.in_focus(session)
    return current.file.path if current and current.file.project is project else None


def _notes_by_file(project: Project, task: str) -> Counter[str]:
    tied = [note for note in project.store.table(Note, task).values() if note.path]
    return Counter(promptly(project, note).path for note in tied)


def _location(project: Project, item: Item) -> Location:
    """Git counts the lines on disk, and a buffer may have edits since."""
    path, hunks = item.change.path, item.change.hunks
    saved = project.host.disk.read(project.absolute(path)) if item.can_open else None
    if saved is None or (text := project.text(path)) is None:
        return Location(project, path, None, 0, 0, "missing")
    line = min(hunks[next(iter(item.unseen), 0)].line if hunks else 0, len(saved.raw) - 1)
    if text.id != saved.id:
        line = land(project, path, Anchor(saved.id, line, 0, saved.digest(line)), text, saved).line
    source = text.raw[line]
    return Location(project, path, text, line, len(source) - len(source.lstrip()), "exact")


def _describe(
    project: Project, item: Item, comments: Counter[str], place: Place | None = None
) -> ReviewFile:
    change, former = item.change, item.change.renamed_from
    if change.kind != "deleted" and not change.is_text:
        place = Place(project.uri(change.path), change.path, Position(0, 0), "exact")
    return ReviewFile(
        **asdict(place or _location(project, item).place()),
        review=item.state,
        change=change.kind,
        added=change.added,
        removed=change.removed,
        unseen=len(item.unseen),
        notes=comments[change.path],
        renamed_from=former if former and not project.privacy.is_private(former) else None,
    )
