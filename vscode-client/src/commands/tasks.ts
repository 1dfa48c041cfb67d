import { window } from "vscode";
import type { Tracker } from "../editor/tracker";
import type { Command, Task } from "../protocol";
import type { Server } from "../server/server";
import { confirm, tell } from "../ui/messages";
import { askName, pick, pickWithPreview, type Row, row } from "../ui/pick";
import { ago, count, joined, literal } from "../ui/text";
import type { Args, Commands } from "./register";

export function taskRow({ name, active, archived, files, lastUsed }: Task): Row<string> {
  const about = joined(
    count(files, "file"),
    active ? "current" : ago(lastUsed),
    archived && "archived",
  );
  return row(name, name, about, active ? "target" : archived ? "archive" : "circle-large-outline");
}

export function taskCommands(tracker: Tracker, server: Server): Commands {
  const pickOther = async (prompt: string) => {
    const others = (await tracker.run("ctx.task.list")).filter(({ active }) => !active);
    return pick({ prompt, empty: "There is no other task", rows: others.map(taskRow) });
  };
  const pickDestination = async () => {
    const tasks = await tracker.run("ctx.task.list", { archived: true });
    // The task before this one comes first, so that Enter alone goes back to it.
    const rank = ({ active, archived }: Task) => Number(active) + 2 * Number(archived);
    const rows = tasks
      .toSorted((a, b) => rank(a) - rank(b))
      .map((task) => ({
        ...taskRow(task),
        place: async () => (await server.execute("ctx.task.show", { name: task.name })).files[0],
      }));
    const create = (name: string) => row(name, `New task "${name}"`, "", "add");
    return pickWithPreview(tracker, {
      prompt: "Switch to a task, or name a new one",
      rows,
      create,
    });
  };
  const withNewName =
    (command: "ctx.task.rename" | "ctx.task.copy", verb: string) => async (args: Args) => {
      const name = args.name ?? server.status?.task;
      const to = await window.showInputBox({ prompt: `${verb} the task to`, value: name });
      if (to?.trim() && to !== name) await tracker.run(command, { name, to: to.trim() });
    };

  return {
    "ctx-lsp.task.switch": async (args) => {
      const name = args.name ?? (await pickDestination());
      if (name) await tracker.run("ctx.task.switch", { ...args, name });
    },
    "ctx-lsp.task.new": async () => {
      const name = await askName("task");
      if (name === undefined) return;
      const rows = [
        row(false, "Start with no files", "", "new-file"),
        row(true, "Keep the open files", "", "files"),
      ];
      const keep = await pick({ prompt: "How should the task start?", rows });
      if (keep !== undefined) await tracker.run("ctx.task.new", { name: name || undefined, keep });
    },
    "ctx-lsp.task.previous": () => tracker.run("ctx.task.previous"),
    "ctx-lsp.task.undo": () => tracker.run("ctx.task.undo"),
    "ctx-lsp.task.rename": withNewName("ctx.task.rename", "Rename"),
    "ctx-lsp.task.copy": withNewName("ctx.task.copy", "Copy"),
    "ctx-lsp.task.archive": async ({ name }) => {
      name ??= await pickOther("Archive a task");
      if (name) await tracker.run("ctx.task.archive", { name });
    },
    "ctx-lsp.task.remove": async ({ name }) => {
      name ??= await pickOther("Remove a task");
      const detail = "Its trail, marks, notes and values go with it. Your files are not touched.";
      if (name && (await confirm(`Remove the task "${name}"?`, detail, "Remove"))) {
        await tracker.run("ctx.task.remove", { name });
      }
    },

    "ctx-lsp.mode.switch": async ({ name }) => {
      if (!name) {
        const rows = (await tracker.run("ctx.mode.list")).map((mode) =>
          row(mode.name, mode.name, mode.description, mode.active ? "check" : "blank"),
        );
        rows.push(row("auto", "auto", "Let the mode follow what you do", "blank"));
        name = await pick({ prompt: "Switch mode", rows });
      }
      if (name) await tracker.run("ctx.mode.switch", { name });
    },
    "ctx-lsp.suggestion.answer": async () => {
      const suggestion = server.status?.suggestion;
      if (!suggestion) {
        tell("Nothing is suggested just now");
        return;
      }
      const target = joined(suggestion.task, suggestion.mode);
      const rows: Row<Command>[] = [
        {
          ...row("ctx.suggestion.accept" as const, `Switch to ${target}`, "", "check"),
          detail: literal(suggestion.reasons.join(" ")),
        },
        row(
          "ctx.suggestion.dismiss" as const,
          "Dismiss",
          "Not suggested again while in this task",
          "close",
        ),
      ];
      const answer = await pick({ prompt: `This looks like ${target}`, rows });
      if (answer) await tracker.run(answer);
    },
  };
}
