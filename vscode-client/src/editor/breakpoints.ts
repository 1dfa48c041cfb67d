import {
  type BreakpointsChangeEvent,
  debug,
  type ExtensionContext,
  Location,
  type Memento,
  Position,
  SourceBreakpoint,
  Uri,
  workspace,
} from "vscode";
import { debounce } from "../debounce";
import { background } from "../log";
import type { Breakpoint, FileBreakpoints } from "../protocol";
import type { Server } from "../server/server";
import { eventsDelivered, isOnDisk, normalize } from "./workbench";

const ADOPTED = "breakpointsAdopted";

/** Keeps VS Code's breakpoints and the task's the same. */
export class Breakpoints {
  /** Each file's breakpoints as the server has them, or as VS Code had them at start-up. */
  private readonly agreed = new Map<string, Breakpoint[]>();
  private readonly changed = new Set<string>();
  private readonly syncSoon = debounce(300, () => this.sync());
  private readonly loaded: Promise<void>;

  constructor(
    context: ExtensionContext,
    private readonly server: Server,
  ) {
    const files = workspace.createFileSystemWatcher("**", false, false, true);
    const textChanged = (uri: Uri) => {
      if (this.agreed.get(uri.toString())?.length) this.syncSoon();
    };
    context.subscriptions.push(
      files,
      files.onDidChange(textChanged),
      files.onDidCreate(textChanged),
      workspace.onDidChangeTextDocument(({ document }) => {
        if (!document.isDirty) textChanged(document.uri);
      }),
      debug.onDidChangeBreakpoints((event) => this.notice(event)),
      server.onDidStart(() => background(this.start(context.workspaceState))),
    );
    // The breakpoints that VS Code remembered arrive as if they had just been added.
    this.loaded = eventsDelivered().then(() => {
      for (const uri of filesOf(debug.breakpoints)) this.agreed.set(uri, read(uri));
      this.changed.clear();
    });
  }

  report(): void {
    if (!this.server.status) return;
    for (const uri of this.changed) {
      const breakpoints = read(uri);
      this.agreed.set(uri, breakpoints);
      this.server.notify("ctx/didChangeBreakpoints", { uri, breakpoints });
    }
    this.changed.clear();
  }

  replace(files: FileBreakpoints[]): void {
    for (const file of files) {
      const uri = normalize(file.uri);
      this.agreed.set(uri, file.breakpoints);
      this.changed.delete(uri);
      if (describe(read(uri)) === describe(file.breakpoints)) continue;
      debug.removeBreakpoints(inFile(uri));
      debug.addBreakpoints(file.breakpoints.map((it) => create(uri, it)));
    }
  }

  private async start(state: Memento): Promise<void> {
    await this.loaded;
    // Those set before the extension was installed join the task. Later leftovers are another task's.
    if (!state.get(ADOPTED)) {
      for (const uri of this.agreed.keys()) this.changed.add(uri);
      await state.update(ADOPTED, true);
    }
    await this.sync();
  }

  private notice({ added, removed, changed }: BreakpointsChangeEvent): void {
    const resized = filesOf([...added, ...removed]);
    for (const uri of new Set([...resized, ...filesOf(changed)])) {
      const [now, before] = [read(uri), this.agreed.get(uri) ?? []];
      if (describe(now) === describe(before)) {
        this.changed.delete(uri);
        continue;
      }
      // VS Code follows typing well, but only guesses when it reloads a file.
      const typed = workspace.textDocuments.some((it) => it.isDirty && it.uri.toString() === uri);
      const onlyMoved = !resized.has(uri) && describe(now, false) === describe(before, false);
      // It also drops the breakpoints of a file that is renamed, or absent on this branch.
      if ((typed || !onlyMoved) && isOnDisk(uri)) this.changed.add(uri);
      this.syncSoon();
    }
  }

  private async sync(): Promise<void> {
    if (!this.server.status) return;
    this.report();
    const files = await this.server.execute("ctx.breakpoint.list");
    // A mode that records nothing has the breakpoints from before it began.
    if (this.server.status.recording) {
      this.replace(files.filter(({ uri }) => !this.changed.has(normalize(uri))).map(moveOnly));
    }
  }
}

function sources(breakpoints: readonly unknown[]): SourceBreakpoint[] {
  return breakpoints
    .filter((it) => it instanceof SourceBreakpoint)
    .filter((it) => it.location.uri.scheme === "file");
}

function filesOf(breakpoints: readonly unknown[]): Set<string> {
  return new Set(sources(breakpoints).map((it) => it.location.uri.toString()));
}

function inFile(uri: string): SourceBreakpoint[] {
  return sources(debug.breakpoints).filter((it) => it.location.uri.toString() === uri);
}

function read(uri: string): Breakpoint[] {
  return inFile(uri).map(({ location, enabled, condition, hitCondition, logMessage }) => ({
    line: location.range.start.line,
    enabled,
    condition,
    hitCondition,
    logMessage,
  }));
}

/** The store blanks secrets in conditions, so the editor's own are kept where they can be matched. */
function moveOnly(file: FileBreakpoints): FileBreakpoints {
  const own = read(normalize(file.uri)).sort((a, b) => a.line - b.line);
  if (own.length !== file.breakpoints.length) return file;
  const blanked = (it: Breakpoint) => JSON.stringify(it).includes("***");
  return {
    ...file,
    breakpoints: file.breakpoints.map((it, at) =>
      blanked(it) ? { ...own[at], line: it.line } : it,
    ),
  };
}

function create(uri: string, it: Breakpoint): SourceBreakpoint {
  return new SourceBreakpoint(
    new Location(Uri.parse(uri), new Position(it.line, 0)),
    it.enabled ?? true,
    it.condition ?? undefined,
    it.hitCondition ?? undefined,
    it.logMessage ?? undefined,
  );
}

/** The same text for the same breakpoints, in any order. */
function describe(breakpoints: Breakpoint[], withLines = true): string {
  const fields = (it: Breakpoint) => [
    it.enabled ?? true,
    it.condition,
    it.hitCondition,
    it.logMessage,
  ];
  return breakpoints
    .map((it) => JSON.stringify([withLines && it.line, ...fields(it)]))
    .sort()
    .join();
}
