"""Where a missing file, or code that left its file, has gone. Nothing stored is changed, so when
the old checkout returns, so does the place. A search under way is returned as its job."""

import posixpath
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, TypeVar

from ctx_lsp.core.records import PROJECT, Anchor, File, Renamed, natural_id
from ctx_lsp.service.places.searching import MOST_RENAMES, Lost, Moved, Searcher
from ctx_lsp.service.project import Project

T = TypeVar("T")


def find_renamed(
    project: Project, path: str, anchor: Anchor | None, seen: float
) -> str | Future[Any] | None:
    if (known := project.findings.new_name(path)) and project.text(known):
        return known
    former = path
    for _ in range(MOST_RENAMES):
        if not (link := project.store.table(Renamed).get(natural_id(Renamed, PROJECT, former))):
            break
        if project.is_on_disk(former := link.was):
            return former
    if path.startswith("/"):
        return None
    found = _search(project, path, anchor, seen, None, Searcher.renamed)
    if isinstance(found, str):
        project.findings.keep_new_name(path, found)
    return found


def find_elsewhere(
    project: Project, path: str, anchor: Anchor, seen: float
) -> Moved | Future[Any] | None:
    if path.startswith("/") or anchor.below:
        return None

    def search(key: Hashable) -> Moved | Future[Any] | None:
        return _search(project, path, anchor, seen, key, lambda s, lost: s.moved(lost, anchor))

    moved = search(anchor)
    if isinstance(moved, Moved) and (now := project.text(moved.path)) and now.id != moved.text.id:
        return search((anchor, now.id))
    return moved


def _search(
    project: Project,
    path: str,
    anchor: Anchor | None,
    seen: float,
    key: Hashable,
    search: Callable[[Searcher, Lost], T],
) -> T | Future[Any]:
    """An answer stands for a while, unless git or the file's folder shows a change."""
    disk, kept = project.host.disk, project.texts.get(anchor.text) if anchor else None
    if anchor and (fetch := project.texts.fetching(anchor.text)):
        return fetch
    folder = disk.changed_at(project.absolute(posixpath.dirname(path)))
    version = project.git.version_of("HEAD", "index", "logs/HEAD"), folder

    def prepare() -> Callable[[Searcher], T]:
        documents = ((name, buffer.document) for name, buffer in project.buffers.items())
        files = project.store.table(File, project.task_id).values()
        lost = Lost(
            path,
            kept,
            seen,
            version,
            drafts={name: document.text for name, document in documents if document.is_edited},
            first_visits={file.path: file.first for file in files},
            is_excluded=project.config.exclusions.matches,
        )
        return lambda searcher: search(searcher, lost)

    edited_at = disk.changed_at(project.absolute(path))
    job = project.findings.search((path, key, version, edited_at), prepare)
    return job.result() if job.done() else job
