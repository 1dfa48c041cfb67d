"""One project's sync, as the user's configuration has it."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from ctx_lsp.core.errors import CtxError, InvalidArgument
from ctx_lsp.core.records import Erasures, stable_id
from ctx_lsp.project.home import user_config_path
from ctx_lsp.service import dispatch
from ctx_lsp.service.project import Project
from ctx_lsp.sync import naming
from ctx_lsp.sync.remotes import REDIS_SCHEMES, open_remote
from ctx_lsp.sync.replication.replica import Replica
from ctx_lsp.sync.replication.tier import Exchange, Tier
from ctx_lsp.sync.sharing.shares import Shares

_LOCK_SECONDS = 120


def remote_url(project: Project, given: str | None) -> str:
    naming.require_sound_settings(project)
    if url := given or project.settings.sync.remote:
        return url
    raise InvalidArgument(
        f"Give --remote URL, or set `remote` under [sync] in {user_config_path()}."
    )


class Syncer:
    def __init__(self, project: Project, url: str | None = None, key: str | None = None) -> None:
        """A `url` stands in for both of the configured remotes."""
        settings, self._project = project.settings.sync, project
        self._url = remote_url(project, url)
        self._folder = naming.folder_for(project, key)
        self._shares_obey: set[str] = set()
        dispatch.apply_configuration(project)
        self.replica = Replica(project)
        self.tiers = [self._tier(self._url, is_hot=False)]
        if settings.hot and not url:
            if not settings.hot.startswith(REDIS_SCHEMES):
                raise InvalidArgument("sync.hot must be a redis:// or rediss:// URL.")
            self.tiers.append(self._tier(settings.hot, is_hot=True))

    def exchange(self, tier: Tier) -> Exchange:
        with self._alone():
            if tier.is_hot and self.replica.exchanged() is None:
                return Exchange()  # it holds too little to begin with
            if private := self.replica.private_erasures():
                self._withdraw_forgotten_shares()  # a task can be shared without being synced
                self.replica.let_go(private)
            result = tier.exchange()
        if not tier.is_hot:
            self._withdraw_forgotten_shares()
        if count := self.replica.malformed:
            self.replica.malformed = 0
            self._project.host.warn(
                f"Malformed records on {tier.remote.label} were ignored: {count}."
            )
        return result

    def save_ledgers(self) -> None:
        with self._alone():
            for tier in self.tiers:
                tier.save_ledger()

    def _tier(self, url: str, is_hot: bool) -> Tier:
        settings = self._project.settings.sync
        folder = f"{self._folder}/sync-{stable_id('person', settings.name or '')}"
        remote = open_remote(url, folder, settings.endpoint, self._project.host.warn)
        return Tier(self.replica, remote, stable_id(remote.label, folder), is_hot)

    def _withdraw_forgotten_shares(self) -> None:
        settings, erasures = self._project.settings.sync, Erasures(self.replica.records.values())
        ids = {erasure.id for erasure in erasures.all}
        if ids != self._shares_obey and settings.name and settings.identity:
            for share in Shares(self._project, self._url, self._folder).withdraw_erased(erasures):
                self._project.host.warn(
                    f"A shared {share.kind} held what you have since removed or forgotten, and "
                    "was withdrawn."
                )
        self._shares_obey = ids

    @contextmanager
    def _alone(self) -> Iterator[None]:
        try:
            with FileLock(self.replica.sidecar("lock"), timeout=_LOCK_SECONDS, mode=0o600):
                yield
        except Timeout:
            raise CtxError("Another sync of this project has not finished.") from None
        except OSError as error:
            raise CtxError(f"Cannot use {error.filename}: {error.strerror}.") from None


def damage_report(tier: Tier, result: Exchange) -> str:
    return (
        f"Skipped what is damaged on {tier.remote.label}: {', '.join(sorted(result.damaged)[:3])}. "
        "The rest is in sync. A sync on the machine that wrote it repairs it; if that machine is "
        "gone, delete it."
    )
