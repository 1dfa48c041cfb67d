import sys

import click

from ctx_lsp.cli.calls import call, task_option
from ctx_lsp.cli.output import json_option, print_json
from ctx_lsp.cli.places import (
    format_option,
    local_path,
    print_path_line,
    print_places,
    print_vimgrep,
)


@click.command()
@click.option("-n", "--limit", type=click.IntRange(0), help="At most this many.")
@click.option("--likely", is_flag=True, help="The likeliest next file first.")
@format_option
@task_option
@json_option
def command(limit: int | None, likely: bool, form: str, task: str | None, as_json: bool) -> None:
    """List the task's files, the latest first.

    Into a pipe it prints plain paths:

    \b
    nvim "$(ctx-lsp recent | fzf)"
    """
    places = call("ctx.recent", task=task, limit=limit, order="likely" if likely else None)
    if as_json or form == "json":
        print_json(places)
    elif form == "vimgrep":
        print_vimgrep(places)
    elif sys.stdout.isatty():
        print_places(places, "No files yet. Open some in an editor that runs ctx-lsp.")
    else:
        for path in map(local_path, places):
            print_path_line(path)
