import json
from pathlib import Path

import click

from ctx_lsp.cli.output import json_option, print_json, printable, say
from ctx_lsp.core.errors import InvalidArgument
from ctx_lsp.project.config import Configuration
from ctx_lsp.project.config.schema import schema
from ctx_lsp.project.home import user_config_path
from ctx_lsp.project.roots import find_root


@click.command()
@click.argument("key", required=False)
@json_option
@click.option("--schema", "as_schema", is_flag=True, help="Print the JSON Schema of the files.")
@click.option("--path", "as_path", is_flag=True, help="Print where your own config.toml belongs.")
def command(key: str | None, as_json: bool, as_schema: bool, as_path: bool) -> None:
    """Show each setting in force here, and where it came from.

    KEY narrows the list, as in `privacy` or `modes.debug`. Settings that an editor sends are not
    shown. The exit status is 1 if a file has a problem.
    """
    if as_schema:
        print_json(schema())
        return
    if as_path:
        say(str(user_config_path()))
        return
    configuration = Configuration(find_root(Path.cwd()))
    rows = [row for row in configuration.sources() if not key or f"{row[0]}.".startswith(f"{key}.")]
    if as_json:
        print_json(
            {
                "settings": [
                    {"key": name, "value": value, "source": source} for name, value, source in rows
                ],
                "problems": configuration.problems,
                "trusted": configuration.trusted,
                "paused": configuration.paused,
            }
        )
    else:
        for name, value, source in rows:
            setting = f"{name} = {_written(value)}"
            say(printable(f"{setting:<48} # {source}"))
        for problem in configuration.problems:
            say(printable(problem), err=True)
    if not rows:
        raise InvalidArgument(f"there is no setting {key}; `ctx-lsp config` lists them")
    if configuration.problems:
        raise SystemExit(1)


def _written(value: object) -> str:
    return "unset" if value is None else json.dumps(value, ensure_ascii=False)
