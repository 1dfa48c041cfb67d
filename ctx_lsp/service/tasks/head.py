"""The branch that a session last saw checked out."""

from concurrent.futures import Future

from ctx_lsp.project.git import Git
from ctx_lsp.project.git.refs import LocalBranch, local_branches
from ctx_lsp.service.host import Host


class Head:
    def __init__(self, git: Git, host: Host) -> None:
        self._git, self._host = git, host
        self._version = git.head_version()
        self._asked: Future[str | None] | None = None
        self._listing: Future[list[LocalBranch] | None] | None = None
        self._listed: list[LocalBranch] | None = None
        self.branch = git.branch()  # the last one: a detached HEAD or a rebase changes nothing
        self.state = str(git.head_moved_at())  # changes with each checkout

    @property
    def branches(self) -> list[LocalBranch] | None:
        """As of the last `list_branches` that has ended."""
        self._collect()
        return self._listed

    def list_branches(self) -> Future[list[LocalBranch] | None]:
        """A slow git is not asked again while it is still at work."""
        self._collect()
        if not self._listing:
            self._listing = self._host.background.start("refs", lambda: local_branches(self._git))
        return self._listing

    def has_moved(self) -> bool:
        """Whether a checkout has put HEAD on a branch, perhaps the same, since the last look."""
        git, background = self._git, self._host.background
        if not self._asked:
            version, moved_at = git.head_version(), git.head_moved_at()
            if version == self._version or self._host.clock.is_after(moved_at):
                return False
            self._version, self.state = version, str(moved_at)
            if not git.has_reftable():
                return self._move_to(git.branch())
            self._asked = background.start("head", git.branch)
        if not background.is_done_in_grace(self._asked):
            return False
        asked, self._asked = self._asked, None
        return self._move_to(asked.result())

    def _collect(self) -> None:
        if self._listing and self._listing.done():
            listing, self._listing = self._listing, None
            self._listed = listing.result()

    def _move_to(self, branch: str | None) -> bool:
        self.branch = branch or self.branch
        return branch is not None
