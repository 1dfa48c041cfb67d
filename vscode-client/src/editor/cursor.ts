import {
  type TextEditor,
  type TextEditorSelectionChangeEvent,
  TextEditorSelectionChangeKind as Kind,
  window,
} from "vscode";
import type { Cursor } from "../protocol";
import type { Server } from "../server/server";
import { readView, topLine } from "./view";
import { activeFileEditor, fileOf, uriOf } from "./workbench";

/**
 * Reports where the user put the cursor, and never where VS Code put it: a tab that it reopened or
 * a file that it reloaded would overwrite a newer position from another editor.
 *
 * Each event method returns whether there is now something to report.
 */
export class CursorReporter {
  private moved = false;
  /** Every move since the last report was a step or a page. */
  private walked = true;
  /** An unreported position that the user chose by hand. It is reported if a jump follows. */
  private origin: Cursor | undefined;
  /** The active tab is known at start-up even if its editor has not loaded yet. */
  private file = fileOf(window.tabGroups.activeTabGroup.activeTab);
  private column: number | undefined = window.tabGroups.activeTabGroup.viewColumn;
  private line: number | undefined;
  private top: number | undefined;

  constructor(private readonly server: Server) {}

  entered(editor: TextEditor | undefined): boolean {
    if (!editor || (uriOf(editor) === this.file && editor.viewColumn === this.column)) return false;
    this.leap();
    this.follow(editor);
    return (this.moved = true);
  }

  selected({ textEditor: editor, kind }: TextEditorSelectionChangeEvent): boolean {
    if (editor !== activeFileEditor() || (kind === undefined && !editor.document.isDirty))
      return false;
    const { line } = editor.selection.active;
    const atAnEnd = line === 0 || line === editor.document.lineCount - 1;
    const step = Math.abs(line - (this.line ?? Infinity)) <= 1;
    if (!step && (kind !== Kind.Keyboard || atAnEnd)) this.leap();
    this.follow(editor);
    if (step || kind === Kind.Keyboard || kind === Kind.Mouse) this.origin = this.read(editor);
    return (this.moved = true);
  }

  scrolled(editor: TextEditor): boolean {
    if (editor !== activeFileEditor() || this.top === undefined || !window.state.focused)
      return false;
    if (topLine(editor) === this.top) return false;
    this.follow(editor);
    return (this.moved = true);
  }

  /** The user has moved in this editor, and the server has yet to hear of it. */
  isAhead(editor: TextEditor): boolean {
    return this.moved && editor === activeFileEditor();
  }

  /** The user means the place where the cursor is, whoever put it there. */
  claim(): void {
    this.walked &&= this.moved;
    this.moved = true;
  }

  /** The extension has moved the cursor. */
  rest(): void {
    const editor = window.activeTextEditor;
    if (editor) this.follow(editor);
    else this.file = fileOf(window.tabGroups.activeTabGroup.activeTab);
  }

  /** Drop what has not been reported: it belongs to where the window was before. */
  discard(): void {
    this.moved = false;
    this.walked = true;
    this.origin = undefined;
  }

  report(): void {
    const editor = activeFileEditor();
    const cursor = editor ? this.read(editor) : this.origin;
    if (this.moved && cursor) this.server.notify("ctx/didMoveCursor", cursor);
    this.discard();
    this.rest();
  }

  private leap(): void {
    if (this.origin) this.server.notify("ctx/didMoveCursor", this.origin);
    this.origin = undefined;
    this.walked = false;
  }

  private follow(editor: TextEditor): void {
    this.file = uriOf(editor);
    this.column = editor.viewColumn;
    this.line = editor.selection.active.line;
    this.top = topLine(editor);
  }

  private read(editor: TextEditor): Cursor {
    return { uri: uriOf(editor), ...readView(editor), jump: this.walked ? false : undefined };
  }
}
