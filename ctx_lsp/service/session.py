"""The state of one window, or of one run of the command line."""

import math
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ctx_lsp.core.errors import StoreUnavailable
from ctx_lsp.core.places.text import Encoding, Text
from ctx_lsp.core.places.trail import BackStack
from ctx_lsp.core.records import Anchor, File, Stop
from ctx_lsp.core.secrets import blank
from ctx_lsp.project import uris
from ctx_lsp.project.disk import Disk
from ctx_lsp.project.home import data_dir, data_path
from ctx_lsp.project.roots import find_checkout
from ctx_lsp.service.editor import Abilities, Editor
from ctx_lsp.service.project import Buffer, Project, ProjectFile
from ctx_lsp.store.store import PATIENCE, Store


class FileAnchor(NamedTuple):
    """A position in a file as it is now."""

    target: ProjectFile
    row: int
    column: int
    anchor: Anchor
    text: Text  # that `anchor` is set in

    def anchor_to_store(self) -> Anchor:
        self.target.project.texts.offer(self.target.path, self.text)
        return self.anchor


@dataclass
class Cursor:
    spot: FileAnchor
    on_stop: bool = False  # the back stack's current one
    in_task: bool = True  # false in a tab left over from another task, or one that is not recorded
    edited: bool = False  # during this stay in the file
    is_closed: bool = False
    awaited: File | None = None  # restored into a buffer that the editor has yet to reload


@dataclass
class Step:
    project: Project
    id: str
    unrecorded: Stop | None = None

    @property
    def stop(self) -> Stop | None:
        return self.unrecorded or self.project.store.table(Stop, self.project.task_id).get(self.id)


class Echo(NamedTuple):
    """A report that the editor may send because it was told to show something."""

    path: str
    row: int
    until: float


class Session:
    def __init__(self, editor: Editor | None, warn: Callable[[str], None]) -> None:
        self.id = os.urandom(8).hex()
        self.editor = editor
        self.warn: Callable[[str], None] = lambda message: warn(blank(message))
        self.encoding: Encoding = editor.encoding if editor else "utf-32"
        self.abilities = (editor and editor.plugin) or Abilities()
        self.home = data_path()
        with suppress(StoreUnavailable):  # the stores say so when they are used
            data_dir()
        self._outage_told_until = 0.0
        self.disk = Disk(self.warn)
        self.globals = self.open_store("global")
        self.projects: list[Project] = []
        self.buffers: dict[str, Buffer] = {}

        self.heard_at = math.inf  # when the message in hand arrived, in seconds since the epoch
        self.caught_up_at = 0.0
        self.search_seconds = 0.0  # spent on this command, looking for code that moved

        self.cursor: Cursor | None = None
        self.last_project: Project | None = None
        self.back: BackStack[Step] = BackStack()
        self.reports_cursor = self.abilities.cursor
        self.echoes: list[Echo] = []
        self.reported_time: float | None = None
        self.last_active = 0.0
        self.offered: set[str] = set()  # commands in the last menu of code actions

        self.private = False
        self.has_picked_mode = False
        self.events: frozenset[str] = frozenset()
        self.tabs: dict[str, ProjectFile] = {}  # by URI, as in the last layout report
        self.is_split = False
        self.awaits_baseline = True  # the next layout report changes nothing
        self.layouts_in_flight = 0

    @property
    def project(self) -> Project:
        """The current file's."""
        return self.last_project or self.projects[0]

    @property
    def stores(self) -> list[Store]:
        return [self.globals, *(project.store for project in self.projects)]

    def now(self) -> float:
        """The window's present, in ms since the epoch."""
        return time.time() * 1000 if self.reported_time is None else self.reported_time

    def is_after(self, moment: float) -> bool:
        """Whether something outside happened only after the message in hand, and so must wait."""
        return self.heard_at < moment <= time.time()

    def open_store(self, name: str) -> Store:
        path = self.home / f"{name}.sqlite"
        return Store(path, self._tell_of_store, read_wait=1.5 if self.editor else PATIENCE)

    def add_folder(self, uri: str) -> Project | None:
        """Returns the folder's project, if the session did not have it yet."""
        folder = uris.from_uri(uri)
        if folder is None:
            return None
        checkout = find_checkout(Path(uris.to_native(folder)))
        known = next((p for p in self.projects if p.git.checkout.root == checkout.root), None)
        project = known or Project(self, checkout)
        inside = uris.relative(self.disk.real(folder), project.root) or ""
        project.spellings[uri[:-1] if uri.endswith("/") else uri] = inside
        if known:
            return None
        self.projects.append(project)
        return project

    def target(self, uri: str) -> ProjectFile | None:
        """None for what is not a file. A file outside every project belongs to the first."""
        if buffer := self.buffers.get(uri):
            return buffer.target
        spelled = uris.from_uri(uri)
        if spelled is None:
            return None
        real = self.disk.real(spelled)
        for project in sorted(self.projects, key=lambda project: -len(project.root)):
            if (path := uris.relative(real, project.root)) is not None:
                return ProjectFile(project, path, _alias(project, spelled) or path)
        project = next((p for p in self.projects if _alias(p, spelled)), self.projects[0])
        return ProjectFile(project, spelled, _alias(project, spelled) or spelled, real)

    def buffer(self, uri: str) -> Buffer | None:
        """Under any spelling."""
        target = self.target(uri)
        return self.buffers.get(uri) or (
            target.project.buffers.get(target.path) if target else None
        )

    def _tell_of_store(self, news: str | StoreUnavailable) -> None:
        """One fault, such as a full disk, hits every store, and is worth one warning. Without an
        editor it is worth none: the command fails."""
        if isinstance(news, str):
            self.warn(news)
        elif self.editor and time.monotonic() > self._outage_told_until:
            self._outage_told_until = time.monotonic() + 10
            self.warn(f"{news} Work goes on in memory, and is saved as soon as possible.")


def _alias(project: Project, spelled: str) -> str | None:
    for spelling, folder in project.spellings.items():
        if rest := uris.relative(spelled, uris.from_uri(spelling) or "/"):
            return f"{folder}/{rest}" if folder else rest
    return None
