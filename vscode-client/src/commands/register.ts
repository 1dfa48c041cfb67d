import { commands, type Disposable } from "vscode";
import { showError } from "../ui/messages";
import { Entry } from "../ui/tree";

/** What a key binding or the side view may give. A command asks for whatever it still needs. */
export interface Args {
  name?: string;
  scope?: string;
  id?: string;
}

export type Commands = Record<string, (args: Args) => unknown>;

/** The ids begin with `ctx-lsp.` because the language client registers the server's own `ctx.` ids. */
export function register(table: Commands): Disposable[] {
  return Object.entries(table).map(([id, run]) =>
    commands.registerCommand(id, async (given?: Args | Entry) => {
      try {
        await run(given instanceof Entry ? given.args : (given ?? {}));
      } catch (error) {
        showError(error);
      }
    }),
  );
}
