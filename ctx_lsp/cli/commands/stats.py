import click

from ctx_lsp.cli.calls import call
from ctx_lsp.cli.output import json_option, print_json, print_table, say


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show time per task and mode, and how often what was offered got used."""
    stats = call("ctx.stats")
    if as_json:
        print_json(stats)
        return
    rows = (
        (kind, name, f"{seconds // 3600}h {seconds // 60 % 60:02}m {seconds % 60:02}s")
        for kind, times in (("task", stats.seconds_by_task), ("mode", stats.seconds_by_mode))
        for name, seconds in times.items()
    )
    print_table(["", "name", "active time"], rows, "No time recorded yet.")
    for label, counts in (
        ("\nSuggestions", stats.suggestions),
        ("Switches", stats.switches),
        ("Restored files", stats.restored_files),
        ("Menus of code actions", stats.offered_menus),
    ):
        say(f"{label}: {', '.join(f'{count} {what}' for what, count in counts.items())}")
