"""Which project a folder belongs to."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctx_lsp.core.records import stable_id

_ID = re.compile("[0-9a-f]{32}")


class Checkout(NamedTuple):
    root: Path  # with links resolved
    git_dir: Path | None = None
    common_dir: Path | None = None  # shared by a repository's worktrees

    @property
    def key(self) -> str:
        """Tells worktrees apart, and outlives a rename."""
        is_worktree = self.git_dir and self.git_dir != self.common_dir
        return stable_id(self.git_dir.name) if self.git_dir and is_worktree else ""


def find_root(folder: Path) -> Path:
    return find_checkout(folder).root


def find_checkout(folder: Path) -> Checkout:
    """Reads git's files rather than running it: git may be missing, and start-up is short."""
    folder = Path(os.path.realpath(folder))
    for root in (folder, *folder.parents):
        with suppress(OSError):
            git_dir = root / ".git"
            if git_dir.is_file():
                git_dir = _follow(root, git_dir, "gitdir: ")
            if (git_dir / "HEAD").is_file():
                shared = git_dir / "commondir"
                return Checkout(
                    root, git_dir, _follow(git_dir, shared) if shared.exists() else git_dir
                )
    return Checkout(folder)


def known_folder_around(folder: Path, home: Path) -> Path:
    """Outside git, the nearest folder that is a project already, if there is one."""
    checkout = find_checkout(folder)
    around = () if checkout.git_dir else (checkout.root, *checkout.root.parents)
    return next((each for each in around if _read_id(_id_in_home(each, home))), folder)


def project_id(checkout: Checkout, home: Path) -> str:
    """A random id, kept in git's common directory, or under `home` where there is none that can
    be written. A known folder takes its id along into a new repository."""
    in_home = _id_in_home(checkout.root, home)
    places = [checkout.common_dir / "ctx-lsp-id", in_home] if checkout.common_dir else [in_home]
    if known := _read_id(places[0]):
        return known
    from filelock import FileLock

    with suppress(OSError):
        in_home.parent.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(home / "folders.lock", timeout=10, mode=0o600):
            return _keep_id(next(filter(None, map(_read_id, places)), os.urandom(16).hex()), places)
    # Nothing can be written. The next process must still come to the same id.
    return _read_id(in_home) or in_home.name


def _id_in_home(root: Path, home: Path) -> Path:
    return home / "folders" / stable_id(str(root))


def _keep_id(id: str, places: list[Path]) -> str:
    first, *rest = places
    try:
        draft = first.with_suffix(".draft")
        draft.write_text(id, encoding="ascii")
        os.replace(draft, first)
    except OSError:
        if not rest:
            raise
        return _keep_id(id, rest)
    for place in rest:
        place.unlink(missing_ok=True)
    return id


def _read_id(path: Path) -> str | None:
    with suppress(OSError):
        text = path.read_text(encoding="ascii", errors="replace").strip()
        return text if _ID.fullmatch(text) else None
    return None


def _follow(base: Path, pointer: Path, prefix: str = "") -> Path:
    target = os.fsdecode(pointer.read_bytes()).strip().removeprefix(prefix)
    return Path(os.path.realpath(base / target))
