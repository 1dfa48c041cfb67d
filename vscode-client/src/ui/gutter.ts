import {
  type DecorationOptions,
  DecorationRangeBehavior,
  type Disposable,
  OverviewRulerLane,
  type TextEditor,
  type TextEditorDecorationType,
  ThemeColor,
  Uri,
  window,
  workspace,
} from "vscode";
import { debounce } from "../debounce";
import { uriOf } from "../editor/workbench";
import type { Mark } from "../protocol";
import type { Server } from "../server/server";

const SLOTS = ["1", "2", "3", "4", "5", "6", "7", "8", "9"];

/** Draws marks in the gutter: a slot with its digit, any other with its name after the line. */
export function showMarks(server: Server): Disposable[] {
  const signs = new Map(["", ...SLOTS].map((digit) => [digit, sign(digit)]));
  const marked = new Set<string>();
  const draw = async (editor: TextEditor) => {
    const uri = uriOf(editor);
    const marks = server.status ? await server.execute("ctx.mark.list", { uri }) : [];
    if (marks.length > 0) marked.add(uri);
    else marked.delete(uri);
    for (const [digit, type] of signs) {
      const own = marks.filter(({ name }) => (SLOTS.includes(name) ? name : "") === digit);
      editor.setDecorations(
        type,
        own.map((mark) => decoration(editor, mark)),
      );
    }
  };
  const redraw = debounce(150, () =>
    Promise.all(
      window.visibleTextEditors.filter((it) => it.document.uri.scheme === "file").map(draw),
    ),
  );
  // VS Code moves decorations with typing, so the server is asked only once it has stopped.
  const redrawLater = debounce(1000, () => Promise.resolve().then(redraw));
  return [
    ...signs.values(),
    server.onDidChangeStatus(redraw),
    server.onDidChangeRecords((kinds) => {
      if (kinds.includes("mark")) redraw();
    }),
    window.onDidChangeVisibleTextEditors(redraw),
    workspace.onDidChangeTextDocument(({ document }) => {
      if (marked.has(document.uri.toString())) redrawLater();
    }),
  ];
}

function decoration(editor: TextEditor, { name, position }: Mark): DecorationOptions {
  const { range } = editor.document.lineAt(Math.min(position.line, editor.document.lineCount - 1));
  const after = {
    contentText: name,
    color: new ThemeColor("editorCodeLens.foreground"),
    fontStyle: "italic",
    margin: "0 0 0 2em",
  };
  return {
    range: range.with(range.end),
    renderOptions: SLOTS.includes(name) ? undefined : { after },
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
