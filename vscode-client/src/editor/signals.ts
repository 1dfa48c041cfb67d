import { debug, type Disposable, TabInputTextDiff, window } from "vscode";
import type { Server } from "../server/server";

/** Reports the events that modes listen for. */
export function reportSignals(server: Server): Disposable[] {
  const sessions = new Set(debug.activeDebugSession ? [debug.activeDebugSession.id] : []);
  const sent = { debug: false, diff: false };
  const update = () => {
    const diff = window.tabGroups.activeTabGroup.activeTab?.input instanceof TabInputTextDiff;
    for (const [name, active] of [
      ["debug", sessions.size > 0],
      ["diff", diff],
    ] as const) {
      if (sent[name] !== active) server.notify("ctx/didSignal", { name, active });
      sent[name] = active;
    }
  };
  return [
    server.onDidStart(() => {
      sent.debug = sent.diff = false;
      update();
    }),
    debug.onDidStartDebugSession(({ id }) => {
      sessions.add(id);
      update();
    }),
    debug.onDidTerminateDebugSession(({ id }) => {
      sessions.delete(id);
      update();
    }),
    window.tabGroups.onDidChangeTabs(update),
    window.tabGroups.onDidChangeTabGroups(update),
  ];
}
