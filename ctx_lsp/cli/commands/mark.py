import click

from ctx_lsp.cli.calls import call, cursor_at, task_option
from ctx_lsp.cli.groups import listing_group
from ctx_lsp.cli.output import json_option, print_json, say
from ctx_lsp.cli.places import (
    format_option,
    print_places,
    print_vimgrep,
)

scope_option = click.option(
    "--scope", type=click.Choice(["project", "task"]), help="Slots 1 to 9 default to the task."
)


@listing_group
def command() -> None:
    """List, set, rename and remove marks."""


@command.command("list")
@format_option
@task_option
@json_option
def list_marks(form: str, task: str | None, as_json: bool) -> None:
    """List the marks, where their code is now."""
    marks = call("ctx.mark.list", task=task)
    if as_json or form == "json":
        print_json(marks)
    elif form == "vimgrep":
        print_vimgrep(marks)
    else:
        print_places(marks, "No marks yet. Try: ctx-lsp mark set NAME FILE:LINE", named=True)


@command.command("set")
@click.argument("name")
@click.argument("place", metavar="FILE[:LINE[:COLUMN]]", type=click.Path(readable=False))
@scope_option
@click.option("--whole-file", is_flag=True, help="Lead to your last cursor in the file.")
def set_mark(name: str, place: str, scope: str | None, whole_file: bool) -> None:
    """Mark a line."""
    mark = call("ctx.mark.set", name=name, scope=scope, wholeFile=whole_file, at=cursor_at(place))
    say(f"Marked {mark.describe()} as {mark.name}.")
    if mark.replaced:
        say("`ctx-lsp trash restore` brings back the old one.", err=True)


@command.command()
@click.argument("name")
@click.argument("to")
@scope_option
def rename(name: str, to: str, scope: str | None) -> None:
    """Rename a mark."""
    mark = call("ctx.mark.rename", name=name, to=to, scope=scope)
    say(f"Renamed {name} to {mark.name}.")
    if mark.replaced:
        say("`ctx-lsp trash restore` brings back the old one.", err=True)


@command.command()
@click.argument("name")
@scope_option
def remove(name: str, scope: str | None) -> None:
    """Remove a mark."""
    say(f"Removed the mark {call('ctx.mark.remove', name=name, scope=scope).name}.")
