"""Removing and replacing what the user made by hand."""

from typing import TypeVar

from ctx_lsp.core.records import Record
from ctx_lsp.service.project import Project
from ctx_lsp.service.tasks import catalog

R = TypeVar("R", bound=Record)


def remove(project: Project, record: Record) -> None:
    """With its contents, if it is a snapshot."""
    for each in (record, *catalog.contents(project.store, record.id)):
        project.store.delete(each)


def put(project: Project, record: R) -> R:
    """In place of whatever has its id."""
    if old := project.store.get(type(record), record.id):
        remove(project, old)
    return project.store.put(record)
