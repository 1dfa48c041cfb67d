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
# Helix does not escape a file's name, so the backslashes of Windows would break the JSON.
_CURSOR = (
    []
    if os.name == "nt"
    else ['"at": {"path": "%{buffer_name}", "line": %{cursor_line}, "column": %{cursor_column}}']
)


def _run(command: str, *fields: str) -> str:
    return f":lsp-workspace-command {command} {{{', '.join([*_CURSOR, *fields])}}}"


def _prompt(command: str, field: str) -> str:
    """Helix cannot ask on a server's behalf, so a macro types all but the answer."""
    return "@" + _run(command, f'"{field}": ""') + "<left><left>"


def _show(*arguments: str) -> str:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return ":sh " + join([*server_command()[:-1], *arguments]).replace("%", "%%")


def _bindings() -> dict[str, str]:
    return {
        "b": _run("ctx.back"),
        "f": _run("ctx.forward"),
        "e": _run("ctx.lastEdit"),
        "r": _run("ctx.restore"),
        "h": _run("ctx.current"),
        "m": _prompt("ctx.mark.set", "name"),
        "g": _prompt("ctx.mark.goto", "name"),
        "t": _prompt("ctx.task.switch", "name"),
        "p": _run("ctx.task.previous"),
        "u": _run("ctx.task.undo"),
        "d": _prompt("ctx.mode.switch", "name"),
        "n": _prompt("ctx.note.add", "text"),
        "s": _show("status"),
        "w": _show("brief"),
        "M": _show("mark", "list"),
        "T": _show("task", "list"),
    }


def with_keys(file: Dotfile) -> tuple[str, str, str]:
    """The file's new text, the body of its block, and the keys that open the menu."""
    for prefix in _PREFIXES:
        path = ".".join(tomlkit.key(part).as_string() for part in prefix)
        bindings = (f"{key} = '''{command}'''" for key, command in _bindings().items())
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
