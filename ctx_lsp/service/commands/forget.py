import os
from typing import Annotated

from msgspec import Meta

from ctx_lsp.core.activity import MINUTE
from ctx_lsp.core.errors import InvalidArgument
from ctx_lsp.core.records import Deleted, Erasure, Record
from ctx_lsp.project import uris
from ctx_lsp.service import forgetting, switching, tasks
from ctx_lsp.service.project import Project
from ctx_lsp.service.registry import Arguments, command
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
    target = project.session.target(arguments.uri) if arguments.uri else None
    if arguments.uri and (target is None or not target.path):
        raise InvalidArgument("`uri` must be a file or a folder. For the project, use `all`.")
    project = target.project if target else project
    project.save()
    store, before = project.store, project.store.seq
    if target:
        stored = forgetting.stored_paths(project)
        paths = {path for path in stored if uris.relative(path, target.path) is not None}
        old_names = forgetting.former_names(project, stored, target.path)
        forgetting.erase_files(project, {target.path, *paths, *old_names})
    elif arguments.task:
        if not (task := tasks.find(store, arguments.task)):
            raise InvalidArgument(f"`task`: there is no task called {arguments.task!r}.")
        tasks.remove(project, task)
        forgetting.erase_mentions(project, [task.name])
    else:
        since = arguments.minutes and project.session.now() - arguments.minutes * MINUTE
        store.put(Erasure(id=os.urandom(10).hex(), since=since))
    forgetting.scrub(project)
    count = sum(isinstance(record, Deleted) for record in store.everything(Record, before))
    forgetting.obey_erasures(project)
    switching.follow_others(project)
    return Forgotten(count)
