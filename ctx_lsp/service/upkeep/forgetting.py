"""Erasing records from the bytes on disk, and from windows that still have them in mind."""

import os
import posixpath
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from ctx_lsp.core.activity import MINUTE
from ctx_lsp.core.records import (
    PROJECT,
    Erasure,
    File,
    Mark,
    Purged,
    Record,
    Renamed,
    Snapshot,
    Switch,
    Task,
    View,
    ids_with_folders,
    natural_id,
    path_of,
    stable_id,
)
from ctx_lsp.core.settings import Privacy
from ctx_lsp.project import uris
from ctx_lsp.project.config.trust import PROJECT_FILE
from ctx_lsp.service.places.locator import locate_all
from ctx_lsp.service.project import Project, ProjectFile
from ctx_lsp.service.session import Session
from ctx_lsp.service.tasks import catalog, presence
from ctx_lsp.store import upkeep
from ctx_lsp.store.store import Store

_NO_TEXT = "\0no text"
_CLOCK_DOUBT = 10 * MINUTE


async def erase_path(project: Project, path: str) -> None:
    """A file or a folder, also under its former names and through links."""
    real = project.host.disk.real
    whole = real(project.absolute(path))

    def is_inside(name: str) -> bool:
        # Only a path outside the project is stored with its links unresolved.
        spelled = real(name) if name.startswith("/") else project.absolute(name)
        return uris.relative(spelled, whole) is not None or uris.relative(name, path) is not None

    stored = _stored_paths(project)
    inside = set(filter(is_inside, stored))
    vanished = {name for name in stored - inside if not project.is_on_disk(name)}
    placed: list[File | Mark] = [*project.store.everything(File), *project.store.everything(Mark)]
    strays = [record for record in placed if record.path in vanished]
    names = await locate_all(project, strays, lambda record, found: (record.path, found.path))
    former = {was for was, now in names if is_inside(now)}
    links = project.store.table(Renamed).values()
    erase_mentions_of_files(project, [link.was for link in links if is_inside(link.path)])
    _erase_files(project, {path, *inside, *former})


def erase_renamed_to_excluded(old: ProjectFile, new: ProjectFile) -> None:
    """What is stored under the old name would be a trace of a file that is now excluded."""
    project, is_excluded = old.project, new.project.config.exclusions.matches
    matches = {
        path
        for record in project.store.under(old.path)
        for path in record.paths()[:1]
        if (new.is_excluded or is_excluded(new.path + path.removeprefix(old.path)))
    }
    if matches:
        _erase_files(project, matches)
        scrub(project)


def erase_task(project: Project, task: Task) -> None:
    catalog.remove(project, task)
    _erase_mentions(project, [task.name])


def erase_since(project: Project, since: float) -> None:
    """Snapshots made since then go too, and so do tasks that are new, empty and not in use."""
    store = project.store
    # What is dated far ahead is older work, from a machine whose clock disagrees with this one's.
    until = max(project.host.clock.wall(), project.host.clock.now()) + _CLOCK_DOUBT
    for snapshot in store.everything(Snapshot):
        if since <= snapshot.time <= until:
            _erase(project, task=snapshot.id)
    older = [file for file in store.everything(File) if file.first < since <= file.time <= until]
    store.put(Erasure(id=os.urandom(10).hex(), since=since, until=until))
    project.save()
    for file in sorted(older, key=lambda file: file.order):
        stops = [stop for stop in project.trail(file.parent) if stop.path == file.path]
        if stops:  # it was in use before, so it goes back to how it was then
            last, view = stops[-1], View(stops[-1].anchor)
            store.put(
                replace(file, born=0, time=last.time, order=last.born, view=view, other_views=())
            )
    in_use = {project.task_id, *(window.task for window in presence.live_windows(project))}
    for task in list(store.table(Task).values()):
        if task.time >= since and task.id not in in_use and not catalog.contents(store, task.id):
            erase_task(project, task)


def erase_all(project: Project) -> None:
    _erase(project)


def forget_record(store: Store, record: Record) -> None:
    """One note, mark, stop, value or the like, or a snapshot with its files."""
    for each in (record, *(catalog.contents(store, record.id) if type(record) is Snapshot else ())):
        store.delete(each)
    upkeep.scrub(store)


