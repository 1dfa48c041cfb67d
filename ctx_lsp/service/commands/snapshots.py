import time

from ctx_lsp.core.errors import InvalidArgument
from ctx_lsp.core.records import File, Layout, Snapshot, natural_id
from ctx_lsp.service.project import Project
from ctx_lsp.service.registry import Arguments, Named, command
from ctx_lsp.service.screens import restoring
from ctx_lsp.service.screens.restoring import Restored
from ctx_lsp.service.session import Session
from ctx_lsp.service.tasks import catalog
from ctx_lsp.service.wire import Message, Name


class Restore(Arguments, frozen=True, kw_only=True):
    snapshot: Name | None = None


class SnapshotInfo(Message, frozen=True):
    name: str
    files: int
    time: float


def _all(project: Project) -> list[Snapshot]:
    snapshots = project.store.table(Snapshot, project.task_id).values()
    return sorted(snapshots, key=lambda snapshot: snapshot.born, reverse=True)


def _names(project: Project) -> list[str]:
    return [snapshot.name for snapshot in _all(project)]


def _require(project: Project, name: str | None, field: str) -> Snapshot:
    for snapshot in _all(project):
        if snapshot.name == name:
            return snapshot
    raise InvalidArgument(f"`{field}`: this task has no snapshot called {name!r}.")


def _info(project: Project, snapshot: Snapshot) -> SnapshotInfo:
    return SnapshotInfo(snapshot.name, len(project.store.table(File, snapshot.id)), snapshot.time)


def _empty(project: Project, id: str) -> None:
    for record in catalog.contents(project.store, id):
        project.store.delete(record)


@command("ctx.restore", needs_editor=True)
async def restore(session: Session, project: Project, arguments: Restore) -> Restored:
    """Reopen the task's files and layout, or a snapshot's, with the active file last."""
    if arguments.snapshot is None:
        projects = [project] if arguments.project else list(session.projects)
        for each in projects:
            await restoring.find_files(each)
        return restoring.restore(session, projects, "restore")
    await restoring.find_files(project, _require(project, arguments.snapshot, "snapshot").id)
    snapshot, store = _require(project, arguments.snapshot, "snapshot"), project.store
    if project.privacy.records("files"):
        for file in reversed(project.files(snapshot.id)):
            catalog.reopen(project, project.task_id, file)
        catalog.copy_into(store, project.task_id, list(store.table(Layout, snapshot.id).values()))
    restored = restoring.restore(session, [project], "restore", parent=snapshot.id)
    project.save()
    return restored


@command("ctx.snapshot.save", writes=True)
def save(_session: Session, project: Project, arguments: Named) -> SnapshotInfo:
    """Freeze a copy of the task's open files and layout. The default name is the time."""
    stem, task = (
        time.strftime("%Y-%m-%d %H:%M", time.localtime(project.host.clock.seconds())),
        project.task_id,
    )
    name = arguments.name or catalog.unused_name(stem, _names(project), first=stem)
    id = natural_id(Snapshot, task, name)
    _empty(project, id)
    snapshot = project.store.put(
        Snapshot(id=id, parent=task, name=name, time=project.host.clock.now())
    )
    catalog.copy_into(project.store, id, catalog.on_screen(project))
    return _info(project, snapshot)


@command("ctx.snapshot.list")
def list_snapshots(_session: Session, project: Project, _: Arguments) -> list[SnapshotInfo]:
    """The task's snapshots, newest first."""
    return [_info(project, snapshot) for snapshot in _all(project)]


@command("ctx.snapshot.remove", writes=True, choices=_names)
def remove(_session: Session, project: Project, arguments: Named) -> SnapshotInfo:
    """Remove a snapshot."""
    snapshot = _require(project, arguments.name, "name")
    info = _info(project, snapshot)
    _empty(project, snapshot.id)
    project.store.delete(snapshot)
    return info
