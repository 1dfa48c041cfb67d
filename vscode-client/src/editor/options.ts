import {
  commands,
  type Disposable,
  type TextDocument,
  type TextEditor,
  TextEditorLineNumbersStyle as LineNumbers,
  type TextEditorOptions,
  window,
  workspace,
} from "vscode";
import { messageOf } from "../log";
import type { EditorSettings } from "../protocol";
import type { Server } from "../server/server";
import { activeFileEditor, normalize, uriOf } from "./workbench";

const LINE_NUMBERS = {
  on: LineNumbers.On,
  off: LineNumbers.Off,
  relative: LineNumbers.Relative,
  interval: LineNumbers.Interval,
};

/** Applies the `editor.*` settings to each editor, so that no `settings.json` is ever written. */
export class EditorOptions {
  private readonly indents = new WeakMap<
    TextDocument,
    { own: TextEditorOptions; set: EditorSettings }
  >();
  private readonly wrapToggled = new WeakSet<TextDocument>();
  private numbered = false;

  constructor(private readonly server: Server) {}

  listen(): Disposable[] {
    const update = () => {
      this.apply().catch((error: unknown) =>
        this.server.notify("ctx/didFailSettings", { message: messageOf(error) }),
      );
    };
    return [
      this.server.onDidChangeStatus(update),
      window.onDidChangeVisibleTextEditors(update),
      window.onDidChangeActiveTextEditor(update),
    ];
  }

  private async apply(): Promise<void> {
    if (!this.server.status) return;
    for (const editor of window.visibleTextEditors) {
      if (editor.document.uri.scheme === "output") continue;
      const settings = this.settingsFor(editor);
      this.indent(editor, settings);
      this.number(editor, settings);
    }
    const active = activeFileEditor();
    if (active) await this.wrap(active, this.settingsFor(active));
  }

  private settingsFor(editor: TextEditor): EditorSettings {
    const around = this.server.status?.editorSettings
      .filter(({ root }) => uriOf(editor).startsWith(normalize(root).replace(/\/?$/, "/")))
      .sort((a, b) => b.root.length - a.root.length);
    return around?.[0]?.settings ?? {};
  }

  /** Only a change is applied, so the user can still pick another indent for one file. */
  private indent(editor: TextEditor, settings: EditorSettings): void {
    const { own, set } = this.indents.get(editor.document) ?? { own: {}, set: {} };
    if (set.tabSize === undefined) own.tabSize = editor.options.tabSize;
    if (set.insertSpaces === undefined) own.insertSpaces = editor.options.insertSpaces;
    for (const key of ["tabSize", "insertSpaces"] as const) {
      if (settings[key] !== set[key]) editor.options = { [key]: settings[key] ?? own[key] };
    }
    this.indents.set(editor.document, { own, set: settings });
  }

  /** This option stays with the group when it shows another file, so any editor may need it undone. */
  private number(editor: TextEditor, { lineNumbers }: EditorSettings): void {
    this.numbered ||= lineNumbers !== undefined;
    if (!this.numbered) return;
    const own = configuration(editor).get<keyof typeof LINE_NUMBERS>("lineNumbers", "on");
    editor.options = { lineNumbers: LINE_NUMBERS[lineNumbers ?? own] };
  }

  /** Wrapping has no option, only a toggle that acts on the active editor's file. */
  private async wrap(editor: TextEditor, { wrap }: EditorSettings): Promise<void> {
    const own = configuration(editor).get("wordWrap") !== "off";
    const toggled = (wrap ?? own) !== own;
    if (toggled === this.wrapToggled.has(editor.document)) return;
    if (toggled) this.wrapToggled.add(editor.document);
    else this.wrapToggled.delete(editor.document);
    await commands.executeCommand("editor.action.toggleWordWrap");
  }
}

function configuration(editor: TextEditor) {
  return workspace.getConfiguration("editor", editor.document);
}
