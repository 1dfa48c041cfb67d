"""Layouts on their way from a plugin to the store, and back."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ctx_lsp.core import layouts
from ctx_lsp.core.errors import InvalidArgument
from ctx_lsp.core.limits import DEEPEST_LAYOUT
from ctx_lsp.core.records import File, Layout, Pane, Tab, View, natural_id, stable_id
from ctx_lsp.service.places.anchoring import anchor_of
from ctx_lsp.service.places.locator import locate, place_with_view
from ctx_lsp.service.project import Project, ProjectFile
from ctx_lsp.service.recording import tracking
from ctx_lsp.service.session import Session
from ctx_lsp.service.wire import LayoutReport, Node, Place, TabView


def capture(session: Session, report: LayoutReport) -> None:
    roots = [report.layout or Node(kind="group"), *(report.pages or ())]
    tabs = {tab.uri for root in roots for group in _groups(root) for tab in group.tabs or ()}
    tab_files = {uri: tab_file for uri in tabs if (tab_file := session.file(uri))}
    before = session.screen.tabs
    if not session.screen.take_report(tab_files, is_split=roots[0].kind != "group"):
        return
    for uri in tab_files.keys() - before.keys():
        tracking.join(session, tab_files[uri])
    for project in session.projects:
        own = {uri: tab_file for uri, tab_file in tab_files.items() if tab_file.project is project}
        if project.privacy.records("files"):
            _store(project, report, roots, own)


def stored_layout(project: Project, parent: str) -> Layout | None:
    return project.store.table(Layout, parent).get(natural_id(Layout, parent))


def arrange(
    project: Project, parent: str, files: Sequence[tuple[File, Place]]
) -> LayoutReport | None:
    """The stored layout, for these files alone, with the last of them in front."""
    stored = stored_layout(project, parent)
    if stored is None:
        return None
    known = {stable_id(file.path): (file, place) for file, place in files}
    active = stable_id(files[-1][0].path)
    pages = [*stored.pages[: stored.page], stored.shown, *stored.pages[stored.page :]]
    kept = [
        (pruned, page is stored.shown)
        for page in pages
        if (pruned := layouts.prune(page, lambda tab: tab.file in known))
    ]
    if not kept:
        return None

    def shows_active(pane: Pane) -> bool:
        return any(group.tabs[group.active].file == active for group in layouts.groups(pane))

    def tab_view(tab: Tab) -> TabView:
        file, place = known[tab.file]
        if tab.view is not None and tab.view < len(file.other_views):
            view = file.other_views[tab.view]
            place = place_with_view(locate(project, file.path, view.cursor, file.time), view)
        return TabView(
            uri=place.uri,
            pinned=tab.pinned,
            position=place.position,
            selection=place.selection,
            top_line=place.top_line,
        )

    def node(pane: Pane) -> Node:
        if pane.kind != "group":
            return Node(kind=pane.kind, size=pane.size, children=list(map(node, pane.children)))
        tabs = list(map(tab_view, pane.tabs))
        return Node(
            kind="group", size=pane.size, tabs=tabs, active=pane.active, focused=pane.focused
        )

    page = max(range(len(kept)), key=lambda index: (shows_active(kept[index][0]), kept[index][1]))
    shown = layouts.focus_on(kept.pop(page)[0], active)
    return LayoutReport(layout=node(shown), pages=[node(pane) for pane, _ in kept], page=page)


def _store(
    project: Project, report: LayoutReport, roots: list[Node], tab_files: dict[str, ProjectFile]
) -> None:
    members = {
        uri: (tab_file, file)
        for uri, tab_file in tab_files.items()
        if (file := project.file(tab_file.path)) and file.open and tab_file.is_recorded
    }
    fronts = [front for root in roots for group in _groups(root) if (front := _front(group))]
    times_shown = Counter(tab.uri for tab in fronts)
    other_views: dict[str, list[View]] = {uri: [] for uri in members}

    def stored_tab(tab: TabView, is_aside: bool) -> Tab:
        if tab.uri not in members:
            return Tab("")
        tab_file, index = members[tab.uri][0], None
        wanted = is_aside and times_shown[tab.uri] > 1
        if wanted and tab.position and (at := anchor_of(tab_file, tab.position)):
            above = None if tab.top_line is None else max(0, at.row - tab.top_line)
            index = len(other_views[tab.uri])
            other_views[tab.uri].append(View(at.to_store(), None, above))
        return Tab(stable_id(tab_file.path), tab.pinned, index)

    def pane(node: Node, is_shown: bool) -> Pane:
        if node.kind != "group":
            children = tuple(pane(child, is_shown) for child in node.children or ())
            return Pane(node.kind, node.size or 1, children)
        front, has_cursor = _front(node), is_shown and node.focused
        tabs = tuple(stored_tab(tab, tab is front and not has_cursor) for tab in node.tabs or ())
        return Pane("group", node.size or 1, (), tabs, max(0, node.active or 0), node.focused)

    shown, *others = (
        layouts.prune(pane(root, root is roots[0]), lambda tab: bool(tab.file)) for root in roots
    )
    pages = tuple(filter(None, others))
    if shown is None:
        return
    id = natural_id(Layout, project.task_id)
    old = stored_layout(project, project.task_id)
    new = Layout(id=id, parent=project.task_id, shown=shown, pages=pages, page=report.page or 0)
    if old and _is_split(old) and not _is_split(new) and not project.screen.owns_layout:
        return
    if _is_split(new):
        project.screen.own_layout()
    if old and not project.host.abilities.tabs:
        new = replace(new, shown=layouts.with_hidden_tabs(shown, old.shown))
    if old and report.pages is None:
        new = replace(new, pages=old.pages, page=old.page)
    if not old or (old.shown, old.pages, old.page) != (new.shown, new.pages, new.page):
        project.store.put(new)
    for uri, (_, file) in members.items():
        views = tuple(other_views[uri])
        if views != file.other_views and (views or report.pages is not None or not new.pages):
            project.store.put(replace(file, other_views=views))


def _is_split(layout: Layout) -> bool:
    return layout.shown.kind != "group" or bool(layout.pages)


def _front(group: Node) -> TabView | None:
    tabs, active = group.tabs or [], group.active or 0
    return tabs[active] if 0 <= active < len(tabs) else None


def _groups(node: Node, depth: int = 0) -> Iterator[Node]:
    if depth > DEEPEST_LAYOUT:
        raise InvalidArgument(f"`layout` is more than {DEEPEST_LAYOUT} levels deep.")
    if node.kind == "group":
        yield node
    for child in node.children or () if node.kind != "group" else ():
        yield from _groups(child, depth + 1)
