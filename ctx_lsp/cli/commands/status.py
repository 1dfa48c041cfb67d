import click

from ctx_lsp.cli.calls import call, print_status
from ctx_lsp.cli.output import json_option


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show the project, task and mode."""
    print_status(call("ctx.status"), as_json)
