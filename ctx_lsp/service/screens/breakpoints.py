"""A task's breakpoints, which follow the code as marks do."""

import os

from msgspec.structs import replace

from ctx_lsp.core.records import Breakpoint
from ctx_lsp.core.secrets import blank
from ctx_lsp.service.places.locator import locate_all, locate_record, spot_at
from ctx_lsp.service.project import Project
from ctx_lsp.service.recording import tracking
from ctx_lsp.service.session import Session
from ctx_lsp.service.wire import BreakpointView, FileBreakpoints


def capture(session: Session, report: FileBreakpoints) -> None:
    target = session.target(report.uri)
    if target is None or not tracking.is_recorded(target):
        return
    project, store = target.project, target.project.store
    project.breakpoint_files.add(target.path)
    # Those that did not change keep their records, and with them their age.
    new = {_storable(view) for view in report.breakpoints}
    for old in list(store.table(Breakpoint, project.task_id).values()):
        if target.path in (old.path, project.renames.get(old.path)):
            found = locate_record(project, old)
            view = _view(old, found.line)
            if view in new and found.path == old.path and found.status == "exact":
                new.remove(view)
            else:
                store.delete(old)
    for view in new:
        if spot := spot_at(target, view.line, lambda line: len(line) - len(line.lstrip())):
            record = Breakpoint(
                id=os.urandom(10).hex(),
                parent=project.task_id,
                time=session.now(),
                path=target.path,
                anchor=spot.anchor_to_store(),
                enabled=bool(view.enabled),
                condition=view.condition,
                hit_condition=view.hit_condition,
                log_message=view.log_message,
            )
            store.put(record)


def listed(project: Project) -> list[FileBreakpoints]:
    """Without those whose line is gone: they would stop the program somewhere else."""
    records = list(project.store.table(Breakpoint, project.task_id).values())
    by_path: dict[str, list[BreakpointView]] = {}
    for record, found in locate_all(project, records, lambda record, found: (record, found)):
        if found.text is None:
            continue
        views = by_path.setdefault(found.path, [])
        # Two machines may each have set it.
        if found.status != "gone" and (view := _view(record, found.line)) not in views:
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


def _view(record: Breakpoint, line: int) -> BreakpointView:
    return BreakpointView(
        line=line,
        enabled=record.enabled,
        condition=record.condition,
        hit_condition=record.hit_condition,
        log_message=record.log_message,
    )


def _storable(view: BreakpointView) -> BreakpointView:
    codes = {name: getattr(view, name) for name in ("condition", "hit_condition", "log_message")}
    safe = {k: code and blank(code.encode(errors="replace").decode()) for k, code in codes.items()}
    return replace(view, enabled=view.enabled is not False, **safe)
