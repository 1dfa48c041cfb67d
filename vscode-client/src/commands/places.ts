import type { Tracker } from "../editor/tracker";
import type { Command, Place } from "../protocol";
import { tell } from "../ui/messages";
import { askName, pick, pickWithPreview, placeRow, row } from "../ui/pick";
import { ago, count, fileAndLine, fileName, joined } from "../ui/text";
import type { Args, Commands } from "./register";

export function placeCommands(tracker: Tracker): Commands {
  const move = async (command: "ctx.back" | "ctx.forward" | "ctx.lastEdit", nowhere: string) => {
    const place = await tracker.run(command);
    if (!place) tell(nowhere);
    else if (place.status === "gone") tell("That line was deleted; this is the nearest one");
  };
  const goToOneOf = async (places: Place[], prompt: string, empty: string) => {
    const rows = places.map((place) => placeRow(place));
    const place = await pickWithPreview(tracker, { prompt, empty, rows });
    if (place) await tracker.run("ctx.goto", { uri: place.uri, position: place.position });
  };
  const onMark = (command: Command, prompt: string) => async (args: Args) => {
    let mark: Args | undefined = args;
    if (!mark.name) {
      const rows = (await tracker.run("ctx.mark.list")).map((it) => placeRow(it, it.name));
      mark = await pickWithPreview(tracker, { prompt, empty: "No marks yet", rows });
    }
    if (mark) await tracker.run(command, { name: mark.name, scope: mark.scope });
  };
  const pickSnapshot = async (prompt: string) => {
    const rows = (await tracker.run("ctx.snapshot.list")).map(({ name, files, time }) =>
      row(name, name, joined(count(files, "file"), ago(time))),
    );
    return pick({ prompt, empty: "No snapshots yet", rows });
  };
  const restore = async (snapshot?: string) => {
    const { opened, missing } = await tracker.run("ctx.restore", { snapshot });
    if (missing.length > 0) tell(`Missing: ${missing.map(fileName).join(", ")}`);
    else if (opened.length === 0) tell("Nothing to restore");
  };

  return {
    "ctx-lsp.back": () => move("ctx.back", "No earlier place"),
    "ctx-lsp.forward": () => move("ctx.forward", "No later place"),
    "ctx-lsp.lastEdit": () => move("ctx.lastEdit", "No edit yet"),
    "ctx-lsp.trail": async () =>
      goToOneOf(
        await tracker.run("ctx.trail", { limit: 200 }),
        "Go to a place on the trail",
        "No trail yet",
      ),
    "ctx-lsp.recent": async () =>
      goToOneOf(
        await tracker.run("ctx.recent", { limit: 200 }),
        "Go to a recent file",
        "No other files yet",
      ),
    "ctx-lsp.review.list": async () =>
      goToOneOf(
        await tracker.run("ctx.review.list"),
        "Go to a reviewed file",
        "Nothing reviewed yet",
      ),
    "ctx-lsp.restore": () => restore(),

    "ctx-lsp.mark.set": async (args) => {
      const name = args.name ?? (await askName("mark", "1 to 9 are this task's slots. "));
      if (name === undefined) return;
      const mark = await tracker.runHere("ctx.mark.set", { ...args, name: name || undefined });
      tell(`Marked ${fileAndLine(mark)}`);
    },
    "ctx-lsp.mark.goto": onMark("ctx.mark.goto", "Go to a mark"),
    "ctx-lsp.mark.remove": onMark("ctx.mark.remove", "Remove a mark"),

    "ctx-lsp.snapshot.save": async ({ name }) => {
      name ??= await askName("snapshot");
      if (name === undefined) return;
      await tracker.run("ctx.snapshot.save", { name: name || undefined });
      tell("Snapshot saved");
    },
    "ctx-lsp.snapshot.restore": async ({ name }) => {
      name ??= await pickSnapshot("Restore a snapshot");
      if (name) await restore(name);
    },
    "ctx-lsp.snapshot.remove": async ({ name }) => {
      name ??= await pickSnapshot("Remove a snapshot");
      if (name) await tracker.run("ctx.snapshot.remove", { name });
    },
  };
}
