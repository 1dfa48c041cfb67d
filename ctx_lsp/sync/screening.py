"""What may leave this machine, and what may come in. Both ways, the rules are this machine's."""

import json
import re
from collections.abc import Iterable
from functools import cache
from typing import TypeVar

from msgspec.structs import replace

from ctx_lsp.core.errors import InvalidArgument
from ctx_lsp.core.records import (
    PROJECT,
    Anchor,
    Breakpoint,
    Deleted,
    Edit,
    File,
    Layout,
    Local,
    Mark,
    Note,
    Pane,
    Record,
    Snapshot,
    Task,
    Value,
    copy_of,
    paths_of,
)
from ctx_lsp.core.secrets import blank, holds_secret
from ctx_lsp.project import uris
from ctx_lsp.service.project import Project
from ctx_lsp.service.tasks import values

R = TypeVar("R", bound=Record)

NAMED = (File, Edit, Mark, Value, Layout, Snapshot)  # their ids follow from parent and name
DEEPEST_PANE = 32
_LARGEST_INDEX = 2**31
_LARGEST_CLOCK = 2**60  # SQLite's integers hold it, with room to count on
_LATEST_TIME = 1e14
_LONGEST = {
    "id": 64,
    "parent": 64,
    "writer": 64,
    "owner": 255,
    "name": 1024,
    "mode": 1024,
    "key": 1024,
    "path": 4096,
    "was": 4096,
    "text": 20_000,
    "condition": 10_000,
    "hit_condition": 10_000,
    "log_message": 10_000,
}


class SyncFilter:
    """Remembers its verdicts on paths, so it is made anew for each piece of work."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._is_public = cache(self._judge_name)
        self.admits = cache(self._judge_destination)

    def outgoing(self, record: R) -> R | None:
        """`record` as it may leave, or None if it stays. Its parent is the caller's to check."""
        stays = isinstance(record, Local) or (isinstance(record, Deleted) and record.stays)
        if stays or not all(map(self._is_public, paths_of(record))):
            return None
        return _without_secrets(record.with_anchors(_unpinned))

    def incoming(self, record: R) -> R | None:
        """`record` as it may be stored, or None. Raises InvalidArgument if it is malformed."""
        _require_sound(record)
        return self.outgoing(record) if all(map(self.admits, paths_of(record))) else None

    def _judge_name(self, path: str) -> bool:
        excluded = self._project.config.exclusions.matches(path)
        return is_inside(path) and not excluded and blank(path) == path

    def _judge_destination(self, path: str) -> bool:
        """A link in the project may lead out of it, or to a file that is excluded."""
        project = self._project
        real = uris.relative(project.session.disk.real(project.absolute(path)), project.root)
        return real is not None and self._is_public(real)


def is_inside(path: str) -> bool:
    """By its spelling alone, on any system."""
    parts = re.split(r"[/\\]", path)
    return {"", ".", ".."}.isdisjoint(parts) and not re.match(r"[A-Za-z]:|.*\0", path, re.DOTALL)


def parents_that_travel(records: Iterable[Record]) -> set[str]:
    """A window is not among them, so its values stay."""
    return {PROJECT, *(record.id for record in records if isinstance(record, Task | Snapshot))}


def _unpinned(anchor: Anchor) -> Anchor:
    return replace(anchor, pin=0)


def _without_secrets(record: R) -> R | None:
    changes: dict[str, str] = {}
    match record:
        case Value() if holds_secret(record.key, json.loads(record.json)):
            return None
        case Mark() | Snapshot() if blank(record.name) != record.name:
            return None  # blanked, it would no longer be found under its id
        case Task():
            changes = {"name": blank(record.name)}
        case Note():
            changes = {"text": blank(record.text)}
        case Breakpoint():
            fields = "condition", "hit_condition", "log_message"
            changes = {name: blank(code) for name in fields if (code := getattr(record, name))}
    return replace(record, **changes)


def _require_sound(record: Record) -> None:
    """The limits that commands enforce."""
    for name, longest in _LONGEST.items():
        _require(len(getattr(record, name, None) or "") <= longest, name, "is too long")
    for name in ("born", "stamp", "order", "version", "visits", "edits"):
        _require(abs(getattr(record, name, 0)) < _LARGEST_CLOCK, name, "is out of range")
    for name in ("time", "first", "expires", "deadline"):
        time = getattr(record, name, None)
        _require(not isinstance(time, float) or 0 <= time <= _LATEST_TIME, name, "is out of range")
    _require(getattr(record, "name", None) != "", "name", "is empty")
    _require(all(map(is_inside, paths_of(record))), "path", "leaves the project")
    _require(all(map(_is_in_range, record.anchors())), "line", "is out of range")
    if isinstance(record, NAMED):
        _require(copy_of(record, record.parent).id == record.id, "id", "does not fit the name")
    if isinstance(record, Layout):
        _require(record.page >= 0, "page", "is negative")
        for pane in (record.shown, *record.pages):
            _require_sound_pane(pane, 0)
    if isinstance(record, Value):
        _require(len(record.json) <= values.MAX_BYTES, "value", "is over the limit of 1 MiB")
        try:
            values.encode(record.key, json.loads(record.json))
        except (ValueError, RecursionError):
            raise InvalidArgument("`value` is not JSON.") from None


def _is_in_range(anchor: Anchor) -> bool:
    numbers = anchor.line + 1, anchor.column, anchor.below or 0  # line -1 is above the first
    is_short = len(anchor.text) <= 64 and len(anchor.digest) <= 64
    return is_short and all(0 <= number <= _LARGEST_INDEX for number in numbers)


def _require_sound_pane(pane: Pane, depth: int) -> None:
    _require(depth <= DEEPEST_PANE, "children", f"is more than {DEEPEST_PANE} levels deep")
    _require(0 < pane.size <= 1e6, "size", "is out of range")
    _require(0 <= pane.active < max(1, len(pane.tabs)), "active", "is none of the tabs")
    _require(bool(pane.tabs if pane.kind == "group" else pane.children), pane.kind, "is empty")
    _require(all((tab.view or 0) >= 0 for tab in pane.tabs), "view", "is negative")
    for child in pane.children:
        _require_sound_pane(child, depth + 1)


def _require(holds: bool, field: str, otherwise: str) -> None:
    if not holds:
        raise InvalidArgument(f"`{field}` {otherwise}.")
