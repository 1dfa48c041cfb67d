from pathlib import Path

import click

from ctx_lsp.cli.output import printable, say
from ctx_lsp.core.secrets import blank
from ctx_lsp.project.config import Configuration
from ctx_lsp.project.roots import find_root
from ctx_lsp.project.trust import PROJECT_FILE, revoke, trust


@click.command()
@click.argument("path", default=".", type=click.Path(exists=True, path_type=Path))
@click.option("--revoke", "revoking", is_flag=True, help="Take the trust back.")
def command(path: Path, revoking: bool) -> None:
    """Let the project's .ctx-lsp.toml change editor settings.

    The trust ends when the file changes or moves. Trusted or not, the file can never loosen
    privacy, or name a remote or a program.
    """
    root = find_root(path if path.is_dir() else path.parent)
    file = root / PROJECT_FILE
    if revoking:
        say(f"{file} is no longer trusted." if revoke(root) else f"{file} was not trusted.")
        return
    content = trust(root).decode("utf-8-sig", "replace")
    say(f"Trusted {file} for as long as it reads:\n")
    for line in blank(content).splitlines():
        say(f"    {line}")
    for problem in Configuration(root).problems:
        say(printable(problem), err=True)
