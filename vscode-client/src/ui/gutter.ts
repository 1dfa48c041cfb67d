import {
  type DecorationOptions,
  DecorationRangeBehavior,
  Disposable,
  MarkdownString,
  OverviewRulerLane,
  type TextEditor,
  type TextEditorDecorationType,
  ThemeColor,
  Uri,
  window,
  workspace,
} from "vscode";
import { debounce } from "../debounce";
import { normalize, uriOf } from "../editor/workbench";
import type { Mark, Note, Place } from "../protocol";
import type { Server } from "../server/server";
import { shortened } from "./text";

const SLOTS = ["1", "2", "3", "4", "5", "6", "7", "8", "9"];

/** Draws marks in the gutter, a slot with its digit. Other names, and notes, follow the line. */
export function showMarks(server: Server): Disposable[] {
  const signs = new Map(["", ...SLOTS].map((digit) => [digit, sign(digit)]));
  const remark = window.createTextEditorDecorationType({
    isWholeLine: true,
    rangeBehavior: DecorationRangeBehavior.ClosedClosed,
  });
  const marked = new Set<string>();
  const draw = async (editor: TextEditor, notes: Note[]) => {
    const uri = uriOf(editor);
    const marks = server.status ? await server.execute("ctx.mark.list", { uri }) : [];
    const remarks = notes.flatMap(({ text, place }) =>
      place && normalize(place.uri) === uri ? [noteDecoration(editor, place, text)] : [],
    );
    editor.setDecorations(remark, remarks);
    if (marks.length + remarks.length > 0) marked.add(uri);
    else marked.delete(uri);
    for (const [digit, type] of signs) {
      const own = marks.filter(({ name }) => (SLOTS.includes(name) ? name : "") === digit);
      editor.setDecorations(
        type,
        own.map((mark) => markDecoration(editor, mark)),
      );
    }
  };
  const redraw = debounce(150, async () => {
    const notes = server.status ? await server.execute("ctx.note.list") : [];
    const editors = window.visibleTextEditors.filter((it) => it.document.uri.scheme === "file");
    await Promise.all(editors.map((editor) => draw(editor, notes)));
  });
  // VS Code moves decorations with typing, so the server is asked only once it has stopped.
  const redrawLater = debounce(1000, () => Promise.resolve().then(redraw));
  return [
    Disposable.from(remark, ...signs.values()),
    server.onDidChangeStatus(redraw),
    server.onDidChangeRecords((kinds) => {
      if (kinds.includes("mark") || kinds.includes("note")) redraw();
    }),
    window.onDidChangeVisibleTextEditors(redraw),
    workspace.onDidChangeTextDocument(({ document }) => {
      if (marked.has(document.uri.toString())) redrawLater();
    }),
  ];
}

function markDecoration(editor: TextEditor, mark: Mark): DecorationOptions {
  return decoration(editor, mark, SLOTS.includes(mark.name) ? undefined : mark.name);
}

function noteDecoration(editor: TextEditor, place: Place, text: string): DecorationOptions {
  const hoverMessage = new MarkdownString().appendText(text);
  return { ...decoration(editor, place, `Note: ${shortened(text, 60)}`), hoverMessage };
}

function decoration(editor: TextEditor, { position }: Place, label?: string): DecorationOptions {
  const { range } = editor.document.lineAt(Math.min(position.line, editor.document.lineCount - 1));
  const after = {
    contentText: label,
    color: new ThemeColor("editorCodeLens.foreground"),
    fontStyle: "italic",
    margin: "0 0 0 2em",
  };
  return {
    range: range.with(range.end),
    renderOptions: label ? { after } : undefined,
  };
}

function sign(digit: string): TextEditorDecorationType {
  const svg =
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">' +
    '<path d="M4 2h8v12.5l-4-2.5-4 2.5z" fill="#2f81f7"/>' +
    `<text x="8" y="10" font-family="sans-serif" font-size="8" font-weight="bold" fill="#fff" text-anchor="middle">${digit}</text></svg>`;
  return window.createTextEditorDecorationType({
    gutterIconPath: Uri.parse(`data:image/svg+xml;base64,${btoa(svg)}`),
    gutterIconSize: "contain",
    isWholeLine: true,
    overviewRulerColor: new ThemeColor("editorOverviewRuler.infoForeground"),
    overviewRulerLane: OverviewRulerLane.Left,
    rangeBehavior: DecorationRangeBehavior.ClosedClosed,
  });
}
