"""A repository's branches: which is the default one, and which are finished."""

import os
from collections.abc import Collection
from typing import NamedTuple

from ctx_lsp.project.git import Git
from ctx_lsp.project.git.reflog import Branch

DEFAULT_NAMES = "main", "master", "trunk"


class LocalBranch(NamedTuple):
    past: Branch
    is_merged: bool  # it has commits of its own, and the default branch has them all
    is_gone: bool  # from the remote, as after a squash merge


def lines(listed: bytes | None) -> list[str]:
    return (listed or b"").decode(errors="replace").split("\n")[:-1]


def default_refs(git: Git) -> list[str]:
    """The default branch, here and on each remote. A remote's own word counts before a name."""
    patterns = [f"refs/{at}/{name}" for at in ("remotes/*", "heads") for name in DEFAULT_NAMES]
    listed = git.run("for-each-ref", "--format=%(symref)", "refs/remotes/*/HEAD")
    if names := {ref.split("/", 3)[-1] for ref in lines(listed) if ref}:
        patterns = [f"refs/{at}/{name}" for at in ("remotes/*", "heads") for name in names]
    return os.fsdecode(git.run("for-each-ref", "--format=%(refname)", *patterns) or b"").split()


def is_default(branch: str | None, defaults: Collection[str]) -> bool:
    return f"refs/heads/{branch}" in defaults


def merge_base(git: Git, refs: Collection[str], tip: str = "HEAD") -> str | None:
    """The latest commit that `tip` shares with any of them."""
    found = git.run("merge-base", "--end-of-options", tip, *refs) if refs else None
    return (found or b"").decode().strip() or None


def local_branches(git: Git) -> list[LocalBranch] | None:
    """None if git cannot say."""
    shape = "--format=%(refname:lstrip=2) %(upstream)"
    if (listed := git.run("for-each-ref", shape, "refs/heads")) is None:
        return None
    defaults, merged = default_refs(git), set[str]()
    for ref in defaults:
        merged.update(lines(git.run("for-each-ref", shape, f"--merged={ref}", "refs/heads")))
    present = set(lines(git.run("for-each-ref", "--format=%(refname)")))
    found = []
    for line in lines(listed):
        name, upstream = line.split(" ")
        past, is_topic = git.past_of(name), not is_default(name, defaults)
        # A new branch is in the default one too, before any work was done on it.
        has_work = past.has_commits or past.upstream == name
        is_gone = has_work and upstream != "" and upstream not in present
        found.append(
            LocalBranch(past, is_topic and has_work and line in merged, is_topic and is_gone)
        )
    return found
