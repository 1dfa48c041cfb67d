"""The top-level command. A subcommand is imported only when it runs."""

import importlib
import pkgutil
from typing import Any

import click

from ctx_lsp import __version__
from ctx_lsp.cli import commands
from ctx_lsp.cli.output import printable
from ctx_lsp.core.errors import CtxError


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        # A trailing underscore lets a module be named after a keyword.
        return sorted(module.name.rstrip("_") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in pkgutil.iter_modules(commands.__path__):
            if module.name.rstrip("_") == cmd_name:
                found: click.Command = importlib.import_module(
                    f"{commands.__name__}.{module.name}"
                ).command
                return found
        return None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.exceptions.NoArgsIsHelpError:
            raise
        except click.UsageError as error:  # it may quote a stranger's file name
            message = printable(error.format_message(), keep_lines=True)
            raise click.UsageError(message, error.ctx) from error
        except CtxError as error:
            raise click.ClickException(printable(str(error), keep_lines=True)) from error


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="ctx-lsp %(version)s")
def cli() -> None:
    """Remember where you were and what you were doing, in every editor."""
