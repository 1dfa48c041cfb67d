"""The log of switches and suggestions, and the counts behind `ctx-lsp stats`. Both stay local."""

import os
from typing import Literal

from ctx_lsp.core.records import Switch, Tally, natural_id
from ctx_lsp.core.secrets import blank
from ctx_lsp.core.switching import Suggestion
from ctx_lsp.service.project import Project

Event = Literal["switch", "suggestion", "dismissal"]


def log(
    project: Project,
    event: Event,
    subject: Literal["task", "mode"],
    target: str,
    trigger: str,
    grounds: Suggestion | None = None,
) -> None:
    """Call it before the switch."""
    entry = Switch(
        id=os.urandom(10).hex(),
        time=project.host.clock.now(),
        event=event,
        subject=subject,
        source=project.task_id if subject == "task" else project.modes.name,
        target=target,
        trigger=trigger,
        confidence=grounds.confidence if grounds else 1,
        reasons=tuple(map(blank, grounds.reasons)) if grounds else (),
    )
    project.store.put(entry)


def entries(project: Project) -> list[Switch]:
    """Newest first."""
    return sorted(project.store.table(Switch).values(), key=lambda entry: entry.born, reverse=True)


def stage_counts(project: Project) -> None:
    """Each window has records of its own, so no count is lost to another's."""
    clock, counts = project.host.clock, project.counts.take()
    for (task, mode, what), amount in counts.items():
        id = natural_id(Tally, task, f"{project.host.id} {clock.today()} {mode}")
        known = project.store.table(Tally, task).get(id)
        totals = dict(known.counts) if known else {}
        totals[what] = round(totals.get(what, 0) + amount, 3)
        now = project.host.clock.now()
        project.store.put(Tally(id=id, parent=task, time=now, mode=mode, counts=totals))
