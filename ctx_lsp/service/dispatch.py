"""Runs a command: checks its argument and the mode, and saves before the reply."""

import os
import time
from contextlib import suppress
from typing import Any

from ctx_lsp.core.errors import CtxError, InvalidArgument, StoreUnavailable
from ctx_lsp.core.modes import allows
from ctx_lsp.core.places.text import grapheme_column
from ctx_lsp.project import uris
from ctx_lsp.service.places.locator import spot_at
from ctx_lsp.service.project import Project, ProjectFile
from ctx_lsp.service.recording import journal, tracking
from ctx_lsp.service.registry import At, Command, commands
from ctx_lsp.service.session import Cursor, Session
from ctx_lsp.service.tasks import switching
from ctx_lsp.service.upkeep import forgetting
from ctx_lsp.service.wire import blank_names, broken_field, parse


def execute(session: Session, name: str, raw: object = None) -> Any:
    command = commands().get(name)
    if command is None:
        raise InvalidArgument(f"There is no command {name!r}.{_did_you_mean(name)}")
    if command.needs_editor and not session.editor:
        raise CtxError(f"{name} moves the cursor, so it needs an editor.")
    arguments = parse(raw, command.arguments)
    if isinstance(raw, dict) and (field := broken_field({**raw, "value": None})):
        raise InvalidArgument(f"`{field}` is not valid Unicode.")
    arguments = blank_names(arguments)
    catch_up(session)
    if arguments.at:
        _place_cursor(session, arguments.at)
    project = _project_of(session, arguments.project) if arguments.project else session.project
    if not allows(project.mode, name):
        raise CtxError(f"The mode {project.mode_name} does not allow {name}.")
    if name in session.offered:
        project.count("offeredUsed")
    session.offered = set()
    if command.choices and getattr(arguments, "name", None) is None:
        return _ask(project, command, raw if isinstance(raw, dict) else {})
    result = command.run(project, arguments)
    if command.writes:
        _save(session)
    return result


def catch_up(session: Session, wait: float | None = None) -> None:
    """Take in what happened outside this session."""
    session.caught_up_at, session.search_seconds = time.time(), 0
    session.globals.refresh(wait)
    for project in session.projects:
        project.store.refresh(wait)
        if project.config.reload() or project.config_is_new:
            apply_configuration(project)
        forgetting.obey_erasures(project)
        switching.follow_others(project)


def apply_configuration(project: Project) -> None:
    if project.config.problems != project.problems_told:
        project.problems_told = list(project.config.problems)
        if project.config.problems:
            project.session.warn("\n".join(project.config.problems))
    project.failed_modes.clear()
    project.config_is_new = True  # until the purge is through
    with suppress(StoreUnavailable):
        forgetting.purge(project)
        project.config_is_new = False


def _save(session: Session) -> None:
    try:
        session.globals.save()
        for project in session.projects:
            journal.stage_counts(project)
            project.save()
    except StoreUnavailable as error:
        if session.editor:
            kept = "The change holds in this window, and will be saved as soon as possible."
            raise StoreUnavailable(f"{error} {kept}") from error
        raise


def _ask(project: Project, command: Command, raw: dict[str, object]) -> None:
    assert command.choices
    session, choices = project.session, command.choices(project)
    if not session.editor or not choices:
        known = f"Choose from {', '.join(choices)}." if choices else "There is none to choose yet."
        raise InvalidArgument(f"`name` is needed. {known}")

    def run(name: str) -> None:
        try:
            execute(session, command.name, {**raw, "at": None, "name": name})
        except CtxError as error:
            session.warn(str(error))

    session.editor.pick(command.help.partition(".")[0], choices, run)


def _project_of(session: Session, uri: str) -> Project:
    target = session.target(uri)
    if target is None or target.path.startswith("/"):
        raise InvalidArgument(f"`project`: {uri} is in none of the open projects.")
    return target.project


def _place_cursor(session: Session, at: At) -> None:
    target = _target_of(session, at.path)
    spot = (
        spot_at(target, at.line - 1, lambda line: grapheme_column(line, at.column - 1))
        if target
        else None
    )
    if spot is None:
        session.cursor = None  # a scratch buffer, which has a name but no file
    elif not session.editor:
        session.cursor = Cursor(spot)
    else:
        tracking.infer(session, spot)


def _target_of(session: Session, name: str) -> ProjectFile | None:
    """A relative path is from the editor's working folder, or from a workspace folder."""
    if "\0" in name or broken_field({"path": name}):
        raise InvalidArgument("`at.path` is not a file name.")
    folders = [
        uris.from_uri(uri) or "/" for project in session.projects for uri in project.spellings
    ]
    with suppress(OSError):
        folders.insert(0, uris.from_native(os.getcwd()))
    paths = (os.path.join(uris.to_native(folder), os.path.expanduser(name)) for folder in folders)
    targets = [t for path in paths if (t := session.target(uris.to_uri(uris.from_native(path))))]
    is_open = (target for target in targets if target.path in target.project.buffers)
    on_disk = (target for target in targets if target.project.is_on_disk(target.path))
    return next(is_open, None) or next(on_disk, None)


def _did_you_mean(name: str) -> str:
    import difflib

    close = difflib.get_close_matches(name[:100], commands(), n=1)
    return f" Did you mean {close[0]}?" if close else ""
