"""The languages that the installed Helix knows.

A user's list of servers replaces Helix's, so setup has to repeat each one. `hx --health` prints
them without their feature filters; only the `languages.toml` built into the program has those.
"""

import re
import shutil
import tomllib
from pathlib import Path
from typing import Any

from ctx_lsp.core.errors import CtxError
from ctx_lsp.editors.installer import output_of

_OLDEST = (25, 7)  # the first whose key bindings can name the cursor
_FIRST_LINE = b"# Language support configuration."

Language = dict[str, Any]


def find_helix() -> str | None:
    return shutil.which("hx") or shutil.which("helix")


def built_in_languages() -> list[Language]:
    program = find_helix()
    if not program:
        raise CtxError("Helix is not on the PATH, as `hx` or `helix`.")
    version = re.search(r"(\d+)\.(\d+)", output_of(program, "--version"))
    if version and (int(version[1]), int(version[2])) < _OLDEST:
        raise CtxError(f"This is Helix {version[0]}; setup needs 25.07 or later.")
    for binary in _binaries(program):
        content = binary.read_bytes()
        if (start := content.find(_FIRST_LINE)) >= 0:
            languages: list[Language] = _leading_toml(content[start:])["language"]
            return languages
    raise CtxError(
        f"Cannot read the built-in languages of {program}. "
        "docs/editors.md shows how to add ctx-lsp to a language by hand."
    )


def _binaries(program: str) -> list[Path]:
    """Packagers often wrap the program. The real one names its own folder last in `--health`."""
    listed = re.search(r"^Runtime directories: (.*)$", output_of(program, "--health"), re.M)
    beside = Path(listed[1].split(";")[-1]).parent.glob("*") if listed else ()
    real = [file for file in beside if re.match(r"\.?(hx|helix)\b", file.name) and file.is_file()]
    return [Path(program), *real]


def _leading_toml(content: bytes) -> dict[str, Any]:
    """Nothing marks the end of the text but the first line that is not TOML."""
    lines = content[: 1 << 20].decode(errors="replace").split("\n")
    while True:
        try:
            return tomllib.loads("\n".join(lines) + "\n")
        except tomllib.TOMLDecodeError as error:
            bad_line = re.search(r"at line (\d+)", str(error))
            del lines[int(bad_line[1]) - 1 if bad_line else -1 :]
