from typing import Annotated

from msgspec import Meta

from ctx_lsp.core.activity import MINUTE
from ctx_lsp.core.errors import InvalidArgument
from ctx_lsp.core.records import Deleted, Record
from ctx_lsp.project import uris
from ctx_lsp.service.project import Project, ProjectFile
from ctx_lsp.service.registry import Arguments, command
from ctx_lsp.service.session import Session
from ctx_lsp.service.tasks import catalog, switching
from ctx_lsp.service.upkeep import forgetting
from ctx_lsp.service.wire import Message, Name, Uri


class Forget(Arguments, frozen=True, kw_only=True):
    uri: Uri | None = None
    task: Name | None = None
    minutes: Annotated[float, Meta(gt=0, le=1e9)] | None = None
    all: bool = False


class Forgotten(Message, frozen=True):
    records: int


@command("ctx.forget", writes=True)
async def forget(session: Session, project: Project, arguments: Forget) -> Forgotten:
    """Erase a file or folder, a task, the last minutes, or all of this project, from the bytes on
    disk too. Give exactly one."""
    if sum(map(bool, (arguments.uri, arguments.task, arguments.minutes, arguments.all))) != 1:
        raise InvalidArgument("Give exactly one of `uri`, `task`, `minutes` and `all`.")
    file = _file_of(session, arguments.uri) if arguments.uri else None
    project = file.project if file else project
    project.save()
    store, before = project.store, project.store.seq
    if file:
        await forgetting.erase_path(project, file.path)
    elif arguments.task:
        if not (task := catalog.find(store, arguments.task)):
            raise InvalidArgument(f"`task`: there is no task called {arguments.task!r}.")
        forgetting.erase_task(project, task)
    elif arguments.minutes:
        forgetting.erase_since(project, project.host.clock.now() - arguments.minutes * MINUTE)
    else:
        forgetting.erase_all(project)
    forgetting.scrub(project)
    count = sum(isinstance(record, Deleted) for record in store.everything(Record, before))
    forgetting.obey_erasures(session, project)
    switching.follow_others(session, project)
    return Forgotten(count)


def _file_of(session: Session, uri: str) -> ProjectFile:
    file = session.file(uri)
    if file is None:
        raise InvalidArgument("`uri` must be a file or a folder.")
    if uris.relative(file.project.root, file.project.absolute(file.path)) is not None:
        raise InvalidArgument("`uri` holds the whole project. To forget that, use `all`.")
    return file
