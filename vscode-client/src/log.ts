import { window } from "vscode";

export const log = window.createOutputChannel("ctx-lsp", { log: true });

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Work that the user did not ask for must never interrupt them, so its failure is only logged. */
export function background(work: PromiseLike<unknown>): void {
  work.then(undefined, (error: unknown) => log.warn(messageOf(error)));
}