def scrub(project: Project) -> None:
    project.obeyed.owe_scrub(True)
    project.save()
    upkeep.scrub(project.store)
    project.obeyed.owe_scrub(False)


def obey_erasures(session: Session, project: Project) -> None:
    """Keep this window from writing back what was erased, here or elsewhere."""
    store = project.store
    if not (new := project.obeyed.take_new_erasures(store.table(Erasure).values())):
        return
    erased_at = {e.file: e.born for e in sorted(new, key=lambda e: e.born) if e.file}

    def is_forgotten(path: str) -> bool:
        buffer = project.buffers.get(path)
        opened_at = buffer.opened_at if buffer else 0
        return any(erased_at.get(id, 0) > opened_at for id in ids_with_folders(path))

    forgotten = set(filter(is_forgotten, project.buffers))
    project.privacy.leave_unrecorded(forgotten)
    # What was done in a file between its erasure and now is newer, so the erasure would spare it.
    store.take_back(lambda record: is_forgotten(path_of(record) or ""))
    erase_mentions_of_files(project, forgotten)
    if any(erasure.task in (None, project.task_id) for erasure in new):
        project.active.forget_activity()
        project.counts.take()
        session.navigation.back.keep(
            lambda step: step.project is not project or not step.unrecorded
        )
        cursor = session.cursor
        if cursor and cursor.file.project is project and not project.file(cursor.file.path):
            session.navigation.happen("file forgotten")


def check_batch(session: Session, project: Project) -> None:
    """A window's last look before it writes, with the store locked: another process may have
    forgotten or purged a file since the batch was begun."""
    obey_erasures(session, project)
    presence.inherit_private(session, project)
    if project.answers():
        project.config.reload()
    project.store.take_back(lambda record: project.privacy.excludes(*record.paths()[:1]))


def purge(project: Project) -> None:
    """Erase what the privacy settings no longer allow to be stored."""
    privacy, id = _privacy_that_erases(project), natural_id(Purged, PROJECT)
    rules = tuple(map(stable_id, [*privacy.exclude, *([] if privacy.store_text else [_NO_TEXT])]))
    done = project.store.table(Purged).get(id)
    obeyed = done.rules if done else ()
    if rules == obeyed or project.store.read_failure:
        return
    # Also when a rule went, or moved: it may have been a `!` that spared a file.
    matches = set(filter(project.config.exclusions_of(privacy).matches, _stored_paths(project)))
    _erase_files(project, matches)
    if not privacy.store_text:
        upkeep.collect_garbage(project.store, drop_texts=True)
    if matches or not set(rules) <= set(obeyed):  # the backup may hold what the store does not
        scrub(project)
    project.store.put(Purged(id=id, rules=rules))


def _privacy_that_erases(project: Project) -> Privacy:
    """A project's file that came through git may be a stranger's, so until it is trusted it only
    stops recording. Otherwise one checkout could erase every mark."""
    config, privacy = project.config, project.settings.privacy
    if privacy == Privacy() or config.trusted or (own := config.own_privacy()) == privacy:
        return privacy
    return own if project.git.has_written(PROJECT_FILE) else privacy


def _stored_paths(project: Project) -> set[str]:
    project.save()
    return {path for record in project.store.everything(Record) for path in record.paths()}


def _erase(project: Project, file: str | None = None, task: str | None = None) -> None:
    project.store.put(Erasure(id=os.urandom(10).hex(), file=file, task=task))


def _erase_files(project: Project, paths: Collection[str]) -> None:
    for path in paths:
        _erase(project, file=stable_id(path))
    erase_mentions_of_files(project, paths)


def erase_mentions_of_files(project: Project, paths: Iterable[str]) -> None:
    _erase_mentions(project, set(map(posixpath.basename, paths)))


def _erase_mentions(project: Project, names: Collection[str]) -> None:
    """The reasons in the log name files and tasks."""
    for entry in list(project.store.table(Switch).values()) if names else ():
        reasons = tuple(r for r in entry.reasons if not any(name in r for name in names))
        if reasons != entry.reasons:
            project.store.put(replace(entry, reasons=reasons))
