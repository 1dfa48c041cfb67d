import sys
import textwrap
from pathlib import Path
from typing import Literal

import click

from ctx_lsp.cli.output import say
from ctx_lsp.core.errors import CtxError
from ctx_lsp.editors.installer import EDITORS, Installer, installer_for
from ctx_lsp.editors.vscode import VSCodeInstaller

_Action = Literal["install", "preview", "remove"]


def _carry_out(action: _Action, installer: Installer) -> str:
    try:
        report: str = getattr(installer, action)()
    except OSError as error:
        raise CtxError(f"{error}. `--print` shows what to add by hand.") from error
    return report


def _in_each_editor(action: _Action) -> None:
    """One editor's failure does not keep the others from their turn."""
    found = [editor for editor in EDITORS if installer_for(editor).is_present()]
    if not found:
        raise CtxError(
            f"No editor was found ({', '.join(EDITORS)}). Put yours on the PATH, "
            "or have any LSP client start `ctx-lsp serve`."
        )
    failed = []
    for editor in found:
        installer = installer_for(editor)
        say(f"{editor}:")
        try:
            own = installer.users_own()
            report = (
                f"Left as it is, with your own {own}." if own else _carry_out(action, installer)
            )
        except (CtxError, OSError) as error:
            failed.append(editor)
            report = f"Error: {error}"
        say(textwrap.indent(report.rstrip(), "  "))
    if absent := [editor for editor in EDITORS if editor not in found]:
        say(f"Not found: {', '.join(absent)}.")
    if failed:
        say(f"Error: Setup failed for {', '.join(failed)}.", err=True)
        sys.exit(1)


@click.command("setup")
@click.argument("editor", type=click.Choice(EDITORS), required=False)
@click.option("--print", "preview", is_flag=True, help="Show what would be written; write nothing.")
@click.option("--remove", is_flag=True, help="Take out what setup added.")
@click.option(
    "--vsix",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path),
    help="For vscode: install this package instead of the bundled one.",
)
def command(editor: str | None, preview: bool, remove: bool, vsix: Path | None) -> None:
    """Connect each editor that is found, or the one named.

    It is safe to repeat, and your own configuration is kept."""
    if preview and remove:
        raise click.UsageError("Give --print or --remove, not both.")
    if vsix and (editor != "vscode" or remove):
        raise click.UsageError("--vsix is only for installing into vscode.")
    action: _Action = "preview" if preview else "remove" if remove else "install"
    if editor:
        say(_carry_out(action, VSCodeInstaller(vsix) if vsix else installer_for(editor)))
    else:
        _in_each_editor(action)
