import os
import sys

import click

from ctx_lsp.cli.calls import call, local_path, print_places
from ctx_lsp.cli.output import json_option, print_json, printable


@click.command()
@click.option("-n", "--limit", type=click.IntRange(0), help="At most this many.")
@click.option("--likely", is_flag=True, help="The likeliest next file first.")
@json_option
def command(limit: int | None, likely: bool, as_json: bool) -> None:
    """List the task's files, the latest first.

    Into a pipe it prints plain paths:

    \b
    nvim "$(ctx-lsp recent | fzf)"
    """
    places = call("ctx.recent", limit=limit, order="likely" if likely else None)
    if as_json:
        print_json(places)
    elif sys.stdout.isatty():
        print_places(places, "No files yet. Open some in an editor that runs ctx-lsp.")
    else:
        for path in map(local_path, places):
            # A name that is not UTF-8 keeps its bytes, and control codes are still spelled out.
            parts = (part if "\udc80" <= part <= "\udcff" else printable(part) for part in path)
            click.echo(os.fsencode("".join(parts)))
