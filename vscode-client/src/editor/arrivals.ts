import { createHash } from "node:crypto";
import { type Memento, type TextDocument, type TextEditor, window } from "vscode";
import { background } from "../log";
import type { Place } from "../protocol";
import type { Server } from "../server/server";
import { activeFileEditor, editorIn, eventsDelivered, fileTabs, uriOf } from "./workbench";

const LAST_CURSOR = "lastCursor";

type Move = (editor: TextEditor, place: Place) => Promise<void>;

/**
 * Knows which tabs have a cursor that is up to date. Any other has VS Code's own memory of it, which
 * knows nothing of other editors, tasks or changes to the file. That includes a file reloaded from
 * disk: VS Code replaces all from the first change to the last, and puts a cursor there at the end.
 */
export class Arrivals {
  private readonly placed = new Set<string>();
  private readonly steered = new WeakSet<TextEditor>();
  private readonly reloaded = new Set<TextDocument>();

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

  /** A first keystroke looks like a reload, until the next event says that the file is unsaved. */
  changed(document: TextDocument): void {
    if (document.isDirty) this.reloaded.delete(document);
    else if (this.server.status?.recording) this.reloaded.add(document);
  }

  isReloading(document: TextDocument): boolean {
    return this.reloaded.has(document);
  }

  /** Calls `move` where a reload took the cursor off its code. Hidden tabs wait until shown. */
  async placeReloaded(move: Move, isAhead: (editor: TextEditor) => boolean): Promise<void> {
    if (this.reloaded.size > 0) await eventsDelivered();
    for (const document of this.reloaded) {
      this.reloaded.delete(document);
      const uri = document.uri.toString();
      const shown = window.visibleTextEditors.filter((it) => it.document === document);
      // The server has one cursor a file, so of two views only the active one can be its.
      const editor = shown.length > 1 ? shown.find((it) => it === activeFileEditor()) : shown[0];
      if (shown.length === 0) this.placed.delete(uri);
      if (!editor || isAhead(editor)) continue;
      this.steered.delete(editor);
      const place = await this.lastPlace(editor);
      if (place && place.position.line !== editor.selection.active.line) await move(editor, place);
    }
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
  async placeVisible(move: Move): Promise<void> {
    const tabs = fileTabs().toSorted(
      (a, b) => Number(b.tab.group.isActive) - Number(a.tab.group.isActive),
    );
    for (const { uri, column, tab } of tabs) {
      const editor = tab.isActive ? editorIn(column, uri) : undefined;
      if (!editor || this.placed.has(uri)) continue;
      this.placed.add(uri);
      const place = await this.lastPlace(editor);
      if (place) await move(editor, place);
    }
  }

  /** Null if the user has moved on meanwhile. */
  private async lastPlace(editor: TextEditor): Promise<Place | null> {
    const uri = uriOf(editor);
    // A mode may refuse the command, which must not hold up the reports.
    const place = await this.server.execute("ctx.position", { uri }).catch(() => null);
    await eventsDelivered();
    return !this.steered.has(editor) && window.visibleTextEditors.includes(editor) ? place : null;
  }
}

/** A hash, because the file may be one that must leave no trace. */
function signature(editor: TextEditor): [string, number] {
  return [createHash("sha256").update(uriOf(editor)).digest("hex"), editor.selection.active.line];
}
