import { isAbsolute } from "node:path";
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
import { debounce } from "../debounce";
import { isOnDisk } from "../editor/workbench";
import { background, messageOf } from "../log";
import type { Server } from "../server/server";

const PAGE = Uri.from({ scheme: "ctx-lsp", path: "Where was I.md" });
const PLACE = /(?<=`)([^`\n]+):(\d+)(?=`)/g;

/** The brief as a read-only tab, in which each place is a link. */
export class BriefPage {
  private readonly changed = new EventEmitter<Uri>();
  private about: { project?: string; task: string; options: object } | undefined;

  constructor(
    context: ExtensionContext,
    private readonly server: Server,
  ) {
    // VS Code asks for the text again only while it has the document.
    const refresh = debounce(500, () => this.changed.fire(PAGE));
    context.subscriptions.push(
      this.changed,
      workspace.registerTextDocumentContentProvider(PAGE.scheme, {
        onDidChange: this.changed.event,
        provideTextDocumentContent: () => this.text(),
      }),
      languages.registerDocumentLinkProvider(
        { scheme: PAGE.scheme },
        { provideDocumentLinks: (document) => this.links(document) },
      ),
      server.onDidChangeRecords(refresh),
      server.onDidChangeStatus(() => {
        const root = server.roots.find(({ root }) => root === this.about?.project);
        if (!root || root.task !== this.about?.task) background(this.close());
      }),
    );
  }

  async show(project: string | undefined, task: string, options: object): Promise<void> {
    this.about = { project, task, options };
    this.changed.fire(PAGE);
    await window.showTextDocument(PAGE, { preview: false });
  }

  /** No copy is kept, and a failure replaces the text, so that nothing forgotten stays in view. */
  private async text(): Promise<string> {
    const { project, options } = this.about ?? {};
    return this.server
      .execute("ctx.brief", { ...options, project })
      .then(({ text }) => text, messageOf);
  }

  private async close(): Promise<void> {
    const tabs = window.tabGroups.all
      .flatMap((group) => group.tabs)
      .filter(({ input }) => input instanceof TabInputText && input.uri.scheme === PAGE.scheme);
    if (tabs.length > 0) await window.tabGroups.close(tabs, true);
  }

  private links(document: TextDocument): DocumentLink[] {
    const root = this.about?.project ?? this.server.status?.editorSettings[0]?.root;
    if (!root) return [];
    return [...document.getText().matchAll(PLACE)].flatMap((match) => {
      const [whole, path = "", line = ""] = match;
      const file = isAbsolute(path) ? Uri.file(path) : Uri.joinPath(Uri.parse(root), path);
      const [start, end] = [match.index, match.index + whole.length];
      const range = new Range(document.positionAt(start), document.positionAt(end));
      return isOnDisk(file.toString())
        ? [new DocumentLink(range, file.with({ fragment: `L${line}` }))]
        : [];
    });
  }
}
