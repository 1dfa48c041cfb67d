import { window } from "vscode";
import type { Tracker } from "../editor/tracker";
import type { Note } from "../protocol";
import { tell } from "../ui/messages";
import { pick, row } from "../ui/pick";
import { fileAndLine } from "../ui/text";
import type { Args, Commands } from "./register";

export function noteCommands(tracker: Tracker): Commands {
  const add = (here: boolean) => async () => {
    const text = await window.showInputBox({
      placeHolder: here ? "Note on this line" : "Note on this task",
    });
    if (!text?.trim()) return;
    await (here
      ? tracker.runHere("ctx.note.add", { text, here })
      : tracker.run("ctx.note.add", { text }));
    tell("Note added");
  };
  /** A command on the note that the side view gave, or else on one that the user picks. */
  const onNote =
    (
      prompt: string,
      act: (note: Note) => Promise<unknown>,
      fits: (note: Note) => boolean = () => true,
    ) =>
    async ({ id }: Args) => {
      const notes = (await tracker.run("ctx.note.list")).filter(fits);
      const rows = notes.map((it) =>
        row(it, it.text, it.place ? fileAndLine(it.place) : "", it.pinned ? "pinned" : "note"),
      );
      const note =
        notes.find((it) => it.id === id) ?? (await pick({ prompt, empty: "No such notes", rows }));
      if (note) await act(note);
    };
  const setPinned = (prompt: string, pinned: boolean) =>
    onNote(
      prompt,
      ({ id }) => tracker.run("ctx.note.edit", { id, pinned }),
      (note) => note.pinned !== pinned,
    );

  return {
    "ctx-lsp.note.add": add(false),
    "ctx-lsp.note.addHere": add(true),
    "ctx-lsp.note.edit": onNote("Edit a note", async ({ id, text: value }) => {
      const text = await window.showInputBox({ prompt: "Edit the note", value });
      if (text?.trim() && text !== value) await tracker.run("ctx.note.edit", { id, text });
    }),
    "ctx-lsp.note.pin": setPinned("Pin a note, so that no brief leaves it out", true),
    "ctx-lsp.note.unpin": setPinned("Unpin a note", false),
    "ctx-lsp.note.remove": onNote("Remove a note", ({ id }) =>
      tracker.run("ctx.note.remove", { id }),
    ),
  };
}
