import click

from ctx_lsp.cli.calls import call, cursor_at, listing_group, print_places
from ctx_lsp.cli.output import json_option, print_json, say

scope_option = click.option(
    "--scope", type=click.Choice(["project", "task"]), help="Slots 1 to 9 default to the task."
)


@listing_group
def command() -> None:
    """List, set and remove marks."""


@command.command("list")
@json_option
def list_marks(as_json: bool) -> None:
    """List the marks, where their code is now."""
    marks = call("ctx.mark.list")
    if as_json:
        print_json(marks)
    else:
        print_places(marks, "No marks yet. Try: ctx-lsp mark set NAME FILE:LINE", named=True)


@command.command("set")
@click.argument("name")
@click.argument("place", metavar="FILE[:LINE[:COLUMN]]", type=click.Path(readable=False))
@scope_option
def set_mark(name: str, place: str, scope: str | None) -> None:
    """Mark a line."""
    mark = call("ctx.mark.set", name=name, scope=scope, at=cursor_at(place))
    say(f"Marked {mark.describe()} as {mark.name}.")


@command.command()
@click.argument("name")
@scope_option
def remove(name: str, scope: str | None) -> None:
    """Remove a mark."""
    say(f"Removed the mark {call('ctx.mark.remove', name=name, scope=scope).name}.")
