import { window } from "vscode";
import type { Tracker } from "../editor/tracker";
import type { Root, Status, Task } from "../protocol";
import type { Server } from "../server/server";
import { confirm, inform, tell } from "../ui/messages";
import { askName, heading, pick, pickWithPreview, type Row, row } from "../ui/pick";
import { ago, count, joined } from "../ui/text";
import type { Origin } from "./origin";
import type { Commands } from "./register";

export function taskRow({ name, active, archived, finished, files, lastUsed }: Task): Row<string> {
  const about = joined(
    count(files, "file"),
    active ? "current" : ago(lastUsed),
    finished && `branch ${finished}`,
    archived && "archived",
  );
  return row(name, name, about, active ? "target" : archived ? "archive" : "circle-large-outline");
}

/** A task, and the root that it is in. */
interface Destination {
  project?: string;
  name: string;
}

export async function pickTask(origin: Origin, prompt: string): Promise<string | undefined> {
  return pick({
    prompt,
    rows: (await origin.run("ctx.task.list", { archived: true })).map(taskRow),
  });
}

/** A mistyped name makes a task too, and its empty screen would look like lost work. */
function tellIfNew({ task, created }: Status): void {
  if (created) tell(`Started the new task "${task}"`);
}

async function pickOther(origin: Origin, prompt: string): Promise<string | undefined> {
  const others = (await origin.run("ctx.task.list")).filter(({ active }) => !active);
  return pick({ prompt, empty: "There is no other task", rows: others.map(taskRow) });
}

function withNewName(command: "ctx.task.rename" | "ctx.task.copy", verb: string): Commands[string] {
  return async (args, pin) => {
    const origin = await pin();
    const name = args.name ?? origin.task;
    const to = await window.showInputBox({ prompt: `${verb} the task to`, value: name });
    if (to?.trim() && to !== name) await origin.run(command, { name, to: to.trim() });
  };
}

export function taskCommands(tracker: Tracker, server: Server): Commands {
  const destinationsIn = async ({ root: project }: Root): Promise<Row<Destination>[]> => {
    const tasks = await server.execute("ctx.task.list", { project, archived: true });
    // The task before this one comes first, so that Enter alone goes back to it.
    const rank = ({ active, archived }: Task) => Number(active) + 2 * Number(archived);
    return tasks
      .toSorted((a, b) => rank(a) - rank(b))
      .map((task) => ({
        ...taskRow(task),
        value: { project, name: task.name },
        place: async () =>
          (await server.execute("ctx.task.show", { project, name: task.name })).files[0],
      }));
  };
  const destinations = async ({ project }: Origin) => {
    const roots = server.roots.toSorted(
      (a, b) => Number(b.root === project) - Number(a.root === project),
    );
    const several = roots.length > 1;
    const rows: Row<Destination>[] = [];
    for (const root of roots) {
      if (several) rows.push(heading(root.project));
      rows.push(...(await destinationsIn(root)));
    }
    return rows;
  };
  const pickDestination = (pin: () => Promise<Origin>) => {
    let inRoot = "";
    const create = (name: string) =>
      row<Destination>({ name }, `New task "${name}"`, inRoot, "add");
    const prompt = "Switch to a task, or name a new one";
    return pickWithPreview(tracker, { prompt, create }, async () => {
      const origin = await pin();
      const own = server.roots.find(({ root }) => root === origin.project);
      if (own && server.roots.length > 1) inRoot = `in ${own.project}`;
      return destinations(origin);
    });
  };

  return {
    "ctx-lsp.task.switch": async ({ name, keep }, pin) => {
      const destination = name ? { name } : await pickDestination(pin);
      if (!destination) return;
      tellIfNew(await (await pin()).run("ctx.task.switch", { ...destination, keep }));
    },
    "ctx-lsp.task.new": async (_, pin) => {
      const name = await askName(tracker, pin(), "task");
      if (name === undefined) return;
      const origin = await pin();
      const rows = [
        row(false, "Start with no files", "", "new-file"),
        row(true, "Keep the open files", "", "files"),
      ];
      const keep = await pick({ prompt: "How should the task start?", rows });
      if (keep === undefined) return;
      tellIfNew(await origin.run("ctx.task.new", { name: name || undefined, keep }));
    },
    "ctx-lsp.task.previous": () => tracker.run("ctx.task.previous"),
    "ctx-lsp.task.undo": () => tracker.run("ctx.task.undo"),
    "ctx-lsp.task.rename": withNewName("ctx.task.rename", "Rename"),
    "ctx-lsp.task.copy": withNewName("ctx.task.copy", "Copy"),
    "ctx-lsp.task.archive": async ({ name }, pin) => {
      const origin = await pin();
      name ??= await pickOther(origin, "Archive a task");
      if (name) await origin.run("ctx.task.archive", { name });
    },
    "ctx-lsp.task.archiveFinished": async (_, pin) => {
      const archived = await (await pin()).run("ctx.task.archiveFinished");
      const names = archived.map(({ name }) => `"${name}"`).join(", ");
      inform(
        names
          ? `Archived ${names}. Switching to a task brings it back.`
          : "No task to archive: each is in use, or its branch is neither merged nor deleted.",
      );
    },
    "ctx-lsp.task.remove": async ({ name }, pin) => {
      const origin = await pin();
      name ??= await pickOther(origin, "Remove a task");
      if (!name) return;
      const tasks = await origin.run("ctx.task.list", { archived: true });
      const windows = tasks.find((it) => it.name === name)?.windows;
      const detail =
        (windows ? `It is in use in ${count(windows, "other window")}. ` : "") +
        "It goes to the trash for seven days, with its trail, marks, notes and values. " +
        "Your files are not touched.";
      if (await confirm(`Remove the task "${name}"?`, detail, "Remove")) {
        await origin.runWithUndo("ctx.task.remove", { name }, () => `Removed the task "${name}".`);
      }
    },
  };
}
