import { debug, type Disposable, EventEmitter, Uri } from "vscode";

interface AdapterMessage {
  command?: string;
  body?: { stackFrames?: { source?: { path?: string } }[] };
}

/** Whether a debugger is running, and which files it may have opened by itself. */
export class Debugging {
  private readonly sessions = new Set(
    debug.activeDebugSession ? [debug.activeDebugSession.id] : [],
  );
  /** The files of every call stack so far. VS Code hears of a stack only after we have. */
  private readonly stacked = new Set<string>();
  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  listen(): Disposable[] {
    const onDidSendMessage = ({ command, body }: AdapterMessage) => {
      if (command !== "stackTrace") return;
      for (const { source } of body?.stackFrames ?? []) {
        if (source?.path) this.stacked.add(uriOfSource(source.path));
      }
    };
    return [
      debug.registerDebugAdapterTrackerFactory("*", {
        createDebugAdapterTracker: () => ({ onDidSendMessage }),
      }),
      debug.onDidStartDebugSession(({ id }) => {
        this.sessions.add(id);
        this.changed.fire();
      }),
      debug.onDidTerminateDebugSession(({ id }) => {
        this.sessions.delete(id);
        if (!this.isActive) this.stacked.clear();
        this.changed.fire();
      }),
    ];
  }

  get isActive(): boolean {
    return this.sessions.size > 0;
  }

  /** VS Code does not say who opened a file, but a debugger opens only those on its stack. */
  isUsersChoice(uri: string): boolean {
    return this.isActive && !this.stacked.has(uri);
  }
}

function uriOfSource(path: string): string {
  return (path.startsWith("file:") ? Uri.parse(path) : Uri.file(path)).toString();
}
