from pathlib import Path

import click

from ctx_lsp.cli.extras import require_extra
from ctx_lsp.cli.output import say


@click.command()
@click.argument(
    "folder", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
def command(folder: Path) -> None:
    """Serve an assistant over MCP, on standard input and output.

    It answers for the project around FOLDER, by default the current one, whether or not an editor
    is open. The mode decides what the assistant may read and do.
    """
    require_extra("mcp", "mcp")
    from ctx_lsp.mcp.server import create_server

    create_server(folder.absolute(), lambda message: say(f"Warning: {message}", err=True)).run()
