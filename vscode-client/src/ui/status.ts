import { commands, type Disposable, StatusBarAlignment, window } from "vscode";
import { activeFileEditor, normalize, uriOf } from "../editor/workbench";
import { background } from "../log";
import type { Status } from "../protocol";
import type { Server } from "../server/server";
import { count, literal, progress, suggested } from "./text";

type Content = [text: string, tooltip: string, command?: string] | undefined;

const MODE_ICONS: Record<string, string> = {
  code: "code",
  debug: "debug-alt",
  review: "git-compare",
};

/** The task, the mode, the review, and whatever the server is quietly offering. */
export function showStatus(server: Server): Disposable[] {
  const items = Object.entries({ task, mode, review, unrecorded, offer }).map(
    ([id, content], index) => {
      // Close priorities keep them side by side.
      const item = window.createStatusBarItem(id, StatusBarAlignment.Left, 10 - index / 1000);
      item.name = `Ctx ${id}`;
      return { item, content };
    },
  );
  const update = () => {
    background(commands.executeCommand("setContext", "ctx-lsp.running", !!server.status));
    for (const { item, content } of items) {
      const shown = content(server.status);
      if (shown) {
        [item.text, item.tooltip, item.command] = shown;
        item.show();
      } else item.hide();
    }
  };
  update();
  return [
    server.onDidChangeStatus(update),
    window.onDidChangeActiveTextEditor(update),
    ...items.map(({ item }) => item),
  ];
}

function task(status: Status | undefined): Content {
  if (!status) {
    const tooltip = "ctx-lsp is not running. Click to start it.";
    return ["$(circle-slash) ctx", tooltip, "ctx-lsp.server.restart"];
  }
  const root = (status.roots?.length ?? 0) > 1 ? `${status.project}: ` : "";
  return [`$(target) ${literal(root + status.task)}`, "Switch task", "ctx-lsp.task.switch"];
}

function mode(status: Status | undefined): Content {
  if (!status) return undefined;
  const icon = status.recording ? (MODE_ICONS[status.mode] ?? "symbol-misc") : "eye-closed";
  const [text, command] = [`$(${icon}) ${literal(status.mode)}`, "ctx-lsp.mode.switch"];
  if (!status.recording) return [text, "Nothing is being recorded. Click to switch mode.", command];
  if (!status.held) return [text, "Switch mode", command];
  return [
    `${text} (held)`,
    "A diff or a debugger does not change it. Click to let it go.",
    command,
  ];
}

function review(status: Status | undefined): Content {
  if (!status?.review) return undefined;
  const tooltip = "Files ticked off in the review. Click for the checklist.";
  return [`$(checklist) ${progress(status.review)}`, tooltip, "ctx-lsp.review.start"];
}

function unrecorded(status: Status | undefined): Content {
  const editor = activeFileEditor();
  const file = editor && status?.unrecorded?.find(({ uri }) => normalize(uri) === uriOf(editor));
  if (!file) return undefined;
  const text = "$(eye-closed) Not recorded";
  if (file.reason === "excluded") return [text, "This file is excluded in your privacy settings."];
  const why = file.reason === "private" ? "was opened in private" : "was forgotten";
  return [text, `This file ${why}. Click to record it from now on.`, "ctx-lsp.file.record"];
}

function offer(status: Status | undefined): Content {
  if (status?.suggestion) {
    const text = `$(arrow-swap) Switch to ${literal(suggested(status))}?`;
    return [text, status.suggestion.reasons.join("\n"), "ctx-lsp.suggestion.answer"];
  }
  if (!status?.restorable) return undefined;
  if (status.offersChanges) {
    const text = `$(git-branch) Open ${count(status.restorable, "changed file")}`;
    return [text, "Open the files that this branch has changed", "ctx-lsp.restore"];
  }
  const text = `$(history) Restore ${count(status.restorable, "file")}`;
  return [text, "Reopen this task's files where you left them", "ctx-lsp.restore"];
}
