"""Removing is not forgetting: a mark, note, snapshot or task that is removed or replaced stays in
this machine's trash for seven days."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from msgspec.structs import replace

from ctx_lsp.core.activity import DAY
from ctx_lsp.core.records import (
    CONTENTS,
    PROJECT,
    Deleted,
    Erasures,
    Mark,
    Note,
    Record,
    Snapshot,
    Task,
    Trashed,
    copy_of,
)
from ctx_lsp.service.project import Project
from ctx_lsp.service.tasks import catalog

R = TypeVar("R", bound=Record)

KEPT = 7 * DAY


def remove(project: Project, record: Record) -> None:
    """With all that it owns."""
    store = project.store
    owned = list(_owned(record, lambda parent: catalog.contents(store, parent)))
    keep(project, record, owned)
    if isinstance(record, Task):
        for erasure in catalog.erasures_of(record, store.table(Snapshot, record.id), True):
            store.put(erasure)
    else:
        for each in (record, *owned):
            store.delete(each)


def put(project: Project, record: R) -> R:
    """In place of whatever has its id."""
    old = project.store.get(type(record), record.id)
    if isinstance(old, Snapshot):
        remove(project, old)
    elif old:
        keep(project, old, ())
    return project.store.put(record)


def keep_displaced(project: Project, held: Mapping[str, Record], changes: list[Record]) -> None:
    """For a sync: what another machine removed or replaced may hold work that it never saw."""
    changed, rules = {record.id: record for record in changes}, Erasures(changes)
    removals = Erasures(erasure for erasure in rules.all if erasure.is_removal)
    arriving = {(type(record), record.time) for record in changes}
    removed = {
        id for id, r in held.items() if isinstance(r, Task) and _is_removed(r, rules, changed)
    }
    by_parent: dict[str, list[Record]] = defaultdict(list)
    for record in sorted(held.values(), key=lambda record: record.born):
        if isinstance(record, CONTENTS):
            by_parent[record.parent].append(record)
    for id, record in held.items():
        is_deleted = id in changed and not getattr(changed[id], "erased", False)
        # A task that was removed and restored comes back with only what that machine had.
        is_gone = is_deleted or removals.cover(record)
        is_replaced = is_gone and (type(record), record.time) not in arriving
        is_by_itself = isinstance(record, Mark | Note | Snapshot) and record.parent not in removed
        is_by_itself &= not (isinstance(record, Snapshot) and record.displaced_by)
        if id in removed or (is_by_itself and is_replaced):
            keep(project, record, list(_owned(record, by_parent.__getitem__)))


def entries(project: Project) -> list[Trashed]:
    """Newest first."""
    since = project.host.clock.wall() - KEPT
    kept = (entry for entry in project.store.table(Trashed).values() if entry.time > since)
    return sorted(kept, key=lambda entry: entry.born, reverse=True)


def restore(project: Project, entry: Trashed) -> Record:
    """What has its name now takes its place in the trash, but a task takes another name. If its
    own task is gone, it joins the active one."""
    store, record = project.store, entry.record
    owned = [each.record for each in store.all_of(Trashed, entry.id)]
    discard(project, entry)
    if isinstance(record, Task):
        names = (task.name for task in store.table(Task).values())
        name = catalog.unused_name(record.name, names, first=record.name)
        task = catalog.create(store, name, record.time)
        restored: Record = store.put(replace(task, mode=record.mode, owner=record.owner))
    elif record.parent == PROJECT or record.parent in store.table(Task):
        restored = put(project, replace(record, born=0))
    else:
        restored = put(project, copy_of(record, project.task_id))
    parents = {record.id: restored.id}
    for each in sorted(owned, key=lambda each: (not isinstance(each, Snapshot), each.born)):
        if each.parent in parents:
            copy = replace(copy_of(each, parents[each.parent]), origin=each.origin)
            parents[each.id] = store.put(copy).id
    return restored


def discard(project: Project, entry: Trashed) -> None:
    """Other windows learn that the entry went. Its parts can only be reached through it."""
    for part in project.store.all_of(Trashed, entry.id):
        project.store.drop(part)
    project.store.put(Deleted(id=entry.id, erased=True, stays=True))


def discard_expired(project: Project) -> None:
    since = project.host.clock.wall() - KEPT
    expired = [entry for entry in project.store.all_of(Trashed) if entry.time <= since]
    for entry in expired:
        discard(project, entry)


def keep(project: Project, record: Record, owned: Iterable[Record] = ()) -> None:
    task = record.id if isinstance(record, Task) else record.parent
    entry, now = os.urandom(10).hex(), project.host.clock.wall()
    project.store.put(Trashed(id=entry, time=now, record=record, task=task))
    for each in owned:
        id = os.urandom(10).hex()
        project.store.put(Trashed(id=id, parent=entry, time=now, record=each, task=task))


def _owned(record: Record, contents: Callable[[str], list[Record]]) -> Iterator[Record]:
    for each in contents(record.id) if isinstance(record, Task | Snapshot) else ():
        yield each
        yield from _owned(each, contents)


def _is_removed(task: Task, rules: Erasures, changed: Mapping[str, Record]) -> bool:
    """Not if the merge has spared it, or folded it into a namesake."""
    erasure, heir = rules.covering(task), changed.get(task.id)
    is_spared = isinstance(heir, Task) and heir.time == task.time and not rules.cover(heir)
    return bool(erasure and erasure.is_removal and not is_spared)
