import click

from ctx_lsp.cli.calls import call, print_status
from ctx_lsp.cli.groups import listing_group
from ctx_lsp.cli.output import json_option, print_json, print_table


@listing_group
def command() -> None:
    """List and switch modes."""


@command.command("list")
@json_option
def list_modes(as_json: bool) -> None:
    """List the modes."""
    modes = call("ctx.mode.list")
    if as_json:
        print_json(modes)
    else:
        rows = ((f"{'*' if m.active else ' '} {m.name}", m.description) for m in modes)
        print_table(["  mode", "for"], rows, "")


@command.command()
@click.argument("name")
@json_option
def switch(name: str, as_json: bool) -> None:
    """Pick a mode, or `auto` to let signals pick. The window last used follows."""
    print_status(call("ctx.mode.switch", name=name), as_json)


@command.command("leave-private")
@json_option
def leave_private(as_json: bool) -> None:
    """Record again, without holding a mode."""
    print_status(call("ctx.mode.leavePrivate"), as_json)
