"""`config.toml`: a menu of commands, under a key that is free."""

import os
import shlex
import subprocess
import tomllib

import tomlkit

from ctx_lsp.core.errors import CtxError
from ctx_lsp.editors.dotfile import Dotfile
from ctx_lsp.editors.installer import server_command

# Helix binds none of these in normal mode.
_PREFIXES = [("space", "o"), ("space", "m"), ("space", "x"), ("space", "z"), ("+",), ("F9",)]
_AT = '"at": {"path": "%{buffer_name}", "line": %{cursor_line}, "column": %{cursor_column}}'
# Any `at` tells the server that a key sent the command, so it answers in the status line.
_NOWHERE = '"at": null'
# Helix does not escape a file's name, so the backslashes of Windows would break the JSON.
_CURSOR = _NOWHERE if os.name == "nt" else _AT
_HERE = "h"


def _run(command: str, fields: str = _CURSOR) -> str:
    return f":lsp-workspace-command {command} {{{fields}}}"


def _show(*arguments: str) -> str:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return ":sh " + join([*server_command()[:-1], *arguments]).replace("%", "%%")


def _bindings(prefix: tuple[str, ...]) -> dict[str, str]:
    report = "".join(f"<{key}>" if len(key) > 1 else key for key in (*prefix, _HERE))

    def prompt(command: str, field: str = "name") -> str:
        """Helix cannot ask on a server's behalf, so a macro types all but the answer."""
        return f"@{report}" + _run(command, f'{_NOWHERE}, "{field}": ""') + "<left><left>"

    return {
        "b": _run("ctx.back"),
        "f": _run("ctx.forward"),
        "e": _run("ctx.lastEdit"),
        "r": _run("ctx.restore", _NOWHERE),  # the cursor would replace the stored one
        _HERE: _run("ctx.current"),
        "m": prompt("ctx.mark.set"),
        "g": prompt("ctx.mark.goto"),
        "t": prompt("ctx.task.switch"),
        "p": _run("ctx.task.previous"),
        "u": _run("ctx.task.undo"),
        "d": prompt("ctx.mode.switch"),
        "n": prompt("ctx.note.add", "text"),
        "s": _show("status"),
        "w": _show("brief"),
        "M": _show("mark", "list"),
        "T": _show("task", "list"),
    }


def with_keys(file: Dotfile) -> tuple[str, str, str]:
    """The file's new text, the body of its block, and the keys that open the menu."""
    for prefix in _PREFIXES:
        path = ".".join(tomlkit.key(part).as_string() for part in prefix)
        bindings = (f"{key} = '''{command}'''" for key, command in _bindings(prefix).items())
        body = "\n".join([f"[keys.normal.{path}]", *bindings])
        if _is_free(file.own_text, prefix, body):
            return file.with_block(body), body, " ".join(prefix)
    tried = ", ".join(" ".join(prefix) for prefix in _PREFIXES)
    raise CtxError(f"{file.path} leaves no room for a menu under any of these keys: {tried}.")


def _is_free(own_text: str, prefix: tuple[str, ...], body: str) -> bool:
    try:
        tomllib.loads(f"{own_text}\n{body}")  # an inline table or a command cannot be added to
    except tomllib.TOMLDecodeError:
        return False
    menu = tomllib.loads(own_text)
    for key in ("keys", "normal", *prefix):
        menu = menu.get(key, {})
    return not menu
