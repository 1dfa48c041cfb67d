"""Begins the searches for missing files before anybody asks, so that a jump finds them done."""

from ctx_lsp.core.records import PROJECT, Mark
from ctx_lsp.service.places.locator import Locatable, locate_record
from ctx_lsp.service.project import Project

_STOPS = 50
_MARKS = 200


def begin(project: Project) -> None:
    """At start-up, after a checkout, and on entering a task."""
    project.host.background.spawn(_look(project))


async def _look(project: Project) -> None:
    active = project.active
    files = [file for file in project.files() if file.open][: project.settings.restore.max_files]
    marks = [
        m for parent in (active.id, PROJECT) for m in project.store.table(Mark, parent).values()
    ]
    likely: list[Locatable] = [*project.trail()[: -_STOPS - 1 : -1], *files, *marks[:_MARKS]]
    for path, record in {record.path: record for record in likely}.items():
        await project.host.background.give_way()
        if project.active is not active:
            return
        if path and not project.is_on_disk(path):
            locate_record(project, record)
