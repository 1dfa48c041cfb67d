import {
  type ExtensionContext,
  type TextDocumentChangeEvent,
  type TextEditor,
  type TextEditorSelectionChangeEvent,
  TextEditorSelectionChangeKind as Kind,
  window,
  workspace,
} from "vscode";
import type { ShowDocumentParams } from "vscode-languageclient";
import { debounce } from "../debounce";
import { background } from "../log";
import type { ApplyLayout, Command, Place, Result } from "../protocol";
import type { Editor, Server } from "../server/server";
import { Arrivals } from "./arrivals";
import { Breakpoints } from "./breakpoints";
import { CursorReporter } from "./cursor";
import { buildLayout, columnFor } from "./layout";
import { TabReporter } from "./tabs";
import { applyView } from "./view";
import { activeFileEditor, eventsDelivered, normalize, openTab } from "./workbench";

const SETTLE_MS = 300;

/**
 * Reports what the user does and carries out what the server asks. The two take turns, so that the
 * extension's own moves are never reported as the user's.
 */
export class Tracker implements Editor {
  private readonly cursor: CursorReporter;
  private readonly tabs: TabReporter;
  private readonly arrivals: Arrivals;
  private readonly breakpoints: Breakpoints;
  private readonly settle = debounce(SETTLE_MS, () => this.flush());
  private turn: Promise<unknown> = Promise.resolve();
  private muted = false;
  /** A key or a click that came while muted. The extension's own moves are never of these kinds. */
  private missed: TextEditorSelectionChangeEvent | undefined;
  private announced = false;

  constructor(
    context: ExtensionContext,
    private readonly server: Server,
  ) {
    this.cursor = new CursorReporter(server);
    this.tabs = new TabReporter(server);
    this.arrivals = new Arrivals(server, context.workspaceState);
    this.breakpoints = new Breakpoints(context, server);
    const tabsChanged = () => {
      if (this.muted) return;
      this.tabs.notice();
      this.arrivals.forgetClosed();
      this.settle();
    };
    context.subscriptions.push(
      server.onDidStart(() => {
        this.announced = false;
        background(this.flush());
      }),
      window.onDidChangeActiveTextEditor((editor) => {
        if (!this.muted && this.cursor.entered(editor)) this.settle();
      }),
      window.onDidChangeTextEditorSelection((event) => this.selected(event)),
      window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => {
        if (this.muted || this.arrivals.isReloading(textEditor.document)) return;
        if (this.cursor.scrolled(textEditor)) this.settle();
      }),
      workspace.onDidChangeTextDocument((event) => this.textChanged(event)),
      // A formatter that watches the file may rewrite it before the cursor has settled.
      workspace.onDidSaveTextDocument(() => background(this.flush())),
      window.onDidChangeVisibleTextEditors(() => {
        if (!this.muted) background(this.inTurn(() => this.placeVisible()));
      }),
      window.tabGroups.onDidChangeTabs(tabsChanged),
      window.tabGroups.onDidChangeTabGroups(tabsChanged),
      // Dragging a split's edge fires no event, so look before the user turns to another editor.
      window.onDidChangeWindowState(({ focused }) => {
        if (!focused) background(this.flush());
      }),
    );
  }

  /** Runs a command after all earlier reports, and returns once the editor has followed it. */
  async run<C extends Command>(command: C, args?: object): Promise<Result<C>> {
    await this.flush(command);
    const result = await this.server.execute(command, args);
    await this.turn;
    return result;
  }

  /** For a command about the place at the cursor. */
  runHere<C extends Command>(command: C, args?: object): Promise<Result<C>> {
    if (!activeFileEditor()) throw new Error("Put the cursor in a file first.");
    this.cursor.claim();
    return this.run(command, args);
  }

  flush(command?: string): Promise<void> {
    return this.inTurn(async () => {
      if (!this.server.status) return;
      await this.placeVisible();
      if (!this.announced) await this.announce();
      this.cursor.report();
      this.breakpoints.report();
      this.arrivals.rememberCursor();
      // What is about to be replaced must not become what is restored.
      if (command !== "ctx.restore") await this.tabs.report();
    });
  }

  /** The window no longer answers at this point, so only what is known already can be sent. */
  flushAtExit(): void {
    if (!this.muted) this.cursor.report();
    this.breakpoints.report();
  }

  show({ uri: target, selection }: ShowDocumentParams): Promise<void> {
    return this.unreported(async () => {
      const uri = normalize(target);
      const column = columnFor(uri, window.tabGroups.activeTabGroup.viewColumn);
      await openTab(uri, column, { position: selection?.start, activate: true, takeFocus: true });
      this.arrivals.markPlaced(uri);
    });
  }

  applyLayout(request: ApplyLayout): Promise<void> {
    return this.unreported(async () => {
      this.breakpoints.replace(request.breakpoints);
      this.arrivals.reset();
      try {
        for (const uri of await buildLayout(request)) this.arrivals.markPlaced(uri);
      } finally {
        await this.announce();
      }
    });
  }

  /** Nothing that `job` does to the editors is reported as a move. */
  unreported<T>(job: () => Promise<T>): Promise<T> {
    return this.inTurn(() =>
      this.mute(() =>
        job().finally(() => {
          this.cursor.discard();
          this.settle();
        }),
      ),
    );
  }

  private selected(event: TextEditorSelectionChangeEvent): void {
    if (this.muted) {
      if (event.kind === Kind.Keyboard || event.kind === Kind.Mouse) this.missed = event;
      return;
    }
    if (event.kind !== undefined) this.arrivals.steer(event.textEditor);
    if (this.cursor.selected(event)) this.settle();
  }

  private textChanged({ document, reason, contentChanges }: TextDocumentChangeEvent): void {
    if (document.uri.scheme !== "file") return;
    // Only undo and redo give a reason. They can leave the file clean, as a reload does.
    if (reason !== undefined) {
      if (document !== activeFileEditor()?.document) return;
      this.cursor.claim();
      this.settle();
    } else if (contentChanges.length > 0 || document.isDirty) {
      this.arrivals.changed(document);
      if (!this.arrivals.isReloading(document)) return;
      background(this.inTurn(() => this.placeVisible()));
      this.settle();
    }
  }

  private async announce(): Promise<void> {
    this.announced = true;
    await this.tabs.announce();
  }

  private async placeVisible(): Promise<void> {
    if (!this.server.status) return;
    const move = (editor: TextEditor, place: Place) => this.mute(() => applyView(editor, place));
    await this.arrivals.placeReloaded(move, (editor) => this.cursor.isAhead(editor));
    await this.arrivals.placeVisible(move);
  }

  private async mute<T>(job: () => Promise<T>): Promise<T> {
    this.muted = true;
    try {
      return await job();
    } finally {
      await eventsDelivered();
      this.muted = false;
      this.cursor.rest();
      if (this.missed) this.selected(this.missed);
      this.missed = undefined;
    }
  }

  private inTurn<T>(job: () => Promise<T>): Promise<T> {
    const done = this.turn.then(job);
    this.turn = done.catch(() => undefined);
    return done;
  }
}
