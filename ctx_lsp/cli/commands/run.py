import click

from ctx_lsp.cli.calls import parse_json, session_here
from ctx_lsp.cli.output import print_json
from ctx_lsp.service import headless
from ctx_lsp.service.registry import commands


def _complete(_context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    usable = (name for name, each in commands().items() if not each.needs_editor)
    return [name for name in usable if name.startswith(start)]


@click.command()
@click.argument("name", metavar="COMMAND", shell_complete=_complete)
@click.argument("argument", metavar="[JSON]", default="{}")
def command(name: str, argument: str) -> None:
    """Run a command, and print its result as JSON.

    JSON is the command's argument; `-` reads it from standard input.

    \b
    ctx-lsp run ctx.trail '{"limit": 5}'
    """
    parsed = parse_json(argument)
    with session_here() as session:
        print_json(headless.run(session, name, parsed))
