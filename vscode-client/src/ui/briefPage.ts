import {
  DocumentLink,
  EventEmitter,
  type ExtensionContext,
  languages,
  Range,
  TabInputText,
  type TextDocument,
  Uri,
  window,
  workspace,
} from "vscode";
import { isOnDisk } from "../editor/workbench";
import { background } from "../log";
import type { Server } from "../server/server";

const PAGE = Uri.from({ scheme: "ctx-lsp", path: "Where was I.md" });
const PLACE = /(?<=`)([^`\n]+):(\d+)(?=`)/g;

/** The brief as a read-only tab, in which each place is a link. */
export class BriefPage {
  private readonly changed = new EventEmitter<Uri>();
  private text = "";
  private task: string | undefined;

  constructor(
    context: ExtensionContext,
    private readonly server: Server,
  ) {
    context.subscriptions.push(
      this.changed,
      workspace.registerTextDocumentContentProvider(PAGE.scheme, {
        onDidChange: this.changed.event,
        provideTextDocumentContent: () => this.text,
      }),
      languages.registerDocumentLinkProvider(
        { scheme: PAGE.scheme },
        { provideDocumentLinks: (document) => this.links(document) },
      ),
      server.onDidChangeStatus(() => {
        if (server.status?.task !== this.task) background(this.close());
      }),
    );
  }

  async show(text: string): Promise<void> {
    this.text = text;
    this.task = this.server.status?.task;
    this.changed.fire(PAGE);
    await window.showTextDocument(PAGE, { preview: false });
  }

  private async close(): Promise<void> {
    const tabs = window.tabGroups.all
      .flatMap((group) => group.tabs)
      .filter(({ input }) => input instanceof TabInputText && input.uri.scheme === PAGE.scheme);
    if (tabs.length > 0) await window.tabGroups.close(tabs, true);
  }

  private links(document: TextDocument): DocumentLink[] {
    const roots = this.server.status?.editorSettings.map(({ root }) => Uri.parse(root)) ?? [];
    return [...document.getText().matchAll(PLACE)].flatMap((match) => {
      const [whole, path = "", line = ""] = match;
      const file = roots.map((it) => Uri.joinPath(it, path)).find((it) => isOnDisk(it.toString()));
      const [start, end] = [match.index, match.index + whole.length];
      const range = new Range(document.positionAt(start), document.positionAt(end));
      return file ? [new DocumentLink(range, file.with({ fragment: `L${line}` }))] : [];
    });
  }
}
