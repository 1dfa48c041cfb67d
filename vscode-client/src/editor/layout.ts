/** Reads and rebuilds the editor groups and their tabs. */

import { commands, type TabGroup, window } from "vscode";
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
  const layout = request.layout ? simplify(request.layout) : undefined;
  const groups = (layout ? groupsOf(layout) : []).map((it) => ({
    ...it,
    tabs: it.tabs.map(spelled),
  }));
  const files = request.files.map(spelled);
  const listed = groups.flatMap((group) => group.tabs);

  const closing = new Set(request.close.map(normalize));
  // Opening a tab can pin it but not unpin it, so those are opened afresh.
  const unpinning = (uri: string) => listed.some((tab) => tab.uri === uri && !tab.pinned);
  await closeTabs(
    fileTabs().filter(
      ({ uri, tab }) => !tab.isDirty && (closing.has(uri) || (tab.isPinned && unpinning(uri))),
    ),
  );
  if (layout) await buildGroups(layout, groups);

  const focused = groups.findIndex((group) => group.focused);
  const home = focused >= 0 ? focused + 1 : window.tabGroups.activeTabGroup.viewColumn;
  for (const { uri } of files) {
    if (fileTabs().some((open) => open.uri === uri)) continue;
    const index = fileTabs().filter(({ column }) => column === home).length;
    await openTab(uri, home, { index, behind: true });
  }
  const last = files.at(-1)?.uri ?? groups[focused]?.tabs[groups[focused].active ?? 0]?.uri;
  if (last) {
    const takeFocus = request.reason === "restore" || request.reason === "switch";
    await openTab(last, columnFor(last, home), { activate: true, takeFocus });
  }

  await eventsDelivered();
  const placed: string[] = [];
  for (const editor of window.visibleTextEditors) {
    const tabs = groups[(editor.viewColumn ?? 0) - 1]?.tabs ?? [];
    const view = [...tabs, ...files].find(({ uri, position }) => position && uri === uriOf(editor));
    if (view?.position) {
      await applyView(editor, { ...view, position: view.position });
      placed.push(view.uri);
    }
  }
  return placed;
}

async function buildGroups(layout: Layout, groups: Group[]): Promise<void> {
  await commands.executeCommand("vscode.setEditorLayout", toGrid(layout));
  for (const [at, group] of groups.entries()) {
    // The visible tab goes first, or an empty group would load whichever came first.
    const shown = group.tabs[group.active ?? 0];
    if (shown) await openTab(shown.uri, at + 1, {});
    for (const [index, { uri, pinned }] of group.tabs.entries()) {
      await openTab(uri, at + 1, { index, pinned, behind: true });
    }
  }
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
