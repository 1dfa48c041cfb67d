from typing import Annotated

from msgspec import Meta

from ctx_lsp.core.activity import MINUTE
from ctx_lsp.core.errors import InvalidArgument
from ctx_lsp.core.records import Deleted, Record
from ctx_lsp.project import uris
from ctx_lsp.service.project import Project, ProjectFile
from ctx_lsp.service.registry import Arguments, command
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
def forget(project: Project, arguments: Forget) -> Forgotten:
    """Erase a file or folder, a task, the last minutes, or all of this project, from the bytes on
    disk too. Give exactly one."""
    if sum(map(bool, (arguments.uri, arguments.task, arguments.minutes, arguments.all))) != 1:
        raise InvalidArgument("Give exactly one of `uri`, `task`, `minutes` and `all`.")
    target = _target_of(project, arguments.uri) if arguments.uri else None
    project = target.project if target else project
    project.save()
    store, before = project.store, project.store.seq
    if target:
        forgetting.erase_path(project, target.path)
    elif arguments.task:
        if not (task := catalog.find(store, arguments.task)):
            raise InvalidArgument(f"`task`: there is no task called {arguments.task!r}.")
        forgetting.erase_task(project, task)
    elif arguments.minutes:
        forgetting.erase_since(project, project.session.now() - arguments.minutes * MINUTE)
    else:
        forgetting.erase_all(project)
    forgetting.scrub(project)
    count = sum(isinstance(record, Deleted) for record in store.everything(Record, before))
    forgetting.obey_erasures(project)
    switching.follow_others(project)
    return Forgotten(count)


def _target_of(project: Project, uri: str) -> ProjectFile:
    target = project.session.target(uri)
    if target is None:
        raise InvalidArgument("`uri` must be a file or a folder.")
    if uris.relative(target.project.root, target.project.absolute(target.path)) is not None:
        raise InvalidArgument("`uri` holds the whole project. To forget that, use `all`.")
    return target
