"""Erasing records from the bytes on disk, and from windows that still have them in mind."""

import os
import posixpath
from collections.abc import Collection

from msgspec.structs import replace

from ctx_lsp.core.records import (
    PROJECT,
    Erasure,
    File,
    Mark,
    Purged,
    Record,
    Switch,
    natural_id,
    path_of,
    stable_id,
)
from ctx_lsp.core.switching import TaskDetector
from ctx_lsp.service.locator import locate_record
from ctx_lsp.service.project import Project
from ctx_lsp.store import upkeep

_NO_TEXT = "\0no text"


def stored_paths(project: Project) -> set[str]:
    project.save()
    return set(filter(None, map(path_of, project.store.everything(Record))))


def former_names(project: Project, stored: set[str], path: str) -> set[str]:
    """Stored paths that now lead to `path`, since the file was renamed."""
    vanished = {name for name in stored if name != path and not project.is_on_disk(name)}
    placed: list[File | Mark] = [*project.store.everything(File), *project.store.everything(Mark)]
    return {r.path for r in placed if r.path in vanished and locate_record(project, r).path == path}


def erase_files(project: Project, paths: Collection[str]) -> None:
    for path in paths:
        project.store.put(Erasure(id=os.urandom(10).hex(), file=stable_id(path)))
    erase_mentions(project, {posixpath.basename(path) for path in paths})


def erase_mentions(project: Project, names: Collection[str]) -> None:
    """The reasons in the log name files and tasks."""
    for entry in list(project.store.table(Switch).values()):
        reasons = tuple(r for r in entry.reasons if not any(name in r for name in names))
        if reasons != entry.reasons:
            project.store.put(replace(entry, reasons=reasons))


def scrub(project: Project) -> None:
    project.save()
    upkeep.scrub(project.store)


def obey_erasures(project: Project) -> None:
    """Keep this window from writing back what was erased, here or elsewhere."""
    session = project.session
    new = [e for e in project.store.table(Erasure).values() if e.id not in project.erasures_seen]
    if not new:
        return
    project.erasures_seen.update(erasure.id for erasure in new)
    files = {erasure.file for erasure in new}
    project.unrecorded.update(path for path in project.buffers if stable_id(path) in files)
    if any(erasure.task in (None, project.task_id) for erasure in new):
        project.task_detector = TaskDetector()
        project.counts.clear()
        session.back.keep(lambda step: step.project is not project or not step.unrecorded)
        cursor = session.cursor
        if (
            cursor
            and cursor.spot.target.project is project
            and not project.file(cursor.spot.target.path)
        ):
            cursor.in_task = cursor.on_stop = False


def purge(project: Project) -> None:
    """Erase what the privacy settings no longer allow to be stored."""
    privacy, id = project.settings.privacy, natural_id(Purged, PROJECT)
    rules = tuple(map(stable_id, [*privacy.exclude, *([] if privacy.store_text else [_NO_TEXT])]))
    done = project.store.table(Purged).get(id)
    obeyed = done.rules if done else ()
    if rules == obeyed or project.store.read_failure:
        return
    if not set(rules) <= set(obeyed):
        matches = set(filter(project.config.exclusions.matches, stored_paths(project)))
        erase_files(project, matches)
        if not privacy.store_text:
            upkeep.collect_garbage(project.store, drop_texts=True)
        if matches or not privacy.store_text:
            scrub(project)
    project.store.put(Purged(id=id, rules=rules))
