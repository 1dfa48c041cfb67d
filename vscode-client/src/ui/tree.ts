import {
  type Disposable,
  EventEmitter,
  ThemeColor,
  ThemeIcon,
  TreeItem,
  TreeItemCollapsibleState as State,
  Uri,
  window,
  workspace,
} from "vscode";
import { debounce } from "../debounce";
import type { Mark, Note, Place, Task } from "../protocol";
import type { Server } from "../server/server";
import { ago, count, fileAndLine, joined, whereabouts } from "./text";

/** A row of the side view. Its menu's commands get `args`, as if a key binding had given them. */
export class Entry extends TreeItem {
  args: object = {};
  children?: () => Promise<Entry[]>;
}

/** The side view: each task with its files, marks and notes, then the project's own marks. */
export function showTasks(server: Server): Disposable[] {
  const changed = new EventEmitter<undefined>();
  const view = window.createTreeView<Entry>("ctx-lsp.tasks", {
    showCollapseAll: true,
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: (entry) => entry,
      getChildren: (entry) => (entry ? entry.children?.() : roots(server)),
    },
  });
  const refresh = () => changed.fire(undefined);
  // A formatter or a rebase moves the rows' lines without changing any record.
  const refreshLater = debounce(500, () => Promise.resolve().then(refresh));
  const files = workspace.createFileSystemWatcher("**");
  return [
    view,
    files,
    server.onDidChangeStatus(refresh),
    server.onDidChangeRecords(refresh),
    files.onDidChange(refreshLater),
    files.onDidCreate(refreshLater),
    files.onDidDelete(refreshLater),
    workspace.onDidChangeTextDocument(({ document }) => {
      if (document.uri.scheme === "file") refreshLater();
    }),
  ];
}

async function roots(server: Server): Promise<Entry[]> {
  if (!server.status) return [];
  const entries = (await server.execute("ctx.task.list")).map((task) => taskEntry(server, task));
  const marks = (await server.execute("ctx.mark.list")).filter(({ scope }) => scope === "project");
  if (marks.length === 0) return entries;
  const project = new Entry("Project marks", State.Expanded);
  project.iconPath = new ThemeIcon("repo");
  project.children = () => Promise.resolve(marks.map((mark) => markEntry(mark, true)));
  return [...entries, project];
}

function taskEntry(server: Server, { name, active, files, lastUsed }: Task): Entry {
  const entry = new Entry(name, active ? State.Expanded : State.Collapsed);
  // A new id makes VS Code unfold the task that has become active.
  entry.id = JSON.stringify([name, active]);
  entry.description = active ? server.status?.mode : joined(count(files, "file"), ago(lastUsed));
  entry.iconPath = active
    ? new ThemeIcon("target", new ThemeColor("charts.blue"))
    : new ThemeIcon("circle-large-outline");
  entry.contextValue = active ? "task.active" : "task.other";
  entry.args = { name };
  entry.children = async () => {
    const { files, marks, notes } = await server.execute("ctx.task.show", { name });
    return [
      ...files.map(fileEntry),
      ...marks.map((mark) => markEntry(mark, active)),
      ...notes.map((note) => noteEntry(note, active)),
    ];
  };
  return entry;
}

function fileEntry(place: Place): Entry {
  const entry = leadingTo(place, fileAndLine(place));
  entry.resourceUri = Uri.parse(place.uri);
  entry.iconPath = ThemeIcon.File;
  entry.description = whereabouts(place);
  return entry;
}

/** Commands act on the active task, so another task's marks and notes have no menu. */
function markEntry(mark: Mark, editable: boolean): Entry {
  const entry = leadingTo(mark, mark.name);
  entry.iconPath = new ThemeIcon("bookmark");
  entry.description = joined(fileAndLine(mark), whereabouts(mark));
  entry.contextValue = editable ? "mark" : undefined;
  entry.args = { name: mark.name, scope: mark.scope };
  return entry;
}

function noteEntry({ id, text, pinned, place }: Note, editable: boolean): Entry {
  const entry = place ? leadingTo(place, text) : new Entry(text);
  entry.iconPath = new ThemeIcon(pinned ? "pinned" : "note");
  entry.description = place ? fileAndLine(place) : undefined;
  entry.tooltip = text;
  entry.contextValue = editable ? `note.${pinned ? "pinned" : "plain"}` : undefined;
  entry.args = { id };
  return entry;
}

function leadingTo({ uri, path, position, preview, status }: Place, label: string): Entry {
  const entry = new Entry(label);
  entry.tooltip = [path, preview?.trim()].filter(Boolean).join("\n");
  if (status !== "missing") {
    entry.command = { title: "Go There", command: "ctx.goto", arguments: [{ uri, position }] };
  }
  return entry;
}
