"""What is on screen: files with their views, splits, and snapshots of both."""

from collections.abc import Callable
from typing import Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from ctx_lsp.core.limits import LONGEST_NAME
from ctx_lsp.core.records.base import Anchor, Record, kind


class View(Struct, frozen=True, omit_defaults=True):
    cursor: Anchor
    selected_from: Anchor | None = None
    lines_above: int | None = None  # between the top of the screen and the cursor


@kind(key="path", in_task=True, shown=("open", "visits", "edits", "reviewed"))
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


@kind(key="", in_task=True)
class Layout(Record, frozen=True, kw_only=True, tag="layout"):
    shown: Pane
    pages: tuple[Pane, ...] = ()
    page: int = 0


@kind(
    key="name",
    in_task=True,
    by_hand=True,
    longest={"name": LONGEST_NAME},
    secret=("name",),
    shown=("name",),
)
class Snapshot(Record, frozen=True, kw_only=True, tag="snapshot"):
    """The parent of its own File and Layout records."""

    name: str
