import { commands, window } from "vscode";
import { ErrorCodes, ResponseError } from "vscode-languageclient";
import type { Tracker } from "../editor/tracker";
import { offer, tell } from "../ui/messages";
import { askName, pickWithPreview, placeRow } from "../ui/pick";
import { isSlot, markedPlace, markIcon, markTitle } from "../ui/text";
import type { Origin } from "./origin";
import type { Args, Commands } from "./register";

export function markCommands(tracker: Tracker): Commands {
  /** The mark that the arguments name, or else one that the user picks. */
  const choose = async (pin: () => Promise<Origin>, { name, scope }: Args, prompt: string) => {
    if (name) return { name, scope };
    const mark = await pickWithPreview(tracker, { prompt, empty: "No marks yet" }, async () => {
      const marks = await (await pin()).run("ctx.mark.list");
      return marks.map((it) => ({
        ...placeRow(it, it.name, markedPlace(it)),
        iconPath: markIcon(it),
      }));
    });
    return mark && { name: mark.name, scope: mark.scope };
  };
  const step =
    (command: "ctx.mark.next" | "ctx.mark.previous") =>
    async ({ count }: Args) => {
      if (!(await tracker.run(command, { count }))) tell("No mark to go to");
    };

  return {
    "ctx-lsp.mark.set": async ({ name, scope, wholeFile }, pin) => {
      const place = tracker.here();
      name ??= await askName(tracker, pin(), "mark", "1 to 9 are this task's slots. ");
      if (name === undefined) return;
      const origin = await pin();
      scope ??= isSlot(name) ? "task" : "project";
      const mark = await origin.runWithUndo(
        "ctx.mark.set",
        { ...place, name: name || undefined, scope, wholeFile },
        (it) => `Replaced ${markTitle(it.name)}.`,
      );
      tell(`Marked ${markedPlace(mark)}`);
    },
    "ctx-lsp.mark.goto": async (args, pin) => {
      const { name, scope, project } = args;
      if (name) {
        await tracker.run("ctx.mark.goto", { name, scope, project }).catch(explainEmptySlot(name));
        return;
      }
      const mark = await choose(pin, args, "Go to a mark");
      if (mark) await (await pin()).run("ctx.mark.goto", mark);
    },
    "ctx-lsp.mark.next": step("ctx.mark.next"),
    "ctx-lsp.mark.previous": step("ctx.mark.previous"),
    "ctx-lsp.mark.rename": async (args, pin) => {
      const mark = await choose(pin, args, "Rename a mark");
      if (!mark) return;
      const origin = await pin();
      const prompt = "Rename the mark to. 1 to 9 are this task's slots.";
      const to = (await window.showInputBox({ prompt, value: mark.name }))?.trim();
      if (!to || to === mark.name) return;
      await origin.runWithUndo(
        "ctx.mark.rename",
        { ...mark, to },
        () => `Replaced ${markTitle(to)}.`,
      );
    },
    "ctx-lsp.mark.remove": async (args, pin) => {
      const mark = await choose(pin, args, "Remove a mark");
      if (!mark) return;
      const origin = await pin();
      await origin.runWithUndo("ctx.mark.remove", mark, () => `Removed ${markTitle(mark.name)}.`);
    },
    "ctx-lsp.slot.add": async ({ wholeFile }) => {
      const slot = await tracker.run("ctx.slot.add", { ...tracker.here(), wholeFile });
      tell(`Slot ${slot.name} is ${markedPlace(slot)}`);
    },
    "ctx-lsp.slot.arrange": async ({ order }, pin) =>
      (await pin()).run("ctx.slot.arrange", { order }),
  };
}

function explainEmptySlot(name: string): (error: unknown) => void {
  return (error) => {
    const isUnknown = error instanceof ResponseError && error.code === ErrorCodes.InvalidParams;
    if (!isUnknown || !isSlot(name)) throw error;
    offer(
      `Slot ${name} is empty. "Ctx: Set Mark" with the name ${name} sets it at the cursor, and ` +
        '"Ctx: Add File to Slots" fills the next free one.',
      "Set It Here",
      () => commands.executeCommand("ctx-lsp.mark.set", { name }),
    );
  };
}
