"""What ctx-lsp asks of git. Every answer has a safe default, since git may be missing or slow."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import NamedTuple

from ctx_lsp.project import uris
from ctx_lsp.project.roots import Checkout

_BUSY_MARKERS = ("rebase-merge", "rebase-apply", "BISECT_LOG")
_SECONDS = 5


class Change(NamedTuple):
    path: str
    is_new: bool
    renamed_from: str | None = None


class Git:
    def __init__(self, checkout: Checkout, tell: Callable[[str], None]) -> None:
        self.checkout = checkout
        self._tell: Callable[[str], None] | None = tell

    def run(self, *arguments: str, feed: bytes = b"", ok: Collection[int] = (0,)) -> bytes | None:
        """Its output, or None if it failed."""
        if not self.checkout.git_dir:
            return None
        import subprocess

        # An editor started by `git commit` inherits variables that point at a temporary index.
        inherited = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        env = {name: value for name, value in os.environ.items() if name not in inherited}
        try:
            done = subprocess.run(
                ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments],
                cwd=self.checkout.root,
                env=env,
                input=feed,
                capture_output=True,
                timeout=_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return None
        except OSError as error:
            if self._tell:
                self._tell(f"Cannot run git ({error.strerror}), so its renames are not followed.")
            self._tell = None
            return None
        return done.stdout if done.returncode in ok else None

    def version_of(self, *names: str) -> tuple[int, ...]:
        """Changes when one of these files in the git directory does."""
        found: list[int] = []
        for name in names if self.checkout.git_dir else ():
            with suppress(OSError):
                info = os.stat(f"{self.checkout.git_dir}/{name}")
                found += info.st_ino, info.st_mtime_ns
        return tuple(found)

    def head_version(self) -> tuple[int, ...]:
        return self.version_of("HEAD", "reftable/tables.list", *_BUSY_MARKERS)

    def head_moved_at(self) -> float:
        """In seconds since the epoch."""
        return (self.version_of("HEAD") or (0, 0))[1] / 1e9

    def branch(self) -> str | None:
        """None outside git, on a detached HEAD, and during a rebase or bisect."""
        if not self.checkout.git_dir or self.version_of(*_BUSY_MARKERS):
            return None
        try:
            head = (self.checkout.git_dir / "HEAD").read_bytes().strip().removeprefix(b"ref: ")
        except OSError:
            return None
        if head == b"refs/heads/.invalid":  # refs are in a reftable
            head = (self.run("symbolic-ref", "-q", "HEAD") or b"").strip()
        _, on_branch, name = head.partition(b"refs/heads/")
        return name.decode(errors="replace") if on_branch else None

    def commit(self) -> str | None:
        return (self.run("rev-parse", "-q", "--verify", "HEAD") or b"").decode().strip() or None

    def branch_tag(self, branch: str) -> str | None:
        """Git deletes a branch's configuration with it, and moves it on a rename. So a tag there
        tells a branch from a later one of the same name. "" is no tag; None is no answer."""
        found = self.run("config", "--local", "--get", f"branch.{branch}.ctx-lsp", ok=(0, 1))
        return None if found is None else found.decode(errors="replace").strip()

    def tag_branch(self, branch: str, tag: str) -> bool:
        return self.run("config", "--local", f"branch.{branch}.ctx-lsp", tag) is not None

    def ignored(self, paths: Collection[str]) -> set[str]:
        if not paths:
            return set()
        # Without the index, so that a path in a submodule is no error; "./" disarms a leading ":".
        feed = b"\0".join(b"./" + os.fsencode(uris.to_native(path)) for path in paths)
        listed = self.run("check-ignore", "--no-index", "--stdin", "-z", feed=feed, ok=(0, 1))
        if listed is None:
            return set(filter(self._matches_gitignore, paths))
        if not (matched := set(_paths(listed))):
            return matched
        names = map(uris.to_native, matched)
        tracked = self.run("--literal-pathspecs", "ls-files", "-z", "--", *names)
        return matched - set(_paths(tracked))

    def changes_since(self, commit: str) -> list[Change]:
        """Files that differ from `commit` now, untracked ones included."""
        untracked = self.run("ls-files", "--others", "--exclude-standard", "-z")
        return self._diff("diff-index", commit) + [Change(path, True) for path in _paths(untracked)]

    def next_name(self, path: str) -> str | None:
        """What the commit that last removed `path` renamed it to."""
        options = "-1", "--format=%H", "--no-renames", "--diff-filter=D"
        found = self.run("--literal-pathspecs", "log", *options, "--", uris.to_native(path))
        commit = (found or b"").decode().strip()
        changes = self._diff("diff-tree", "-r", f"{commit}^", commit) if commit else []
        return next((change.path for change in changes if change.renamed_from == path), None)

    def has_written(self, path: str) -> bool:
        """Whether the file is as git left it, or git is at work."""
        is_busy = bool(self.version_of("index.lock"))
        return is_busy or self.run("ls-files", "--modified", "--others", "--", path) == b""

    def show(self, commit: str, path: str) -> str | None:
        name = uris.to_native(path).replace(os.sep, "/")
        found = self.run("cat-file", "blob", f"{commit}:{name}")
        return None if found is None else found.decode("utf-8-sig", "replace")

    def _diff(self, command: str, *sides: str) -> list[Change]:
        fields = iter(_paths(self.run(command, "-M", "--name-status", "-z", *sides, "--")))
        changes = []
        for status in fields:
            path = next(fields)
            if status.startswith("R"):
                changes.append(Change(next(fields), True, renamed_from=path))
            elif status != "D":
                changes.append(Change(path, status == "A"))
        return changes

    def _matches_gitignore(self, path: str) -> bool:
        """For when git cannot say: it is missing, or the repository lies below the root."""
        parts = path.split("/")
        lists = [
            (self.checkout.root.joinpath(*parts[:n], ".gitignore"), n) for n in range(len(parts))
        ]
        if self.checkout.common_dir:
            lists.append((self.checkout.common_dir / "info" / "exclude", 0))
        for file, depth in lists:
            with suppress(OSError, ValueError):
                patterns = file.read_text("utf-8-sig", "replace").splitlines()
                from pathspec import GitIgnoreSpec

                if GitIgnoreSpec.from_lines(patterns).match_file("/".join(parts[depth:])):
                    return True
        return False


def _paths(listed: bytes | None) -> list[str]:
    return [uris.from_native(os.fsdecode(name)) for name in (listed or b"").split(b"\0") if name]
