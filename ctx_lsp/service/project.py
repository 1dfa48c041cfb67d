"""One session's view of one project."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ctx_lsp.core.exclusions import Exclusions
from ctx_lsp.core.places.document import Document
from ctx_lsp.core.places.landing import Landing
from ctx_lsp.core.places.text import Text
from ctx_lsp.core.records import Anchor, File, Stop, Task, natural_id
from ctx_lsp.core.settings import Recorded, Settings
from ctx_lsp.core.switching import ModeDetector, TaskDetector
from ctx_lsp.project import uris
from ctx_lsp.project.config import Configuration
from ctx_lsp.project.git import Git
from ctx_lsp.project.roots import Checkout, project_id
from ctx_lsp.service.places.texts import Texts
from ctx_lsp.store.store import PATIENCE

if TYPE_CHECKING:
    from ctx_lsp.service.session import Session


@dataclass(eq=False)
class ProjectFile:
    """What a URI means."""

    project: "Project"
    path: str
    alias: str  # differs from `path` when the URI goes through a link
    real: str | None = None  # where a link that leaves the project leads
    _verdict: tuple[Exclusions, bool] | None = None

    def is_same_file(self, other: "ProjectFile") -> bool:
        return self.project is other.project and self.path == other.path

    @property
    def is_excluded(self) -> bool:
        rules = self.project.config.exclusions
        if not self._verdict or self._verdict[0] is not rules:
            names = {self.path, self.alias, self.real or self.path}
            self._verdict = rules, any(map(rules.matches, names))
        return self._verdict[1]


@dataclass
class Buffer:
    uri: str
    target: ProjectFile
    document: Document
    language: str
    modified_on_disk: int | None  # in ns, when the buffer last equalled the file
    opened_at: int  # by the store's clock
    typed_at: int | None = None  # a row


class Project:
    def __init__(self, session: "Session", checkout: Checkout) -> None:
        self.session = session
        self.root = uris.from_native(checkout.root)
        self.git = Git(checkout, session.warn)
        self.config = Configuration(checkout.root)
        self.config_is_new = True
        self.problems_told: list[str] = []
        self.store = session.open_store(project_id(checkout, session.home))
        self.texts = Texts(self.store, self.git)
        self.spellings: dict[str, str] = {}  # a workspace folder's URI -> its path in the project
        self.buffers: dict[str, Buffer] = {}
        self.unrecorded: set[str] = set()  # open files that are left out until opened again

        self.task_id = self.came_from = ""
        self.entered: set[str] = set()  # files that this window has open in the task
        self.branch: str | None = None
        self.head_version: tuple[int, ...] | None = None
        self.mode_name, self.mode = self.config.mode("code")
        self.failed_modes: set[str] = set()
        self.mode_detector, self.task_detector = ModeDetector(), TaskDetector()
        self.logged_suggestion: str | None = None
        self.owns_layout = False
        self.unshown_switches = 0  # made from outside, while the editor still shows the old task
        self.offers_restore = False
        self.offered_files: dict[str, bool] = {}  # whether each is there to be restored
        self.breakpoint_files: set[str] = set()  # whose breakpoints the editor has
        self.restored_unused: set[str] = set()
        self.erasures_seen: set[str] = set()
        self.owes_scrub = False
        self.started_blind = False  # the store could not be read then
        self.was_active = False  # since the last save
        self.counts: Counter[tuple[str, str, str]] = Counter()  # by task, mode and what is counted

        self.landings: dict[tuple[Anchor, str], Landing] = {}
        self.renames: dict[str, str] = {}
        self.searches: dict[object, tuple[float, object]] = {}

    @property
    def settings(self) -> Settings:
        return self.config.settings

    @property
    def name(self) -> str:
        return self.git.checkout.root.name or self.root

    @property
    def window_id(self) -> str:
        """Two worktrees in one window share a store, and need a record each."""
        return "-".join(filter(None, (self.session.id, self.git.checkout.key)))

    @property
    def task(self) -> Task | None:
        """None from when another process removes it until this one notices."""
        return self.store.table(Task).get(self.task_id)

    @property
    def is_recording(self) -> bool:
        return bool(self.mode.record) and not self.config.paused

    def records(self, what: Recorded) -> bool:
        return what in self.mode.record and not self.config.paused

    def count(self, what: str, amount: float = 1) -> None:
        if self.is_recording:
            self.counts[self.task_id, self.mode_name, what] += amount  # type: ignore[assignment]

    def file(self, path: str) -> File | None:
        return self.store.table(File, self.task_id).get(natural_id(File, self.task_id, path))

    def files(self, parent: str | None = None) -> list[File]:
        """Most recent first."""
        files = self.store.table(File, parent or self.task_id).values()
        return sorted(files, key=lambda file: file.order, reverse=True)

    def trail(self, task: str | None = None) -> list[Stop]:
        """Oldest first."""
        stops = sorted(self.store.table(Stop, task or self.task_id).values(), key=lambda s: s.born)
        return stops[-self.settings.trail.max_stops :]

    def absolute(self, path: str) -> str:
        return path if path.startswith("/") else f"{self.root.rstrip('/')}/{path}".rstrip("/")

    def uri(self, path: str) -> str:
        """As this session spells it."""
        if buffer := self.buffers.get(path):
            return buffer.uri
        for spelling, folder in self.spellings.items() if not path.startswith("/") else ():
            if (rest := uris.relative(path, folder) if folder else path) is not None:
                return f"{spelling}/{uris.escape(rest)}" if rest else spelling
        return uris.to_uri(self.absolute(path) or "/")

    def text(self, path: str) -> Text | None:
        """The open buffer's, else the disk's."""
        if buffer := self.buffers.get(path):
            return buffer.document.text
        return self.session.disk.read(self.absolute(path))

    def is_on_disk(self, path: str) -> bool:
        return self.session.disk.stat(self.absolute(path)) is not None

    def is_left_behind(self, path: str) -> bool:
        """Whether an open buffer with no edits of its own has lost its file."""
        buffer = self.buffers.get(path)
        had_file = buffer and buffer.modified_on_disk and not buffer.document.has_drafts
        return bool(had_file) and not self.is_on_disk(path)

    def save(self, wait: float = PATIENCE) -> None:
        self.texts.stage(allowed=self.settings.privacy.store_text)
        self.store.save(wait)
