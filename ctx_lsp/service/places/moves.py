"""Looks for a file that was renamed, and for code that moved to another file. Nothing stored is
changed, so when the old checkout returns, so does the place."""

import posixpath
import time
from collections.abc import Callable, Iterator
from typing import TypeVar, cast

from ctx_lsp.core.places.landing import Landing
from ctx_lsp.core.places.text import Text
from ctx_lsp.core.records import PROJECT, Anchor, Renamed, natural_id
from ctx_lsp.project.git import Change
from ctx_lsp.service.project import Project

T = TypeVar("T")

_MOST_FILES = 300
_MOST_RENAMES = 5
_SEARCH_SECONDS = 1
_REMEMBERED_SECONDS = 20


def find_renamed(project: Project, path: str, anchor: Anchor | None, seen: float) -> str | None:
    if (known := project.renames.get(path)) and project.text(known):
        return known
    former = path
    for _ in range(_MOST_RENAMES):
        if not (link := project.store.table(Renamed).get(natural_id(Renamed, PROJECT, former))):
            break
        if project.is_on_disk(former := link.was):
            return former
    if path.startswith("/"):
        return None
    found = _remembered(project, path, path, lambda: _search_renamed(project, path, anchor, seen))
    if found:
        project.renames[path] = found
    return found


def find_elsewhere(
    project: Project, path: str, anchor: Anchor, seen: float
) -> tuple[str, Text, Landing] | None:
    session, started = project.session, time.monotonic()
    if path.startswith("/") or anchor.below or session.search_seconds > 2 * _SEARCH_SECONDS:
        return None
    key = path, anchor
    moved = _remembered(project, path, key, lambda: _search_moved(project, path, anchor, seen))
    session.search_seconds += time.monotonic() - started
    if moved and (now := project.text(moved[0])) and now.id != moved[1].id:
        return _search_moved(project, path, anchor, seen)
    return moved


def _search_renamed(project: Project, path: str, anchor: Anchor | None, seen: float) -> str | None:
    kept = project.texts.get(anchor.text) if anchor else None
    changes = [c for c in _changes(project, path, kept.commit if kept else None, seen) if c.is_new]
    known = next((c.path for c in changes if c.renamed_from == path), None)
    if known := known or _latest_name(project, path):
        return None if project.config.exclusions.matches(known) else known
    if not project.git.checkout.git_dir:
        namesakes = project.session.disk.find(project.root, _stem(path))
        changes += [Change(other, True) for other in namesakes]
    if kept is None or kept.text.hashed:
        return None
    # Git knows nothing of a plain `mv`, nor of a file that was never committed.
    old = _telling_lines(kept.text)
    best, best_share = None, 0.6 if len(old) >= 3 else 1.0
    unexplained = [change for change in changes if _arrived_after(project, change.path, seen)]
    for change, text in _texts(project, path, unexplained):
        new = _telling_lines(text)
        if (share := len(old & new) / max(len(old), len(new), 1)) > best_share:
            best, best_share = change.path, share
    return best


def _latest_name(project: Project, path: str) -> str | None:
    """Commit by commit, which also holds when the file has since been rewritten."""
    name: str | None = path
    for _ in range(_MOST_RENAMES):
        if not (name := name and project.git.next_name(name)) or project.is_on_disk(name):
            return name
    return None


def _search_moved(
    project: Project, path: str, anchor: Anchor, seen: float
) -> tuple[str, Text, Landing] | None:
    kept = project.texts.get(anchor.text)
    if kept is None or kept.text.hashed:
        return None
    from ctx_lsp.core.relocation import find_moved

    old, (line, column) = kept.text.lines, kept.text.clamp(anchor.line, anchor.column)
    for change, text in _texts(project, path, _changes(project, path, kept.commit, seen)):
        if landing := find_moved(old, line, column, text.lines, None):
            source = project.git.show(kept.commit or "HEAD", change.renamed_from or change.path)
            before = None if source is None else Text.of(source).lines
            if before is None or find_moved(old, line, column, text.lines, before):
                return change.path, text, landing
    return None


def _changes(project: Project, path: str, commit: str | None, seen: float) -> list[Change]:
    if project.git.checkout.git_dir:
        since = commit or "HEAD"
        return _remembered(project, path, (since,), lambda: project.git.changes_since(since))
    folder = posixpath.dirname(path)
    names = project.session.disk.names_in(project.absolute(folder))[:_MOST_FILES]
    siblings = (posixpath.join(folder, name) for name in names)
    return [Change(other, True) for other in siblings if _changed_after(project, other, seen)]


def _changed_after(project: Project, path: str, seen: float) -> bool:
    found = project.session.disk.stat(project.absolute(path))
    return found is not None and max(found.st_ctime, found.st_mtime) * 1000 > seen - 10


def _arrived_after(project: Project, path: str, seen: float) -> bool:
    """A twin that was there all along is not the renamed file."""
    known = project.file(path)
    return not (known and known.first <= seen) and _changed_after(project, path, seen)


def _texts(project: Project, path: str, changes: list[Change]) -> Iterator[tuple[Change, Text]]:
    """Of the same type or name as `path`, the nearest first."""
    suffix, stem = posixpath.splitext(path)[1], _stem(path)
    others = (change for change in changes if change.path != path)
    alike = [c for c in others if posixpath.splitext(c.path)[1] == suffix or _stem(c.path) == stem]
    alike.sort(key=lambda change: -len(posixpath.commonprefix([change.path, path])))
    deadline = time.monotonic() + _SEARCH_SECONDS
    for change in alike[:_MOST_FILES]:
        if time.monotonic() > deadline:
            return
        excluded = project.config.exclusions.matches(change.path)
        if not excluded and (text := project.text(change.path)) and text.id:
            yield change, text


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _telling_lines(text: Text) -> set[str]:
    return {stripped for line in text.lines if len(stripped := line.strip()) > 3}


def _remembered(project: Project, path: str, key: object, search: Callable[[], T]) -> T:
    """A search runs git and reads files, so its answer stands for a while, unless git or the
    file's folder shows a change."""
    folder = project.absolute(posixpath.dirname(path))
    disk = project.session.disk
    version = project.git.version_of("HEAD", "index", "logs/HEAD"), disk.changed_at(folder)
    key, now = (key, version, disk.changed_at(project.absolute(path))), time.monotonic()
    if key not in project.searches or project.searches[key][0] < now:
        project.searches = {k: found for k, found in project.searches.items() if found[0] >= now}
        project.searches[key] = now + _REMEMBERED_SECONDS, search()
    return cast(T, project.searches[key][1])
