import click


@click.command()
@click.option("--stdio", is_flag=True, expose_value=False, help="Accepted, and the default.")
@click.option(
    "--clientProcessId",
    metavar="PID",
    expose_value=False,
    help="Accepted. The server ends when its input does.",
)
# The other channels that the LSP specification names.
@click.option(
    "--pipe",
    "--socket",
    "--port",
    "--node-ipc",
    "channel",
    hidden=True,
    is_flag=False,
    flag_value="",
)
def command(channel: str | None) -> None:
    """Speak LSP on standard input and output."""
    if channel is not None:
        raise click.UsageError("The only transport is standard input and output: use --stdio.")
    from ctx_lsp.lsp import serve

    serve()
