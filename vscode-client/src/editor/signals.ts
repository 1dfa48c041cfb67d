import { type Disposable, TabInputTextDiff, window } from "vscode";
import { background } from "../log";
import type { Server } from "../server/server";
import type { Tracker } from "./tracker";

/** Reports the events that modes listen for. */
export function reportSignals(server: Server, tracker: Tracker): Disposable[] {
  const sent = { debug: false, diff: false };
  const send = (name: keyof typeof sent, active: boolean) => {
    if (sent[name] !== active) server.notify("ctx/didSignal", { name, active });
    sent[name] = active;
  };
  const sendDiff = () =>
    send("diff", window.tabGroups.activeTabGroup.activeTab?.input instanceof TabInputTextDiff);
  // The server must first know where the cursor is: that is where debugging begins or ends.
  const sendDebug = () =>
    background(tracker.flush().finally(() => send("debug", tracker.debugging.isActive)));
  return [
    server.onDidStart(() => {
      sent.debug = sent.diff = false;
      send("debug", tracker.debugging.isActive);
      sendDiff();
    }),
    tracker.debugging.onDidChange(sendDebug),
    window.tabGroups.onDidChangeTabs(sendDiff),
    window.tabGroups.onDidChangeTabGroups(sendDiff),
  ];
}
