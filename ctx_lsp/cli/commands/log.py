import click

from ctx_lsp.cli.calls import call, when
from ctx_lsp.cli.output import json_option, print_json, print_table


@click.command()
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(0),
    default=50,
    show_default=True,
    help="At most this many.",
)
@json_option
def command(limit: int, as_json: bool) -> None:
    """Show switches and suggestions with their reasons, newest first."""
    entries = call("ctx.log", limit=limit)
    if as_json:
        print_json(entries)
        return
    rows = (
        (
            when(entry.time),
            f"{entry.subject} {entry.event}{' (undone)' * entry.undone}",
            f"{entry.source} → {entry.target}",
            entry.trigger,
            f"{entry.confidence:.0%}",
            " ".join(entry.reasons),
        )
        for entry in entries
    )
    print_table(["when", "what", "change", "trigger", "sure", "why"], rows, "No switches yet.")
