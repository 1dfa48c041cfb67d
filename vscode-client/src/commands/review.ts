import { commands, env } from "vscode";
import { closeDiffs, fileInFront, showChange } from "../editor/diffs";
import type { Tracker } from "../editor/tracker";
import { normalize } from "../editor/workbench";
import { branches } from "../git";
import type { ReviewFile } from "../protocol";
import { offer, Refusal, tell } from "../ui/messages";
import { heading, pick, row } from "../ui/pick";
import { count, fileName } from "../ui/text";
import type { Origin } from "./origin";
import type { Args, Commands } from "./register";

/** The checklist of a branch's changes. */
export function reviewCommands(tracker: Tracker): Commands {
  const goToNext = async (origin: Origin) => {
    const file = await tracker.runUnshown("ctx.review.next", { project: origin.project });
    if (file) await show(origin, file);
    else offer("Every file is ticked off.", "End Review", () => end(origin));
  };
  const tick =
    (undo: boolean) =>
    async ({ uri = fileInFront() }: Args) => {
      if (!uri) throw new Refusal("Open one of the changed files first.");
      await tracker.run("ctx.review.done", { uri, undo });
      tell(`${undo ? "Unticked" : "Ticked off"} ${fileName(uri)}`);
    };

  return {
    "ctx-lsp.review.start": async (_, pin) => {
      const origin = await pin();
      const files = await origin.run("ctx.review.files");
      const { review } = await origin.read("ctx.status");
      // Naming a base begins a review, and one that is under way keeps its own.
      await present(origin, review || files.length === 0 ? files : await compareWith(origin, ""));
    },
    "ctx-lsp.review.base": async ({ base }, pin) => {
      const origin = await pin();
      base ??= await pickBase(origin);
      if (base === undefined) return;
      const files = await compareWith(origin, base);
      await closeDiffs(origin.project);
      await present(origin, files);
    },
    "ctx-lsp.review.open": async ({ uri }, pin) => {
      const origin = await pin();
      // A row may be older than the file's last change.
      const files = await origin.run("ctx.review.files");
      const file = files.find((it) => normalize(it.uri) === uri);
      if (file) await show(origin, file);
    },
    "ctx-lsp.review.openFile": ({ uri, position }) => tracker.run("ctx.goto", { uri, position }),
    "ctx-lsp.review.next": async (_, pin) => goToNext(await pin()),
    "ctx-lsp.review.done": tick(false),
    "ctx-lsp.review.undo": tick(true),
    "ctx-lsp.review.doneAndNext": async (args, pin) => {
      await tick(false)(args);
      await goToNext(await pin());
    },
    "ctx-lsp.review.comments": async (_, pin) => {
      const { markdown } = await (await pin()).run("ctx.review.comments");
      if (!markdown) throw new Refusal('No comments yet. "Ctx: Add Note on This Line" makes one.');
      await env.clipboard.writeText(markdown);
      tell("Copied the comments as Markdown");
    },
    "ctx-lsp.review.end": async (_, pin) => end(await pin()),
  };
}

function compareWith(origin: Origin, base: string): Promise<ReviewFile[]> {
  return origin.run("ctx.review.files", { base });
}

async function present(origin: Origin, files: ReviewFile[]): Promise<void> {
  const { project } = origin;
  const { recording, mode } = await origin.read("ctx.status");
  if (!recording) throw new Refusal(`The mode ${mode} records nothing, so it keeps no review.`);
  if (files.length === 0) {
    offer("There are no changes to review.", "Choose Base", () =>
      commands.executeCommand("ctx-lsp.review.base", { project }),
    );
    return;
  }
  // The view must be there before it can be focused, and the status that brings it may be late.
  await commands.executeCommand("setContext", "ctx-lsp.reviewing", true);
  await commands.executeCommand("ctx-lsp.checklist.focus");
  tell(`${count(files.filter((it) => it.review !== "done").length, "file")} to review`);
}

async function show(origin: Origin, file: ReviewFile): Promise<void> {
  const { review, root } = await origin.read("ctx.status");
  if (review && root) await showChange(file, root, review.base);
}

async function end(origin: Origin): Promise<void> {
  await closeDiffs(origin.project);
  const { review, mode } = await origin.run("ctx.review.end");
  tell(
    review ? `The checklist stays while the mode is ${mode}` : "Review ended. Its ticks are kept",
  );
}

async function pickBase(origin: Origin): Promise<string | undefined> {
  const { root, branch } = await origin.read("ctx.status");
  const others = root && branch ? (await branches(root)).filter((it) => it !== branch) : [];
  return pick({
    prompt: "Review the changes since a branch, tag or commit",
    rows: [
      row("", "The default branch", "All of this branch's changes", "repo"),
      row("HEAD", "HEAD", "Only what is not committed", "git-commit"),
      heading("Branches"),
      ...others.map((name) => row(name, name, "", "git-branch")),
    ],
    create: (name) => row(name, `Since "${name}"`, "", "git-commit"),
  });
}
