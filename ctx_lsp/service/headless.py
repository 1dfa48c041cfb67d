"""A session without an editor, for the command line, the Python API and other front ends."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ctx_lsp.core.errors import InvalidArgument, StoreUnavailable
from ctx_lsp.project import uris
from ctx_lsp.project.roots import known_folder_around
from ctx_lsp.service import dispatch
from ctx_lsp.service.project import Project
from ctx_lsp.service.session import Session
from ctx_lsp.service.tasks import switching
from ctx_lsp.service.upkeep import maintenance


@contextmanager
def open_project(folder: Path, warn: Callable[[str], None]) -> Iterator[Project]:
    """The project around `folder`, in the task last used there. Use it from one thread at a time.
    Whoever holds it open calls `dispatch.catch_up` before reading the store directly."""
    if not folder.is_dir():
        raise InvalidArgument(f"{folder} is not a folder.")
    session = Session(None, warn)
    try:
        folder = known_folder_around(folder.absolute(), session.home)
        project = session.add_folder(uris.to_uri(uris.from_native(folder)))
        assert project
        switching.start(project)
        _require_readable(session)
        yield project
        for store in session.stores:
            with suppress(StoreUnavailable):  # a command that writes has reported that already
                store.save(wait=1)
            maintenance.back_up_if_due(store)
    finally:
        session.disk.close()
        for store in session.stores:
            store.close()


def run(project: Project, command: str, argument: object = None) -> Any:
    """A command's result, never one made up from a store that could not be read."""
    result = dispatch.execute(project.session, command, argument)
    _require_readable(project.session)
    return result


def _require_readable(session: Session) -> None:
    for store in session.stores:
        if store.read_failure:
            raise store.read_failure
