import os
import sys
from pathlib import Path

import click

from ctx_lsp.cli.calls import session_here, uri_of
from ctx_lsp.cli.output import printable, say
from ctx_lsp.project import uris
from ctx_lsp.project.roots import find_checkout
from ctx_lsp.service import headless
from ctx_lsp.service.session import Session


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@click.option("--task", metavar="NAME", help="A task and all that it owns.")
@click.option(
    "--minutes", metavar="N", type=click.FloatRange(0, min_open=True), help="The last N minutes."
)
@click.option("--all", "everything", is_flag=True, help="Everything about this project.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before --all.")
def command(
    paths: tuple[str, ...], task: str | None, minutes: float | None, everything: bool, yes: bool
) -> None:
    """Erase files, a task, the last minutes or everything from the store and its backups.

    Your own files are not touched. There is no undo.

    \b
    ctx-lsp forget notes/salaries.md
    ctx-lsp forget --minutes 15
    """
    if sum(map(bool, (paths, task, minutes, everything))) != 1:
        raise click.UsageError("Give exactly one of PATHS, --task, --minutes and --all.")
    with session_here() as session:
        project = session.project
        if everything and not yes and sys.stdin.isatty():
            question = f"Erase every task, mark, note and value of {printable(project.name)}?"
            click.confirm(question, abort=True, err=True)
        for path in paths:
            if uris.relative(project.root, uris.from_native(os.path.realpath(path))) is not None:
                raise click.UsageError(f"{path!r} holds the whole project. For that, use --all.")
        for path in paths:
            _forget_path(session, path)
        if not paths:
            what = f"the task {task}" if task else f"the last {minutes or 0:g} min"
            argument = {"task": task, "minutes": minutes, "all": everything}
            _forget(session, "everything" if everything else what, argument)


def _forget_path(session: Session, path: str) -> None:
    """A file of another repository may be remembered both there and here."""
    _forget(session, path, {"uri": uri_of(path)})
    own = find_checkout(Path(os.path.realpath(path)).parent)
    if own.git_dir and own.root != session.project.git.checkout.root:
        with headless.open_session(own.root, session.host.warn) as other:
            _forget(other, path, {"uri": uri_of(path)})


def _forget(session: Session, what: str, argument: object) -> None:
    if count := headless.run(session, "ctx.forget", argument).records:
        say(f"Forgot {what} in {session.project.name}: {count} record{'s' * (count != 1)} erased.")
    else:
        say(f"Nothing was stored for {what} in {session.project.name}.")
