import json

import click

from ctx_lsp.cli.calls import call, task_option
from ctx_lsp.cli.output import json_option, say


@click.command()
@click.option(
    "--budget",
    type=click.IntRange(min=1),
    metavar="TOKENS",
    help="The most tokens it may take; by default the setting brief.budget.",
)
@task_option
@json_option
def command(budget: int | None, task: str | None, as_json: bool) -> None:
    """Where was I? To read, or to paste to an assistant."""
    text = call(
        "ctx.brief", task=task, budget=budget, format="json" if as_json else "markdown"
    ).text
    say(json.dumps(json.loads(text), separators=(",", ":")) if as_json else text)
