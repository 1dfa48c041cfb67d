from pathlib import Path

import click

from ctx_lsp.cli.output import say
from ctx_lsp.core.errors import CtxError
from ctx_lsp.editors.installer import EDITORS, installer_for
from ctx_lsp.editors.vscode import VSCodeInstaller


@click.command("setup")
@click.argument("editor", type=click.Choice(EDITORS))
@click.option("--print", "preview", is_flag=True, help="Show what would be written; write nothing.")
@click.option("--remove", is_flag=True, help="Take out what setup added.")
@click.option(
    "--vsix",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path),
    help="For vscode: install this package instead of the bundled one.",
)
def command(editor: str, preview: bool, remove: bool, vsix: Path | None) -> None:
    """Connect an editor. Safe to repeat; your own configuration is kept."""
    if preview and remove:
        raise click.UsageError("Give --print or --remove, not both.")
    if vsix and (editor != "vscode" or remove):
        raise click.UsageError("--vsix is only for installing into vscode.")
    installer = VSCodeInstaller(vsix) if vsix else installer_for(editor)
    action = installer.preview if preview else installer.remove if remove else installer.install
    try:
        say(action())
    except OSError as error:
        raise CtxError(f"{error}. `--print` shows what to add by hand.") from error
