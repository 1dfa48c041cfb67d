import { type Disposable, TabInputTextDiff, window } from "vscode";
import { background } from "../log";
import type { Server } from "../server/server";
import type { Tracker } from "./tracker";
import { eventsDelivered } from "./workbench";

/** Reports the events that modes listen for. */
export function reportSignals(server: Server, tracker: Tracker): Disposable[] {
  const sent = { debug: false, diff: false };
  const send = (name: keyof typeof sent, active: boolean) => {
    if (sent[name] !== active) server.notify("ctx/didSignal", { name, active });
    sent[name] = active;
  };
  const isInDiff = () =>
    window.tabGroups.activeTabGroup.activeTab?.input instanceof TabInputTextDiff;
  const sendDiff = () => {
    if (isInDiff()) send("diff", true);
    // When one diff takes another's tab, the tab behind them is the active one in between.
    else if (sent.diff) background(eventsDelivered().then(() => send("diff", isInDiff())));
  };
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
