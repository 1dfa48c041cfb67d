import click

from ctx_lsp.cli.calls import call, when
from ctx_lsp.cli.output import json_option, print_json, print_table
from ctx_lsp.cli.places import code_of, format_option, local_path, print_vimgrep


@click.command()
@click.argument("words", nargs=-1)
@click.option("-a", "--all-projects", "--all", is_flag=True, help="Every project on this machine.")
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(0),
    default=20,
    show_default=True,
    help="At most this many.",
)
@format_option
@json_option
def command(
    words: tuple[str, ...], all_projects: bool, limit: int, form: str, as_json: bool
) -> None:
    """Search the stops, marks and notes of every task, best first.

    \b
    nvim -q <(ctx-lsp search refund total --format vimgrep)
    """
    results = call("ctx.search", query=" ".join(words), limit=limit, allProjects=all_projects)
    if as_json or form == "json":
        print_json(results)
    elif form == "vimgrep":
        print_vimgrep(results, [result.note for result in results])
    else:
        rows = (
            [
                result.path and f"{local_path(result)}:{result.position.line + 1}",
                result.symbol,
                " ".join(result.note.split()) if result.note else code_of(result),
                f"mark {result.name}" if result.name else result.kind,
                result.task,
                when(result.time),
            ]
            for result in results
        )
        print_table(["place", "in", "line or note", "kind", "task", "when"], rows, "Nothing found.")
