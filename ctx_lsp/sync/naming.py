"""Where on a remote a project lies, so that its clones find each other."""

from pathlib import Path

from ctx_lsp.core.errors import CtxError
from ctx_lsp.core.records import stable_id
from ctx_lsp.project.home import user_config_path
from ctx_lsp.project.spelling import real_path
from ctx_lsp.service.project import Project


class NoSyncKey(CtxError):
    pass


def folder_for(project: Project, key: str | None) -> str:
    """A hash, so that a listing of the remote names no project."""
    return stable_id("project", key or _configured_key(project) or _root_commit(project))


def require_sound_settings(project: Project) -> None:
    """A mistake takes a whole table out of force, and with it perhaps `encrypt`."""
    own = f"{user_config_path()}: "
    for problem in project.config.problems:
        if project.config.paused or problem.startswith((f"{own}sync", f"{own}encrypt")):
            raise CtxError(f"Nothing is synced until this is put right. {problem}")


def _configured_key(project: Project) -> str | None:
    checkout = project.git.checkout
    main_worktree = checkout.common_dir.parent if checkout.common_dir else checkout.root
    keys = (project.settings.sync.keys or {}).items()
    by_folder = {real_path(Path(folder).expanduser()): key for folder, key in keys}
    return by_folder.get(checkout.root) or by_folder.get(main_worktree)


def _root_commit(project: Project) -> str:
    git = project.git
    if git.checkout.common_dir and (git.checkout.common_dir / "shallow").exists():
        cause = "is a shallow clone"
    else:
        # The default branch first, since the one checked out may have a root of its own.
        for tip in ("refs/remotes/origin/HEAD", "HEAD"):
            if root := git.run("rev-list", "--first-parent", "--max-parents=0", tip, "--"):
                return root.decode().strip()
        cause = "has no root commit to be found" if git.checkout.git_dir else "is not in git"
    raise NoSyncKey(
        f"{git.checkout.root} {cause}, so it needs a sync key. Give --key, or name one for this "
        f"folder under [sync.keys] in {user_config_path()}."
    )
