from typing import Annotated

from msgspec import Meta

from ctx_lsp.core.activity import MINUTE
from ctx_lsp.core.errors import InvalidArgument
from ctx_lsp.project import uris
from ctx_lsp.service import dispatch
from ctx_lsp.service.places import loose
from ctx_lsp.service.project import Project, ProjectFile
from ctx_lsp.service.recording import journal
from ctx_lsp.service.registry import Arguments, command
from ctx_lsp.service.session import Session
from ctx_lsp.service.upkeep import excluding, forgetting, plans
from ctx_lsp.service.upkeep.forgetting import Forgotten
from ctx_lsp.service.wire import Name, Uri


class Forget(Arguments, frozen=True, kw_only=True):
    uri: Uri | None = None
    task: Name | None = None
    minutes: Annotated[float, Meta(gt=0, le=1e9)] | None = None
    all: bool = False
    excluded: bool = False
    dry_run: bool = False


@command("ctx.forget", writes=True)
async def forget(session: Session, project: Project, arguments: Forget) -> Forgotten:
    """Erase a file or folder, a task, the last minutes, what is stored about excluded files, or all
    of this project, from the bytes on disk too. Give exactly one. `dryRun` only says what would
    go. `copies` names the tasks and repositories, copied by hand, that keep theirs."""
    wishes = arguments.uri, arguments.task, arguments.minutes, arguments.excluded, arguments.all
    if sum(map(bool, wishes)) != 1:
        raise InvalidArgument("Give exactly one of `uri`, `task`, `minutes`, `excluded` and `all`.")
    in_homes: list[tuple[Project, plans.Plan]] = []  # where the marks of loose files are kept
    if arguments.uri:
        file = _file_of(session, arguments.uri)
        project, plan = file.project, await plans.for_path(file.project, file.path)
        in_homes = _in_homes(session, file)
    elif arguments.task:
        plan = plans.for_task(project, arguments.task)
    elif arguments.minutes:
        journal.stage_counts(project)
        plan = plans.for_minutes(project, arguments.minutes)
        since = project.host.clock.now() - arguments.minutes * MINUTE
        lately = (held for held in loose.known_to(session, project) if held.mark.time >= since)
        in_homes = [(held.keeper, plans.for_record(held.keeper, held.mark)) for held in lately]
    elif arguments.excluded:
        plan = plans.for_files(project, excluding.hidden_paths(project))
    else:
        plan = plans.for_all(project)
    described = forgetting.describe(project, plan, *(each for _, each in in_homes))
    if not arguments.dry_run:
        for owner, each in [(project, plan), *in_homes]:
            forgetting.carry_out(owner, each)
        dispatch.catch_up(session)
    return described


def _in_homes(session: Session, named: ProjectFile) -> list[tuple[Project, plans.Plan]]:
    known = loose.files_known_to(session, named.project)
    files = {named, *(file for file in known if uris.relative(file.path, named.path))}
    homes = filter(None, map(session.guests.home_of, files))
    return [(home.project, plans.for_files(home.project, [home.path])) for home in homes]


def _file_of(session: Session, uri: str) -> ProjectFile:
    file = session.file(uri)
    if file is None:
        raise InvalidArgument("`uri` must be a file or a folder.")
    if uris.relative(file.project.root, file.project.absolute(file.path)) is not None:
        raise InvalidArgument("`uri` holds the whole project. To forget that, use `all`.")
    return file
