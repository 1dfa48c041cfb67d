"""Which files git ignores. Where git cannot say, a file counts as ignored."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from ctx_lsp.project import uris

Run = Callable[..., bytes | None]  # as `Git.run`

_EDITORS_OWN = re.compile(r"\.#.+|#.+#|.+~|\..+\.sw[m-p]")


def ignored(root: Path, paths: Collection[str], run: Run) -> set[str]:
    """Every repository from `root` down to a file has its say: a submodule has rules of its own."""
    by_repository: dict[Path, dict[str, str]] = defaultdict(dict)
    found = set()
    for path in paths:
        parts = path.split("/")
        for depth in range(len(parts)):
            folder, rest = root / uris.to_native("/".join(parts[:depth])), "/".join(parts[depth:])
            if os.path.lexists(folder / ".git"):
                by_repository[folder][rest] = path
            elif not by_repository.get(root) and _lists(folder / ".gitignore", rest):
                found.add(path)  # a folder that is no repository yet
    for folder, names in by_repository.items():
        found.update(names[name] for name in _ignored_in(folder, names, run) & names.keys())
    return found


def is_editors_own(path: str) -> bool:
    """A lock, swap file or backup of Emacs or Vim. Few projects ignore them, and none is work."""
    return bool(_EDITORS_OWN.fullmatch(path.rpartition("/")[2]))


def _ignored_in(folder: Path, paths: Collection[str], run: Run) -> set[str]:
    # Without the index, so that a path in a submodule is no error; "./" disarms a leading ":".
    feed = b"\0".join(b"./" + os.fsencode(uris.to_native(path)) for path in paths)
    listed = run("check-ignore", "--no-index", "--stdin", "-z", feed=feed, ok=(0, 1), folder=folder)
    if listed is None:
        return set(paths)
    if not (matched := set(split_paths(listed))):
        return matched
    names = map(uris.to_native, matched)
    tracked = run("--literal-pathspecs", "ls-files", "-z", "--", *names, folder=folder)
    return matched - set(split_paths(tracked))


def _lists(gitignore: Path, path: str) -> bool:
    with suppress(OSError, ValueError):
        patterns = gitignore.read_text("utf-8-sig", "replace").splitlines()
        from pathspec import GitIgnoreSpec

        return GitIgnoreSpec.from_lines(patterns).match_file(path)
    return False


def split_paths(listed: bytes | None) -> list[str]:
    """From the output of a git command that was given `-z`."""
    return [uris.from_native(os.fsdecode(name)) for name in (listed or b"").split(b"\0") if name]
