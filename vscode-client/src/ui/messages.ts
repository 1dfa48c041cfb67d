import { window } from "vscode";
import { log, messageOf } from "../log";
import { literal } from "./text";

export function showError(error: unknown): void {
  const message = messageOf(error);
  log.error(message);
  // A notification would turn `[text](command:...)` in a file's name into a link.
  void window.showErrorMessage(message.replaceAll("](", "]\u200b("), "Show Log").then((choice) => {
    if (choice) log.show();
  });
}

/** A passing word in the status bar. */
export function tell(message: string): void {
  window.setStatusBarMessage(literal(message), 4000);
}

export async function confirm(question: string, detail: string, action: string): Promise<boolean> {
  return (await window.showWarningMessage(question, { modal: true, detail }, action)) === action;
}
