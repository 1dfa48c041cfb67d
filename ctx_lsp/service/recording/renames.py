"""Moves records on to a file's new name, and leaves a way back for other checkouts."""

from collections.abc import Iterable

from msgspec.structs import replace

from ctx_lsp.core import layouts
from ctx_lsp.core.records import (
    ANCHORED,
    PROJECT,
    Edit,
    File,
    Layout,
    Pane,
    Record,
    Renamed,
    copy_of,
    natural_id,
    path_of,
    stable_id,
)
from ctx_lsp.project import uris
from ctx_lsp.service.project import Project
from ctx_lsp.service.session import Session
from ctx_lsp.service.upkeep import forgetting


def by_editor(session: Session, old_uri: str, new_uri: str) -> None:
    """Of a file or a folder."""
    old, new = session.target(old_uri), session.target(new_uri)
    if old is None or new is None:
        return
    project = old.project
    forgetting.erase_renamed_to_excluded(old, new)
    if not project.is_recording:
        return
    project.save()
    destination = new.path if new.project is project else new.project.absolute(new.path)
    paths: dict[str, str] = {}
    for record in [record for kind in ANCHORED for record in project.store.everything(kind)]:
        path = path_of(record)
        if path is not None and (rest := uris.relative(path, old.path)) is not None:
            paths[path] = f"{destination}/{rest}" if rest else destination
            _move(project, record, paths[path])
    if paths:
        _relabel(project, paths, project.store.everything(Layout))
    if session.cursor and session.cursor.spot.target.path in paths:
        session.cursor = None


def adopt(project: Project, file: File, path: str) -> File | None:
    """One of the task's files has turned up under `path`. None if it has been used there since."""
    newer = project.file(path)
    if newer and newer.view and newer.order > file.order:
        project.store.delete(file)
        return None
    _move(project, file, path)
    _relabel(project, {file.path: path}, list(project.store.table(Layout, file.parent).values()))
    return project.file(path)


def _move(project: Project, record: Record, path: str) -> None:
    moved = replace(record, path=path)
    if isinstance(record, File | Edit):  # their ids come from the path
        project.store.delete(record)
        moved = copy_of(moved, record.parent)
    project.store.put(moved)


def _relabel(project: Project, paths: dict[str, str], stored: Iterable[Layout]) -> None:
    for was, path in paths.items():
        id, now = natural_id(Renamed, PROJECT, path), project.session.now()
        project.store.put(Renamed(id=id, time=now, path=path, was=was))
    keys = {stable_id(was): stable_id(path) for was, path in paths.items()}

    def relabelled(group: Pane) -> Pane:
        tabs = (replace(tab, file=keys.get(tab.file, tab.file)) for tab in group.tabs)
        return replace(group, tabs=tuple(tabs))

    for layout in stored:
        shown, *pages = (layouts.map_groups(p, relabelled) for p in (layout.shown, *layout.pages))
        if (new := replace(layout, shown=shown, pages=tuple(pages))) != layout:
            project.store.put(new)
