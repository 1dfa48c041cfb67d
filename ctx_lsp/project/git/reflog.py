"""A branch's past, from git's own files: whether it was renamed, or deleted and made again."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctx_lsp.core.records import stable_id

_CREATION = re.compile(r"0+ [0-9a-f]+ .* (\d+) [-+]\d{4}\t?(.*)")
_SOURCE = re.compile(
    r"branch: Created from (?:refs/)?(?:remotes/)?(.+)|fetch .*?(\S+):\S+: storing"
)
_RENAME = re.compile(r"\tBranch: renamed refs/heads/(\S+) to refs/heads/(\S+)$")
_TRUNKS = ("main", "master", "trunk", "develop", "HEAD")


class Branch(NamedTuple):
    name: str
    birth: str = ""  # the same through renames; "" if the log is off, or has expired
    made_at: float = 0  # in ms since the epoch
    upstream: str = ""  # the remote's branch that it was made from, unless that is a trunk
    former_names: tuple[str, ...] = ()  # the latest first
    tag: str = ""  # what format 1 wrote into git's configuration


def read_branch(common_dir: Path, name: str) -> Branch:
    log, config = common_dir / "logs/refs/heads" / name, _text(common_dir / "config")
    entries, names = _text(log).splitlines(), [name]
    for entry in reversed(entries):
        if (rename := _RENAME.search(entry)) and rename[2] == names[-1]:
            names.append(rename[1])
    tag = re.search(rf'(?m)^\[branch "{re.escape(name)}"\][^[]*^\s*ctx-lsp = (\w+)', config)
    branch = Branch(name, former_names=tuple(names[1:]), tag=tag[1] if tag else "")
    if not (creation := entries and _CREATION.fullmatch(entries[0])):
        return branch
    made_at = float(creation[1])
    with suppress(OSError):  # the log counts whole seconds, and a script needs less to start over
        if len(entries) == 1 and 0 <= (written := os.stat(log).st_mtime) - made_at < 1.1:
            made_at = written
    birth, upstream = stable_id(names[-1], entries[0]), _upstream(name, creation[2], config)
    return branch._replace(birth=birth, made_at=made_at * 1000, upstream=upstream)


def _upstream(name: str, message: str, config: str) -> str:
    if message.startswith(("clone:", "commit (initial)")):
        return name  # a repository's first branch is nobody's namesake
    if not (source := _SOURCE.match(message)):
        return ""
    remote, _, branch = (source[1] or "").partition("/")
    upstream = source[2] or (branch if f'[remote "{remote}"]' in config else "")
    return upstream if upstream == name or upstream not in _TRUNKS else ""


def _text(path: Path) -> str:
    with suppress(OSError, ValueError):
        return path.read_text("utf-8", "replace")
    return ""
