"""What is stored. These shapes are the storage format: a field may be added, with a default, but
never renamed or removed. Paths are project-relative, and absolute only outside the project."""

import hashlib
from collections.abc import Callable
from functools import lru_cache
from typing import Literal, Self

from msgspec import Struct
from msgspec.structs import replace

PROJECT = ""  # the parent of records that belong to no task


def stable_id(*parts: str) -> str:
    """The same on every machine, and gives none of its parts away."""
    joined = "\0".join(parts).encode("utf-8", "surrogatepass")
    return hashlib.blake2b(joined, digest_size=10).hexdigest()


class Anchor(Struct, frozen=True, array_like=True):
    """A position in one version of a file. `digest` finds its line when that text is not kept."""

    text: str
    line: int
    column: int
    digest: str
    # In unsaved text: 0 on an edited `line`, or how far under it a new line stands.
    below: int | None = None
    pin: int = 0  # see Document


class View(Struct, frozen=True, omit_defaults=True):
    cursor: Anchor
    selected_from: Anchor | None = None
    lines_above: int | None = None  # between the top of the screen and the cursor


class Record(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    """Of two records with one id, the higher `rank` wins. An update keeps `born` and a deletion
    renews it, so no late update brings a deleted record back."""

    id: str
    parent: str = PROJECT  # a task, snapshot or window
    time: float = 0  # ms since the epoch, by the user's clock
    born: int = 0  # this and `stamp` are by the store's clock, which never runs backwards
    stamp: int = 0
    writer: str = ""
    owner: str = ""  # the teammate it came from

    @property
    def rank(self) -> tuple[int, int, str]:
        return self.born, self.stamp, self.writer

    def anchors(self) -> list[Anchor]:
        found: list[Anchor] = []

        def collect(anchor: Anchor) -> Anchor:
            found.append(anchor)
            return anchor

        self.with_anchors(collect)
        return found

    def with_anchors(self, change: Callable[[Anchor], Anchor]) -> Self:
        return self


class Deleted(Record, frozen=True, kw_only=True, tag="deleted"):
    erased: bool = False  # an Erasure also keeps it away, so this need not stay for ever
    into: str | None = None  # the task or snapshot that takes over what this one was parent of
    stays: bool = False  # on this machine, as what it deletes did


class Task(Record, frozen=True, kw_only=True, tag="task"):
    name: str
    mode: str | None = None  # picked by hand
    archived: bool = False


class Used(Record, frozen=True, kw_only=True, tag="used"):
    """When a task was last worked in. Apart from Task, so that working never undoes a rename."""

    task: str
    compacted: bool = False


class Placed(Record, frozen=True, kw_only=True):
    path: str
    anchor: Anchor

    def with_anchors(self, change: Callable[[Anchor], Anchor]) -> Self:
        return replace(self, anchor=change(self.anchor))


class Stop(Placed, frozen=True, kw_only=True, tag="stop"):
    """A task's stops, in order of `born`, are its trail."""

    edited: bool = False
    mode: str | None = None  # only where the mode limits its own stops


class Edit(Placed, frozen=True, kw_only=True, tag="edit"):
    """The last edit to a file."""


class Mark(Placed, frozen=True, kw_only=True, tag="mark"):
    name: str
    first: Anchor | None = None  # where it was set, once `anchor` has moved on to newer text

    def with_anchors(self, change: Callable[[Anchor], Anchor]) -> Self:
        return replace(self, anchor=change(self.anchor), first=self.first and change(self.first))


class Breakpoint(Placed, frozen=True, kw_only=True, tag="breakpoint"):
    enabled: bool = True
    condition: str | None = None
    hit_condition: str | None = None
    log_message: str | None = None


class Note(Record, frozen=True, kw_only=True, tag="note"):
    text: str
    pinned: bool = False
    path: str | None = None
    anchor: Anchor | None = None

    def with_anchors(self, change: Callable[[Anchor], Anchor]) -> Self:
        return replace(self, anchor=self.anchor and change(self.anchor))


class File(Record, frozen=True, kw_only=True, tag="file"):
    """A file in a task or snapshot."""

    path: str
    open: bool = True
    order: int = 0  # the store's clock at the last visit
    first: float = 0
    visits: int = 0
    edits: int = 0
    reviewed: bool = False
    view: View | None = None
    other_views: tuple[View, ...] = ()  # where it is on screen twice

    def with_anchors(self, change: Callable[[Anchor], Anchor]) -> Self:
        def changed(view: View) -> View:
            other_end = view.selected_from and change(view.selected_from)
            return View(change(view.cursor), other_end, view.lines_above)

        others = tuple(map(changed, self.other_views))
        return replace(self, view=self.view and changed(self.view), other_views=others)


class Tab(Struct, frozen=True, omit_defaults=True):
    file: str  # `stable_id(path)`: a layout names no file, so forgetting one need not touch it
    pinned: bool = False
    view: int | None = None  # an index into the file's `other_views`


class Pane(Struct, frozen=True, omit_defaults=True):
    kind: Literal["row", "column", "group"]
    size: float = 1
    children: tuple["Pane", ...] = ()
    tabs: tuple[Tab, ...] = ()
    active: int = 0
    focused: bool = False


class Layout(Record, frozen=True, kw_only=True, tag="layout"):
    shown: Pane
    pages: tuple[Pane, ...] = ()
    page: int = 0


class Snapshot(Record, frozen=True, kw_only=True, tag="snapshot"):
    """The parent of its own File and Layout records."""

    name: str


class Value(Record, frozen=True, kw_only=True, tag="value"):
    key: str
    json: str
    version: int
    ttl: float | None = None  # seconds; `expires` and `deadline` are times
    expires: float | None = None
    deadline: float | None = None
    untrusted: bool = False  # an imported editor setting, which waits for `ctx-lsp trust`


class Renamed(Record, frozen=True, kw_only=True, tag="renamed"):
    """Leads back from a file's new name, for checkouts that still have the old one."""

    path: str
    was: str


class Erasure(Record, frozen=True, kw_only=True, tag="erasure"):
    """Deletes older records that match, wherever they turn up. With no field set, all of them."""

    file: str | None = None  # the `stable_id` of a file's or a folder's path
    task: str | None = None
    task_born: int | None = None  # tells that task from a later one with its id
    since: float | None = None
    until: float | None = None

    def covers(self, record: Record) -> bool:
        if record.born >= self.born or isinstance(record, Deleted | Erasure | Window):
            return False
        if self.file is not None:
            return self.file in file_ids(record)
        if self.task is not None:
            mentions = (getattr(record, field, None) for field in ("task", "source", "target"))
            return self.task in (record.id, record.parent, *mentions)
        if self.since is not None:
            is_within = self.since <= record.time <= (self.until or record.time)
            return is_within and not isinstance(record, Task | Snapshot | Start)
        return True


class Local(Record, frozen=True, kw_only=True):
    """Never leaves this machine."""


class Start(Local, frozen=True, kw_only=True, tag="start"):
    """The task last used on a branch, or in a checkout."""

    task: str
    tagged: bool = False  # the branch carries our tag in git's configuration


class Window(Local, frozen=True, kw_only=True, tag="window"):
    checkout: str
    task: str
    mode: str
    private: bool = False


class SwitchRequest(Local, frozen=True, kw_only=True, tag="summons"):
    """Asks its parent, a window, to switch."""

    task: str | None = None
    mode: str | None = None


class Switch(Local, frozen=True, kw_only=True, tag="switch"):
    event: Literal["switch", "suggestion", "dismissal"]
    subject: Literal["task", "mode"]
    source: str  # this and `target` are task ids or mode names
    target: str
    trigger: str
    confidence: float = 1
    reasons: tuple[str, ...] = ()
    undone: bool = False


class Tally(Local, frozen=True, kw_only=True, tag="tally"):
    """What one window counted on one day, in one task (its parent) and mode."""

    mode: str
    counts: dict[str, float]


class Purged(Local, frozen=True, kw_only=True, tag="purged"):
    """The privacy rules, each as a `stable_id`, that what is stored is known to obey."""

    rules: tuple[str, ...]


class Summary(Local, frozen=True, kw_only=True, tag="summary"):
    """What the user's summarizer made of one stretch of work in a task (its parent)."""

    text: str
    files: tuple[str, ...]  # the `stable_id(path)` of each file in that stretch


class Spending(Local, frozen=True, kw_only=True, tag="spending"):
    """The tokens that assistants read in one mode, on the last day that they read any."""

    mode: str
    day: str
    tokens: int


class AssistantLimit(Local, frozen=True, kw_only=True, tag="ceiling"):
    """The modes that bound an assistant when it switched task, and so still do."""

    modes: tuple[str, ...]


class Epoch(Local, frozen=True, kw_only=True, tag="epoch"):
    """By its `born`, sync tells this store from an earlier one in the same place."""


# What a task owns.
CONTENTS = (File, Stop, Edit, Mark, Breakpoint, Note, Value, Layout, Snapshot)
ANCHORED = (File, Stop, Edit, Mark, Breakpoint, Note)
Content = File | Stop | Edit | Mark | Breakpoint | Note | Value | Layout | Snapshot
Shared = Content | Task | Used | Renamed | Deleted | Erasure
_Local = Start | Window | SwitchRequest | Switch | Tally | Purged | Epoch
_Assistants = Summary | Spending | AssistantLimit
AnyRecord = Shared | _Local | _Assistants


def kind_of(record_type: type[Record]) -> str:
    return str(record_type.__struct_config__.tag)


def path_of(record: Record) -> str | None:
    return getattr(record, "path", None)


def paths_of(record: Record) -> list[str]:
    return [path for path in (path_of(record), getattr(record, "was", None)) if path is not None]


def file_ids(record: Record) -> tuple[str, ...]:
    """Those by which an Erasure can name the record's files."""
    if isinstance(record, Summary):
        return record.files
    return sum(map(ids_with_folders, paths_of(record)), ())


@lru_cache(maxsize=1024)
def ids_with_folders(path: str) -> tuple[str, ...]:
    ends = [index for index, char in enumerate(path) if char == "/" and index]
    return tuple(stable_id(path[:end]) for end in (*ends, len(path)))


def natural_id(record_type: type[Record], parent: str, key: str = "") -> str:
    """For a record of which there is one a name, path or key."""
    return stable_id(kind_of(record_type), parent, key)


def copy_of(record: Record, parent: str) -> Record:
    """A new record like `record`, under `parent`."""
    match record:
        case Mark(name=key) | Snapshot(name=key) | Value(key=key) | File(path=key) | Edit(path=key):
            pass
        case _:
            key = "" if isinstance(record, Layout) else record.id
    return replace(record, id=natural_id(type(record), parent, key), parent=parent, born=0)
