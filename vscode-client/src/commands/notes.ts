import { window } from "vscode";
import type { Tracker } from "../editor/tracker";
import type { Note } from "../protocol";
import { tell } from "../ui/messages";
import { ask, pick, row } from "../ui/pick";
import { fileAndLine, shortened } from "../ui/text";
import type { Origin } from "./origin";
import type { Commands } from "./register";

const BREAK_SIGNS = ["⏎", "↵", "␤", "¶"];

export function noteCommands(tracker: Tracker): Commands {
  const add =
    (here: boolean): Commands[string] =>
    async (_, pin) => {
      const place = here ? tracker.here() : {};
      const placeHolder = here ? "Note on this line" : "Note on this task";
      const text = await ask(tracker, pin(), { placeHolder, ignoreFocusOut: true });
      if (!text?.trim()) return;
      await (await pin()).run("ctx.note.add", { text, ...place });
      tell("Note added");
    };
  const setPinned = (prompt: string, pinned: boolean) =>
    onNote(
      prompt,
      ({ id }, origin) => origin.run("ctx.note.edit", { id, pinned }),
      (note) => note.pinned !== pinned,
    );

  return {
    "ctx-lsp.note.add": add(false),
    "ctx-lsp.note.addHere": add(true),
    "ctx-lsp.note.edit": onNote("Edit a note", async (note, origin) => {
      const text = await askNewText(note.text);
      if (text) await origin.run("ctx.note.edit", { id: note.id, text });
    }),
    "ctx-lsp.note.pin": setPinned("Pin a note, so that no brief leaves it out", true),
    "ctx-lsp.note.unpin": setPinned("Unpin a note", false),
    "ctx-lsp.note.remove": onNote("Remove a note", ({ id, text }, origin) =>
      origin.runWithUndo(
        "ctx.note.remove",
        { id },
        () => `Removed the note "${shortened(text, 60)}".`,
      ),
    ),
  };
}

/** A command on the note that the side view gave, or else on one that the user picks. */
function onNote(
  prompt: string,
  act: (note: Note, origin: Origin) => Promise<unknown>,
  fits: (note: Note) => boolean = () => true,
): Commands[string] {
  return async ({ id }, pin) => {
    const origin = await pin();
    const notes = (await origin.run("ctx.note.list")).filter(fits);
    const rows = notes.map((it) =>
      row(it, it.text, it.place ? fileAndLine(it.place) : "", it.pinned ? "pinned" : "note"),
    );
    const note =
      notes.find((it) => it.id === id) ?? (await pick({ prompt, empty: "No such notes", rows }));
    if (note) await act(note, origin);
  };
}

/** VS Code's input box drops line breaks, so a sign that the note lacks stands in for them. */
async function askNewText(text: string): Promise<string | undefined> {
  const sign = BREAK_SIGNS.find((it) => !text.includes(it)) ?? BREAK_SIGNS.join("");
  const value = text.replace(/\r\n?|\n/g, sign);
  const prompt = value === text ? "Edit the note" : `Edit the note. ${sign} is a line break.`;
  const typed = await window.showInputBox({ prompt, value, ignoreFocusOut: true });
  return typed?.trim() && typed !== value ? typed.replaceAll(sign, "\n") : undefined;
}
