import {
  commands,
  DataTransferItem,
  type Disposable,
  ThemeColor,
  ThemeIcon,
  type TreeDragAndDropController,
  TreeItemCollapsibleState as State,
  Uri,
  window,
  workspace,
} from "vscode";
import { debounce } from "../debounce";
import type { Mark, Note, Place, Root, Task } from "../protocol";
import type { Server } from "../server/server";
import { Entry, type Owner, Rows } from "./rows";
import {
  ago,
  count,
  fileAndLine,
  isSlot,
  joined,
  markedPlace,
  markIcon,
  shortened,
  whereabouts,
} from "./text";

const DRAGGED = "application/vnd.code.tree.ctx-lsp.tasks";

/** A slot that is dropped on another takes its place. The numbers in use stay the same. */
const SLOT_DRAGGING: TreeDragAndDropController<Entry> = {
  dragMimeTypes: [],
  dropMimeTypes: [DRAGGED],
  handleDrag(entries, data) {
    data.set(DRAGGED, new DataTransferItem(entries));
  },
  async handleDrop(target, data) {
    const [from, to] = [(data.get(DRAGGED)?.value as Entry[] | undefined)?.[0]?.slot, target?.slot];
    if (!from || !to || from.owner.project !== to.owner.project) return;
    const numbers = to.all.toSorted();
    const moved = numbers
      .filter((name) => name !== from.name)
      .toSpliced(numbers.indexOf(to.name), 0, from.name);
    const order = Array.from("123456789", (digit) => moved[numbers.indexOf(digit)] ?? null);
    await commands.executeCommand("ctx-lsp.slot.arrange", { ...from.owner, order });
  },
};

/** The side view: each task with its marks, files and notes, then the project's own marks. */
export function showTasks(server: Server): Disposable[] {
  const rows = new Rows(() => topRows(server));
  const view = window.createTreeView<Entry>("ctx-lsp.tasks", {
    showCollapseAll: true,
    dragAndDropController: SLOT_DRAGGING,
    treeDataProvider: rows,
  });
  const refresh = () => (view.visible ? rows.update() : rows.drop());
  // A formatter or a rebase moves the rows' lines without changing any record.
  const refreshLater = debounce(500, refresh);
  const files = workspace.createFileSystemWatcher("**");
  return [
    view,
    files,
    view.onDidCollapseElement(({ element }) => rows.drop(element)),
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

async function topRows(server: Server): Promise<Entry[]> {
  // In the workspace's order, so that rows stay put when the cursor enters another root.
  const roots = server.status?.roots ?? server.roots;
  if (roots.length <= 1) return roots[0] ? projectRows(server, roots[0]) : [];
  return roots.map((root) => {
    const entry = new Entry(root.project, State.Expanded);
    entry.key = root.root ?? "";
    entry.iconPath = new ThemeIcon("root-folder");
    entry.contextValue = "root";
    entry.args = { project: root.root };
    entry.children = () => projectRows(server, root);
    return entry;
  });
}

async function projectRows(server: Server, { root: project, task }: Root): Promise<Entry[]> {
  const { mode } = await server.execute("ctx.status", { project });
  const tasks = await server.execute("ctx.task.list", { project });
  const entries = tasks.map((it) => taskEntry(server, project, it, mode));
  const marks = await server.execute("ctx.mark.list", { project });
  const own = marks.filter(({ scope }) => scope === "project");
  if (own.length === 0) return entries;
  const group = new Entry("Project marks", State.Expanded);
  group.iconPath = new ThemeIcon("repo");
  group.args = { project };
  group.children = () => Promise.resolve(own.map((it) => markEntry(it, { project, task }, true)));
  return [...entries, group];
}

function taskEntry(server: Server, project: string | undefined, task: Task, mode: string): Entry {
  const { name, active } = task;
  const owner = { project, task: name };
  const entry = new Entry(name, active ? State.Expanded : State.Collapsed);
  // A new key makes VS Code unfold the task that has become active.
  entry.key = JSON.stringify([project, name, active]);
  const about = active ? mode : joined(count(task.files, "file"), ago(task.lastUsed));
  entry.description = joined(task.finished && `branch ${task.finished}`, about);
  entry.iconPath = active
    ? new ThemeIcon("target", new ThemeColor("charts.blue"))
    : new ThemeIcon(task.finished ? "pass" : "circle-large-outline");
  entry.contextValue = active ? "task.active" : "task.other";
  entry.args = { ...owner, name };
  entry.children = async () => {
    const { files, marks, notes } = await server.execute("ctx.task.show", { project, name });
    const all = marks.map((it) => it.name).filter(isSlot);
    return [
      ...marks
        .toSorted((a, b) => a.name.localeCompare(b.name))
        .map((mark) => {
          const row = markEntry(mark, owner, active);
          if (active && isSlot(mark.name)) row.slot = { name: mark.name, owner, all };
          return row;
        }),
      ...files.map((place) => fileEntry(place, owner)),
      ...notes.map((note) => noteEntry(note, owner, active)),
    ];
  };
  return entry;
}

function fileEntry(place: Place, owner: Owner): Entry {
  const entry = leadingTo(place, fileAndLine(place), owner);
  entry.key = place.uri;
  entry.resourceUri = Uri.parse(place.uri);
  entry.iconPath = ThemeIcon.File;
  entry.description = whereabouts(place);
  return entry;
}

/** Commands act on the active task, so another task's marks and notes have no menu. */
function markEntry(mark: Mark, owner: Owner, editable: boolean): Entry {
  const entry = leadingTo(mark, mark.name, owner);
  entry.key = `mark ${mark.name}`;
  entry.iconPath = markIcon(mark);
  entry.description = joined(markedPlace(mark), whereabouts(mark));
  entry.contextValue = editable ? "mark" : undefined;
  entry.args = { ...owner, name: mark.name, scope: mark.scope };
  // The server knows where the mark is now, and says so if its line is gone.
  if (editable)
    entry.command = { title: "Go There", command: "ctx-lsp.mark.goto", arguments: [entry.args] };
  return entry;
}

function noteEntry({ id, text, pinned, place }: Note, owner: Owner, editable: boolean): Entry {
  const label = shortened(text, 200);
  const entry = place ? leadingTo(place, label, owner) : new Entry(label);
  entry.key = `note ${id}`;
  entry.iconPath = new ThemeIcon(pinned ? "pinned" : "note");
  entry.description = place ? fileAndLine(place) : undefined;
  entry.tooltip = text;
  entry.contextValue = editable ? `note.${pinned ? "pinned" : "plain"}` : undefined;
  entry.args = { ...owner, id };
  return entry;
}

/** With `task`, the server only shows another task's file, which does not join the active one. */
function leadingTo(
  { uri, path, position, preview, status }: Place,
  label: string,
  { project, task }: Owner,
): Entry {
  const entry = new Entry(label);
  entry.args = { project };
  entry.tooltip = [path, preview?.trim()].filter(Boolean).join("\n");
  if (status !== "missing") {
    entry.command = {
      title: "Go There",
      command: "ctx.goto",
      arguments: [{ uri, position, task }],
    };
  }
  return entry;
}
