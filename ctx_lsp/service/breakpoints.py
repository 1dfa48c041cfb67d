"""A task's breakpoints, which follow the code as marks do."""

import os

from ctx_lsp.core.records import Breakpoint
from ctx_lsp.core.secrets import blank
from ctx_lsp.service import tracking
from ctx_lsp.service.locator import locate_all, spot_at
from ctx_lsp.service.project import Project
from ctx_lsp.service.session import Session
from ctx_lsp.service.wire import BreakpointView, FileBreakpoints


def capture(session: Session, report: FileBreakpoints) -> None:
    target = session.target(report.uri)
    if target is None or not tracking.is_recorded(target):
        return
    project, store = target.project, target.project.store
    project.breakpoint_files.add(target.path)
    for old in list(store.table(Breakpoint, project.task_id).values()):
        if target.path in (old.path, project.renames.get(old.path)):
            store.delete(old)
    for view in report.breakpoints:
        if spot := spot_at(target, view.line, lambda line: len(line) - len(line.lstrip())):
            new = Breakpoint(
                id=os.urandom(10).hex(),
                parent=project.task_id,
                time=session.now(),
                path=target.path,
                anchor=spot.anchor_to_store(),
                enabled=view.enabled is not False,
                condition=_storable(view.condition),
                hit_condition=_storable(view.hit_condition),
                log_message=_storable(view.log_message),
            )
            store.put(new)


def listed(project: Project) -> list[FileBreakpoints]:
    """Without those whose line is gone: they would stop the program somewhere else."""
    records = list(project.store.table(Breakpoint, project.task_id).values())
    by_path: dict[str, list[BreakpointView]] = {}
    for record, found in locate_all(project, records, lambda record, found: (record, found)):
        if found.text is None:
            continue
        views = by_path.setdefault(found.path, [])
        if found.status != "gone":
            view = BreakpointView(
                line=found.line,
                enabled=record.enabled,
                condition=record.condition,
                hit_condition=record.hit_condition,
                log_message=record.log_message,
            )
            views.append(view)
    project.breakpoint_files.update(by_path)
    return [
        FileBreakpoints(project.uri(path), sorted(views, key=lambda view: view.line))
        for path, views in by_path.items()
    ]


def to_apply(project: Project) -> list[FileBreakpoints]:
    """The task's own, and an empty list for each file that has another task's in the editor."""
    in_editor, project.breakpoint_files = project.breakpoint_files, set()
    own = listed(project)
    stale = sorted(in_editor - project.breakpoint_files)
    return own + [FileBreakpoints(project.uri(path), []) for path in stale]


def _storable(code: str | None) -> str | None:
    return code and blank(code.encode(errors="replace").decode())
