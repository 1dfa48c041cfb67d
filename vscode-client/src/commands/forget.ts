import { window } from "vscode";
import type { Tracker } from "../editor/tracker";
import { activeFileEditor, uriOf } from "../editor/workbench";
import { confirm, tell } from "../ui/messages";
import { pick, row } from "../ui/pick";
import { ago, count, fileName, joined, shortened } from "../ui/text";
import type { Origin } from "./origin";
import type { Commands } from "./register";
import { pickTask } from "./tasks";

type Target = [what: string, args: object];
type Question = (origin: Origin) => Promise<Target | undefined>;

const ICONS: Record<string, string> = {
  mark: "bookmark",
  note: "note",
  snapshot: "device-camera",
  task: "target",
};

/** Erasing, and the ways back from it. */
export function forgetCommands(tracker: Tracker): Commands {
  return {
    "ctx-lsp.forget": async (_, pin) => {
      const origin = await pin();
      const target = await askTarget(origin);
      if (!target) return;
      const [what, args] = target;
      const plan = await origin.run("ctx.forget", { ...args, dryRun: true });
      if (plan.records === 0) {
        tell(`Nothing is remembered of ${what}`);
        return;
      }
      const copies = plan.copies?.map((name) => `"${name}"`).join(", ");
      const detail =
        `This erases ${plan.summary}, for good. Your files are not touched.` +
        (copies ? ` Tasks that you copied by hand keep their own copy: ${copies}.` : "");
      if (!(await confirm(`Forget ${what}?`, detail, "Forget"))) return;
      tell(`Forgot ${(await origin.run("ctx.forget", args)).summary}`);
    },
    "ctx-lsp.file.record": async () => {
      const { uri } = tracker.here();
      await tracker.run("ctx.file.record", { uri });
      tell(`Recording ${fileName(uri)}`);
    },
    "ctx-lsp.trash.restore": async ({ id }, pin) => {
      const origin = await pin();
      const rows = (await origin.run("ctx.trash.list")).map(({ id, kind, name, task, time }) =>
        row(id, shortened(name, 100), joined(kind, task, `removed ${ago(time)}`), ICONS[kind]),
      );
      id ??= await pick({ prompt: "Restore from the trash", empty: "The trash is empty", rows });
      if (id) await origin.bringBack(id);
    },
  };
}

async function askTarget(origin: Origin): Promise<Target | undefined> {
  const editor = activeFileEditor();
  const { project } = await origin.read("ctx.status");
  const rows = [
    row(askMinutes, "The last few minutes", "", "history"),
    row(askTask, "A task", "", "target"),
    row(known("excluded files", { excluded: true }), "Excluded files", "", "eye-closed"),
    row(
      known(`everything about ${project}`, { all: true }),
      "Everything about this project",
      project,
      "trash",
    ),
  ];
  if (editor) {
    const uri = uriOf(editor);
    rows.unshift(row(known(fileName(uri), { uri }), "This file", fileName(uri), "file"));
  }
  return (await pick<Question>({ prompt: "What should be forgotten?", rows }))?.(origin);
}

function known(...target: Target): Question {
  return () => Promise.resolve(target);
}

async function askTask(origin: Origin): Promise<Target | undefined> {
  const task = await pickTask(origin, "Forget a task");
  return task ? [`the task "${task}"`, { task }] : undefined;
}

async function askMinutes(): Promise<Target | undefined> {
  const text = await window.showInputBox({
    prompt: "How many minutes?",
    value: "15",
    validateInput: (typed) =>
      /^[1-9]\d*$/.test(typed) ? undefined : "Type a whole number above 0.",
  });
  const minutes = Number(text);
  return text ? [`the last ${count(minutes, "minute")}`, { minutes }] : undefined;
}
