import click

from ctx_lsp.cli.calls import session_here
from ctx_lsp.cli.extras import require_extra
from ctx_lsp.cli.output import say


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
def command(port: int, no_browser: bool) -> None:
    """Show everything that is stored about this project, live, in a local page."""
    require_extra("inspect", "starlette", "uvicorn")
    from ctx_lsp.inspector.server import serve

    def announce(link: str) -> None:
        say(link)
        say("The link works once, and only on this machine. Press Ctrl+C to stop.", err=True)
        if not no_browser:
            click.launch(link)

    with session_here() as session:
        serve(session, port, announce)
