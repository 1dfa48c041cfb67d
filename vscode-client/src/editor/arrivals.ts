import { createHash } from "node:crypto";
import { type Memento, type TextEditor, window } from "vscode";
import { background } from "../log";
import type { Place } from "../protocol";
import type { Server } from "../server/server";
import { activeFileEditor, editorIn, eventsDelivered, fileTabs, uriOf } from "./workbench";

const LAST_CURSOR = "lastCursor";

/**
 * Knows which tabs have a cursor that is up to date. Any other has VS Code's own memory of it, which
 * knows nothing of other editors, tasks or changes to the file.
 */
export class Arrivals {
  private readonly placed = new Set<string>();
  private readonly steered = new WeakSet<TextEditor>();

  constructor(
    private readonly server: Server,
    private readonly state: Memento,
  ) {
    // `code --goto`, or a quick user, can move the cursor before any extension is running.
    const editor = activeFileEditor();
    const last = state.get<[string, number]>(LAST_CURSOR);
    if (editor && last) {
      const [file, line] = signature(editor);
      const reopened =
        file === last[0] && line === Math.min(last[1], editor.document.lineCount - 1);
      if (!reopened && line > 0) this.steer(editor);
    }
  }

  /** The user, or a command such as Go to Definition, has chosen this editor's position. */
  steer(editor: TextEditor): void {
    this.steered.add(editor);
  }

  markPlaced(uri: string): void {
    this.placed.add(uri);
  }

  reset(): void {
    this.placed.clear();
  }

  forgetClosed(): void {
    const open = new Set(fileTabs().map(({ uri }) => uri));
    for (const uri of this.placed) if (!open.has(uri)) this.placed.delete(uri);
  }

  rememberCursor(): void {
    const editor = activeFileEditor();
    if (editor && this.server.status?.recording) {
      background(this.state.update(LAST_CURSOR, signature(editor)));
    }
  }

  /** Calls `move` for each tab that is on screen for the first time. */
  async placeVisible(move: (editor: TextEditor, place: Place) => Promise<void>): Promise<void> {
    const tabs = fileTabs().toSorted(
      (a, b) => Number(b.tab.group.isActive) - Number(a.tab.group.isActive),
    );
    for (const { uri, column, tab } of tabs) {
      const editor = tab.isActive ? editorIn(column, uri) : undefined;
      if (!editor || this.placed.has(uri)) continue;
      this.placed.add(uri);
      // A mode may refuse the command, which must not hold up the reports.
      const place = await this.server.execute("ctx.position", { uri }).catch(() => null);
      await eventsDelivered();
      if (place && !this.steered.has(editor) && window.visibleTextEditors.includes(editor)) {
        await move(editor, place);
      }
    }
  }
}

/** A hash, because the file may be one that must leave no trace. */
function signature(editor: TextEditor): [string, number] {
  return [createHash("sha256").update(uriOf(editor)).digest("hex"), editor.selection.active.line];
}
