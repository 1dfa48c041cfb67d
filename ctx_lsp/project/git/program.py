"""Runs git, always in the same way: it only reads, takes no lock, asks nothing and never reaches
the network, whatever the user's settings say."""

import os
from collections.abc import Collection
from pathlib import Path

_SECONDS = 20
_SETTINGS = (
    "protocol.allow=never",
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "gc.auto=0",
    "maintenance.auto=false",
    "submodule.recurse=false",
    "color.ui=false",
    "log.showSignature=false",
    "log.follow=false",
    "diff.renameLimit=1000",
)
_ENVIRONMENT = {
    "GIT_NO_LAZY_FETCH": "1",  # a partial clone would fetch what it lacks
    "GIT_ALLOW_PROTOCOL": "none",  # for older gits; it outranks every `protocol.NAME.allow`
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}
# An editor started by `git commit` inherits some of these, and the rest change what paths mean.
_NOT_INHERITED = {
    f"GIT_{name}"
    for names in (
        "DIR WORK_TREE COMMON_DIR INDEX_FILE PREFIX NAMESPACE OBJECT_DIRECTORY EXTERNAL_DIFF",
        "DIFF_OPTS LITERAL_PATHSPECS GLOB_PATHSPECS NOGLOB_PATHSPECS ICASE_PATHSPECS",
    )
    for name in names.split()
}


def run(
    folder: Path,
    *arguments: str,
    feed: bytes = b"",
    ok: Collection[int] = (0,),
    root: Path | None = None,
) -> bytes | None:
    """Its output, or None if it failed. `root` is the project's, if `folder` lies below it. Raises
    OSError if git cannot be started."""
    import subprocess

    env = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    try:
        done = subprocess.run(
            [_program(root or folder), "--no-pager", *settings, *arguments],
            cwd=folder,
            env=env | _ENVIRONMENT,
            input=feed,
            capture_output=True,
            timeout=_SECONDS,
            check=False,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # no console flashes up
        )
    except subprocess.TimeoutExpired:
        return None
    return done.stdout if done.returncode in ok else None


def _program(root: Path) -> Path:
    """Never one in the project, which may be a stranger's. Windows would look there first."""
    name = "git.exe" if os.name == "nt" else "git"
    for folder in filter(os.path.isabs, os.get_exec_path()):
        path = Path(folder, name)
        if os.access(path, os.X_OK) and path.is_file() and not path.resolve().is_relative_to(root):
            return path
    raise FileNotFoundError(2, "it is not on the PATH")
