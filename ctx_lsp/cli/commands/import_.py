from typing import BinaryIO

import click

from ctx_lsp.cli.calls import project_here
from ctx_lsp.cli.output import printable, say
from ctx_lsp.core.errors import InvalidArgument
from ctx_lsp.core.secrets import blank
from ctx_lsp.sync import summaries
from ctx_lsp.sync.export import document, importing


@click.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--as", "rename", metavar="NAME", help="The name to give the file's one task.")
@click.option("--overwrite", is_flag=True, help="Replace your own records of the same name.")
def command(file: BinaryIO, rename: str | None, overwrite: bool) -> None:
    """Merge an export into this project. FILE may be - for standard input.

    Tasks are matched by name. Nothing of yours is deleted, and twice changes nothing.
    """
    try:
        read = document.decode(file.read(document.MAX_BYTES + 1))
        with project_here() as project:
            outcome = importing.merge(project, read, rename, overwrite)
    except InvalidArgument as error:
        raise InvalidArgument(f"Cannot import {file.name}. {blank(str(error)[:500])}") from None
    for line in summaries.of_import(outcome):
        say(printable(line))
