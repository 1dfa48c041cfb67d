import type { Tracker } from "../editor/tracker";
import type { Result } from "../protocol";
import { tell } from "../ui/messages";
import { askName, pick, row } from "../ui/pick";
import { ago, count, fileName, joined } from "../ui/text";
import type { Origin } from "./origin";
import type { Commands } from "./register";

/** Restoring the task's screen, an earlier one or a snapshot. */
export function screenCommands(tracker: Tracker): Commands {
  return {
    "ctx-lsp.restore": async ({ project }) => tellOf(await tracker.run("ctx.restore", { project })),
    "ctx-lsp.screen.restore": async (_, pin) => {
      const origin = await pin();
      const rows = (await origin.run("ctx.screen.list")).map(({ id, paths, files, time }) =>
        row(id, paths.join(", "), joined(count(files, "file"), ago(time))),
      );
      const prompt = "Restore an earlier screen";
      const screen = await pick({ prompt, empty: "No earlier screens", rows });
      if (screen) tellOf(await origin.run("ctx.restore", { screen }));
    },
    "ctx-lsp.snapshot.save": async ({ name }, pin) => {
      name ??= await askName(tracker, pin(), "snapshot");
      if (name === undefined) return;
      const origin = await pin();
      await origin.runWithUndo(
        "ctx.snapshot.save",
        { name: name || undefined },
        (saved) => `Replaced the snapshot "${saved.name}".`,
      );
      tell("Snapshot saved");
    },
    "ctx-lsp.snapshot.restore": async ({ name }, pin) => {
      const origin = await pin();
      name ??= await pickSnapshot(origin, "Restore a snapshot");
      if (name) tellOf(await origin.run("ctx.restore", { snapshot: name }));
    },
    "ctx-lsp.snapshot.remove": async ({ name }, pin) => {
      const origin = await pin();
      name ??= await pickSnapshot(origin, "Remove a snapshot");
      if (!name) return;
      await origin.runWithUndo(
        "ctx.snapshot.remove",
        { name },
        () => `Removed the snapshot "${name}".`,
      );
    },
  };
}

async function pickSnapshot(origin: Origin, prompt: string): Promise<string | undefined> {
  const rows = (await origin.run("ctx.snapshot.list")).map(({ name, files, time }) =>
    row(name, name, joined(count(files, "file"), ago(time))),
  );
  return pick({ prompt, empty: "No snapshots yet", rows });
}

function tellOf({ opened, missing }: Result<"ctx.restore">): void {
  if (missing.length > 0) tell(`Missing: ${missing.map(fileName).join(", ")}`);
  else if (opened.length === 0) tell("Nothing to restore");
}
