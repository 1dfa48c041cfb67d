import { window } from "vscode";
import type { Tracker } from "../editor/tracker";
import { activeFileEditor, uriOf } from "../editor/workbench";
import { confirm, tell } from "../ui/messages";
import { pick, row } from "../ui/pick";
import { count, fileName } from "../ui/text";
import type { Commands } from "./register";
import { taskRow } from "./tasks";

type Target = [what: string, args: object];
type Question = () => Promise<Target | undefined>;

export function forgetCommands(tracker: Tracker): Commands {
  const askTask: Question = async () => {
    const rows = (await tracker.run("ctx.task.list", { archived: true })).map(taskRow);
    const task = await pick({ prompt: "Forget a task", rows });
    return task ? [`the task "${task}"`, { task }] : undefined;
  };
  return {
    "ctx-lsp.forget": async () => {
      const rows = [
        row(askMinutes, "The last few minutes", "", "history"),
        row(askTask, "A task", "", "target"),
        row(
          known(["everything about this project", { all: true }]),
          "Everything about this project",
          "",
          "trash",
        ),
      ];
      const editor = activeFileEditor();
      if (editor) {
        const uri = uriOf(editor);
        rows.unshift(row(known([fileName(uri), { uri }]), "This file", fileName(uri), "file"));
      }
      const question = await pick({ prompt: "What should be forgotten?", rows });
      const target = await question?.();
      if (!target) return;
      const [what, args] = target;
      const detail = "What ctx-lsp remembers of it is erased for good. Your files are not touched.";
      if (!(await confirm(`Forget ${what}?`, detail, "Forget"))) return;
      await tracker.run("ctx.forget", args);
      tell(`Forgot ${what}`);
    },
  };
}

function known(target: Target): Question {
  return () => Promise.resolve(target);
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
