"""`config.toml`: a menu of commands, under a key that is free."""

import os
import shlex
import subprocess
import tomllib
from collections.abc import Iterable
from typing import NamedTuple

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
# A no-break space: it shows as a blank in the menu, and nobody binds it.
_LABELS = "\u00a0"
_OFF_SCREEN = " " * 250


class _Row(NamedTuple):
    label: str  # no label may begin with another
    commands: list[str]
    typed: str = ""  # into the prompt that the commands open


def _run(command: str, *fields: str, at: str = _CURSOR) -> str:
    return f":lsp-workspace-command {command} {{{', '.join([at, *fields])}}}"


def _do(label: str, command: str, *fields: str, at: str = _CURSOR) -> _Row:
    return _Row(label, [_run(command, *fields, at=at)])


def _ask(label: str, command: str, field: str = "name") -> _Row:
    """Helix cannot ask on a server's behalf, so the macro types all but the answer."""
    line = _run(command, f'"{field}": ""', at=_NOWHERE).removeprefix(":")
    typed = f"{_OFF_SCREEN}<C-u>{line}<left><left>"
    return _Row(f"{label}…", [_run("ctx.current"), "command_mode"], typed)


def _shell(*arguments: str) -> str:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return "sh " + join([*server_command()[:-1], *arguments]).replace("%", "%%")


def _show(label: str, *arguments: str) -> _Row:
    return _Row(label, [f":{_shell(*arguments)}"])


def _search() -> _Row:
    line = _shell("search", "--format", "vimgrep").translate({ord("<"): "<lt>", ord(">"): "<gt>"})
    return _Row("Search…", ["command_mode"], f"{_OFF_SCREEN}<C-u>{line} ")


def _rows() -> dict[str, _Row]:
    slots = {n: _do(f"Go to slot {n}", "ctx.mark.goto", f'"name": "{n}"') for n in "1234"}
    return {
        "b": _do("Back", "ctx.back"),
        "f": _do("Forward", "ctx.forward"),
        "e": _do("Last edit", "ctx.lastEdit"),
        "h": _do("Remember this spot", "ctx.current"),
        # The cursor would replace the stored one.
        "r": _do("Restore the files", "ctx.restore", at=_NOWHERE),
        "a": _do("Add this file to the slots", "ctx.slot.add"),
        **slots,
        "l": _do("Mark this line", "ctx.mark.set"),
        "m": _ask("Mark with a name", "ctx.mark.set"),
        "g": _ask("Go to a mark", "ctx.mark.goto"),
        "]": _do("Next mark", "ctx.mark.next"),
        "[": _do("Previous mark", "ctx.mark.previous"),
        "M": _show("List the marks", "mark", "list"),
        "/": _search(),
        "t": _ask("Switch task", "ctx.task.switch"),
        "p": _do("Previous task", "ctx.task.previous"),
        "u": _do("Undo the switch", "ctx.task.undo"),
        "T": _show("List the tasks", "task", "list"),
        "d": _ask("Switch mode", "ctx.mode.switch"),
        "n": _ask("Add a note", "ctx.note.add", "text"),
        "s": _show("Status", "status"),
        "w": _show("Where was I?", "brief"),
    }


def _dotted(keys: Iterable[str]) -> str:
    return ".".join(tomlkit.key("space" if key == " " else key).as_string() for key in keys)


def _body(prefix: tuple[str, ...]) -> str:
    """Helix has no labels for keys: its menu shows a command's JSON, but a macro's own text. So
    each row is a macro that reads as a label, and that label, typed, is bound to the command."""
    menu = [f"[keys.normal.{_dotted(prefix)}]"]
    labels = ["# What the macros above run.", f'[keys.normal."\\u{ord(_LABELS):04x}"]']
    for key, (label, commands, typed) in _rows().items():
        menu.append(f"{_dotted(key)} = '''@{_LABELS}{label}{typed}'''")
        listed = ", ".join(f"'''{command}'''" for command in commands)
        labels.append(f"{_dotted(label)} = [{listed}]")
    return "\n".join([*menu, "", *labels])


def with_keys(file: Dotfile) -> tuple[str, str, str]:
    """The file's new text, the body of its block, and the keys that open the menu."""
    for prefix in _PREFIXES:
        body = _body(prefix)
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
