import click

from ctx_lsp.cli.calls import call, task_option
from ctx_lsp.cli.output import json_option, print_json
from ctx_lsp.cli.places import (
    format_option,
    print_places,
    print_vimgrep,
)


@click.command()
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(0),
    default=20,
    show_default=True,
    help="At most this many.",
)
@format_option
@task_option
@json_option
def command(limit: int, form: str, task: str | None, as_json: bool) -> None:
    """List the task's stops, newest first."""
    places = call("ctx.trail", task=task, limit=limit)
    if as_json or form == "json":
        print_json(places)
    elif form == "vimgrep":
        print_vimgrep(places)
    else:
        print_places(places, "No stops yet. Move around in an editor that runs ctx-lsp.")
