/** The cursor, selection and scroll position of one editor. */

import {
  Position,
  Range,
  Selection,
  type TextEditor,
  TextEditorRevealType,
  workspace,
} from "vscode";
import type { View } from "../protocol";
import { eventsDelivered } from "./workbench";

/** A cursor within this many lines of the top was on screen, if not in a window of this height. */
const TALLEST_SCREEN = 100;

export function readView(editor: TextEditor): View {
  const { anchor, active, isEmpty } = editor.selection;
  return {
    position: plain(active),
    selection: isEmpty ? undefined : { start: plain(anchor), end: plain(active) },
    topLine: topLine(editor),
  };
}

export async function applyView(editor: TextEditor, view: View): Promise<void> {
  const cursor = within(editor, view.position);
  const anchor = view.selection ? within(editor, view.selection.start) : cursor;
  editor.selection = new Selection(anchor, cursor);
  const top = view.topLine;
  if (typeof top === "number") {
    scrollTo(editor, top);
    await eventsDelivered();
    const bottom = editor.visibleRanges.at(-1)?.end.line ?? top;
    if (cursor.line <= bottom || cursor.line - top > TALLEST_SCREEN) return;
  }
  reveal(editor, cursor.line);
}

export function topLine(editor: TextEditor): number | undefined {
  return editor.visibleRanges[0]?.start.line;
}

function reveal(editor: TextEditor, line: number): void {
  editor.revealRange(new Range(line, 0, line, 0), TextEditorRevealType.InCenterIfOutsideViewport);
}

/** VS Code leaves room above a line that it reveals "at the top", so aim that much lower. */
export function scrollTo(editor: TextEditor, top: number): void {
  const settings = workspace.getConfiguration("editor", editor.document);
  const sticky = settings.get("stickyScroll.enabled")
    ? settings.get("stickyScroll.maxLineCount", 0)
    : 0;
  const line = top === 0 ? 0 : top + Math.max(sticky, settings.get("cursorSurroundingLines", 0));
  editor.revealRange(new Range(line, 0, line, 0), TextEditorRevealType.AtTop);
}

function plain({ line, character }: Position): View["position"] {
  return { line, character };
}

function within(editor: TextEditor, { line, character }: View["position"]): Position {
  return editor.document.validatePosition(new Position(line, character));
}
