import click

from ctx_lsp.cli.calls import call, print_places
from ctx_lsp.cli.output import json_option, print_json


@click.command()
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(0),
    default=20,
    show_default=True,
    help="At most this many.",
)
@json_option
def command(limit: int, as_json: bool) -> None:
    """List the task's stops, newest first."""
    places = call("ctx.trail", limit=limit)
    if as_json:
        print_json(places)
    else:
        print_places(places, "No stops yet. Move around in an editor that runs ctx-lsp.")
