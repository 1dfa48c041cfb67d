import click


@click.command()
@click.option("--stdio", is_flag=True, expose_value=False, help="Accepted, and the default.")
def command() -> None:
    """Speak LSP on standard input and output."""
    from ctx_lsp.lsp import serve

    serve()
