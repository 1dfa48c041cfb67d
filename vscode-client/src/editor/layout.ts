/** Reads and rebuilds the editor groups and their tabs. */

import { commands, type TabGroup, TabInputTerminal, window } from "vscode";
import type { ApplyLayout, Group, Layout, Tab } from "../protocol";
import { fromGrid, type Grid, groupsOf, simplify, toGrid } from "./grid";
import { applyView, readView } from "./view";
import {
  closeTabs,
  editorIn,
  eventsDelivered,
  fileTabs,
  normalize,
  openTab,
  uriOf,
} from "./workbench";

export async function readLayout(): Promise<Layout> {
  const grid = await commands.executeCommand<Grid>("vscode.getEditorLayout");
  const groups = window.tabGroups.all.toSorted((a, b) => a.viewColumn - b.viewColumn);
  return fromGrid(grid, groups.map(readGroup));
}

function readGroup(group: TabGroup): Group {
  const files = fileTabs().filter(({ tab }) => tab.group === group);
  const tabs = files.map(({ uri, column, tab }): Tab => {
    const twice = window.visibleTextEditors.filter((it) => uriOf(it) === uri).length > 1;
    const editor = twice ? editorIn(column, uri) : undefined;
    const { position, topLine } = editor ? readView(editor) : {};
    return { uri, pinned: tab.isPinned, position, topLine };
  });
  const active = files.findIndex(({ tab }) => tab.isActive);
  return { kind: "group", tabs, active: Math.max(active, 0), focused: group.isActive };
}

/** Returns the files whose cursor it has set. Tabs in the background are not even loaded. */
export async function buildLayout(request: ApplyLayout): Promise<string[]> {
  const asked = request.reason === "restore" || request.reason === "switch";
  // Rebuilding the groups would take the keyboard from a terminal that is a tab in one of them.
  const inTerminal =
    !asked && window.tabGroups.activeTabGroup.activeTab?.input instanceof TabInputTerminal;
  const layout = request.layout && !inTerminal ? simplify(request.layout) : undefined;
  const groups = (layout ? groupsOf(layout) : []).map((it) => ({
    ...it,
    tabs: it.tabs.map(spelled),
  }));
  const files = request.files.map(spelled);

  await clearAway(request.close, groups);

  // What will be on screen comes first, so that the user need not wait for the tabs behind it.
  if (layout) await commands.executeCommand("vscode.setEditorLayout", toGrid(layout));
  const focused = groups.findIndex((group) => group.focused);
  const home = focused >= 0 ? focused + 1 : window.tabGroups.activeTabGroup.viewColumn;
  const present = [...fileTabs(), ...groups.flatMap(({ tabs }) => tabs)];
  const end = groups[focused]?.tabs.length ?? fileTabs().filter((it) => it.column === home).length;
  const last = inTerminal ? undefined : files.at(-1);
  await Promise.all(
    groups.map(async ({ tabs, active = 0 }, at) => {
      const tab = tabs[active];
      const isLast = at === focused && tab?.uri === last?.uri;
      if (tab && !isLast) await openTab(tab.uri, at + 1, { position: tab.position });
    }),
  );
  if (last) {
    const listed = groups[focused]?.tabs.some(({ uri }) => uri === last.uri);
    const options = { position: last.position, activate: true, takeFocus: asked };
    await openTab(last.uri, listed ? home : columnFor(last.uri, home), options);
  }
  const placed = await applyViews(groups, files);

  await fillGroups(groups);
  await Promise.all(
    files
      .filter(({ uri }) => !present.some((it) => it.uri === uri))
      .map(({ uri }, offset) => openTab(uri, home, { index: end + offset, behind: true })),
  );
  if (!asked && !inTerminal) await refocus();
  return placed;
}

async function clearAway(close: string[], groups: Group[]): Promise<void> {
  // Opening a tab can pin it but not unpin it, so those are opened afresh.
  const unpinned = groups.flatMap(({ tabs }) =>
    tabs.filter((it) => !it.pinned).map((it) => it.uri),
  );
  const closing = close.map(normalize);
  await closeTabs(
    fileTabs().filter(
      ({ uri, tab }) =>
        !tab.isDirty && (closing.includes(uri) || (tab.isPinned && unpinned.includes(uri))),
    ),
  );
}

/** Setting the layout focuses the active group, but only if no other part has the keyboard. */
async function refocus(): Promise<void> {
  const grid = await commands.executeCommand<Grid>("vscode.getEditorLayout");
  await commands.executeCommand("vscode.setEditorLayout", grid);
}

async function applyViews(groups: Group[], files: Tab[]): Promise<string[]> {
  await eventsDelivered();
  const placed = window.visibleTextEditors.map(async (editor) => {
    const tabs = groups[(editor.viewColumn ?? 0) - 1]?.tabs ?? [];
    const view = [...tabs, ...files].find(({ uri, position }) => position && uri === uriOf(editor));
    if (!view?.position) return [];
    await applyView(editor, { ...view, position: view.position });
    return [view.uri];
  });
  return (await Promise.all(placed)).flat();
}

async function fillGroups(groups: Group[]): Promise<void> {
  await Promise.all(
    groups.flatMap(({ tabs }, at) =>
      tabs.map(({ uri, pinned }, index) => openTab(uri, at + 1, { index, pinned, behind: true })),
    ),
  );
  // Each of these is now open where it belongs too, so closing it loses no unsaved change.
  const lists = (group: Group | undefined, uri: string) =>
    group?.tabs.some((tab) => tab.uri === uri);
  await closeTabs(
    fileTabs().filter(
      ({ uri, column }) => !lists(groups[column - 1], uri) && groups.some((it) => lists(it, uri)),
    ),
  );
}

/** A group that has the file already, if any does; one that shows it, if any does. */
export function columnFor(uri: string, preferred: number): number {
  const open = fileTabs().filter((it) => it.uri === uri);
  const shown = open.filter(({ tab }) => tab.isActive);
  const choices = shown.length > 0 ? shown : open;
  return choices.some(({ column }) => column === preferred)
    ? preferred
    : (choices[0]?.column ?? preferred);
}

function spelled<T extends { uri: string }>(item: T): T {
  return { ...item, uri: normalize(item.uri) };
}
