"""Editor-neutral layouts: trees of rows and columns whose leaves are groups of tabs."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from ctx_lsp.core.records import Pane, Tab


def groups(pane: Pane) -> Iterator[Pane]:
    if pane.kind == "group":
        yield pane
    for child in pane.children:
        yield from groups(child)


def map_groups(pane: Pane, change: Callable[[Pane], Pane]) -> Pane:
    if pane.kind == "group":
        return change(pane)
    return replace(pane, children=tuple(map_groups(child, change) for child in pane.children))


def prune(pane: Pane, keep: Callable[[Tab], bool]) -> Pane | None:
    """Without the other tabs and the panes that this leaves empty; the rest share the room."""
    if pane.kind == "group":
        tabs = tuple(filter(keep, pane.tabs))
        active = sum(map(keep, pane.tabs[: pane.active]))
        return replace(pane, tabs=tabs, active=min(active, len(tabs) - 1)) if tabs else None
    children = [kept for child in pane.children if (kept := prune(child, keep))]
    if len(children) < 2:
        return replace(children[0], size=pane.size) if children else None
    total = sum(child.size for child in children)
    shares = (replace(child, size=round(child.size / total, 4) or 0.0001) for child in children)
    return replace(pane, children=tuple(shares))


def with_hidden_tabs(shown: Pane, stored: Pane) -> Pane:
    """For an editor that shows one file a group: each group gets back the order, the pins and the
    background tabs of the stored group that it stands for."""
    new, old = list(groups(shown)), list(groups(stored))
    if len(new) == len(old):
        heirs = list(range(len(old)))
    else:
        heirs = [next((i for i, heir in enumerate(new) if _overlap(heir, was)), 0) for was in old]
    visible = {tab.file for group in new for tab in group.tabs}
    numbers = iter(range(len(new)))

    def merged(group: Pane) -> Pane:
        number, own = next(numbers), {tab.file: tab for tab in group.tabs}
        tabs: dict[str, Tab] = {}
        for tab in (
            t for was, heir in zip(old, heirs, strict=True) if heir == number for t in was.tabs
        ):
            if tab.file in own:
                tabs[tab.file] = replace(own[tab.file], pinned=tab.pinned)
            elif tab.file not in visible:
                tabs[tab.file] = replace(tab, view=None)
        tabs |= {file: tab for file, tab in own.items() if file not in tabs}
        active = list(tabs).index(group.tabs[group.active].file)
        return replace(group, tabs=tuple(tabs.values()), active=active)

    return map_groups(shown, merged)


def focus_on(pane: Pane, file: str) -> Pane:
    """With `file` in front: in a group that has it, else in the focused one."""

    def fitness(group: Pane) -> tuple[bool, bool, bool]:
        files = [tab.file for tab in group.tabs]
        return files[group.active] == file, file in files, group.focused

    chosen = max(groups(pane), key=fitness)

    def focused(group: Pane) -> Pane:
        if group is not chosen:
            return replace(group, focused=False)
        tabs = list(group.tabs)
        active = next((i for i, tab in enumerate(tabs) if tab.file == file), len(tabs))
        pinned = active < len(tabs) and tabs[active].pinned
        tabs[active : active + 1] = [Tab(file, pinned)]
        return replace(group, tabs=tuple(tabs), active=active, focused=True)

    return map_groups(pane, focused)


def _overlap(one: Pane, other: Pane) -> bool:
    return not {tab.file for tab in one.tabs}.isdisjoint(tab.file for tab in other.tabs)
