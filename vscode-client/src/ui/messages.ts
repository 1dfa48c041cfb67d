import { window } from "vscode";
import { ErrorCodes, LSPErrorCodes, ResponseError } from "vscode-languageclient";
import { log, messageOf } from "../log";
import { literal } from "./text";

const REFUSALS: number[] = [ErrorCodes.InvalidParams, LSPErrorCodes.RequestFailed];

export function showError(error: unknown): void {
  log.error(messageOf(error));
  // A notification would turn `[text](command:...)` in a file's name into a link.
  const message = messageOf(error).replaceAll("](", "]\u200b(");
  if (error instanceof ResponseError && REFUSALS.includes(error.code)) {
    // The user pressed a key or answered a prompt, and never saw the argument's name.
    const plain = message.replace(/^`\w+`: (.)/, (_, first: string) => first.toUpperCase());
    void window.showWarningMessage(plain);
    return;
  }
  void window.showErrorMessage(message, "Show Log").then((choice) => {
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
