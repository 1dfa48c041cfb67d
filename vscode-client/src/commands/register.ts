import { commands, type Disposable, type ExtensionContext } from "vscode";
import type { Tracker } from "../editor/tracker";
import type { View } from "../protocol";
import type { Server } from "../server/server";
import { showError } from "../ui/messages";
import { Entry } from "../ui/rows";
import { Cancelled, Origin, type Where } from "./origin";

/** What a key binding or the side view may give. A command asks for whatever it still needs. */
export interface Args extends Where {
  name?: string;
  scope?: string;
  id?: string;
  count?: number;
  keep?: boolean;
  wholeFile?: boolean;
  order?: (string | null)[];
  query?: string;
  allProjects?: boolean;
  budget?: number;
  format?: string;
  base?: string;
  uri?: string;
  position?: View["position"];
}

/**
 * A command calls `pin` no later than it asks anything, and sends the answer through what that
 * gives. Later calls give the same.
 */
export type Commands = Record<string, (args: Args, pin: () => Promise<Origin>) => unknown>;

/** The server's command behind each of ours, where the two are not named alike. */
const BEHIND: Record<string, string> = {
  "brief.copy": "ctx.brief",
  "note.addHere": "ctx.note.add",
  "note.pin": "ctx.note.edit",
  "note.unpin": "ctx.note.edit",
  "review.base": "ctx.review.files",
  "review.doneAndNext": "ctx.review.next",
  "review.open": "ctx.review.files",
  "review.start": "ctx.review.files",
  "screen.restore": "ctx.restore",
  "snapshot.restore": "ctx.restore",
  "task.brief": "ctx.brief",
};

interface Manifest {
  contributes: { menus: { "view/title": { command: string }[] } };
}

/** The ids begin with `ctx-lsp.` because the language client registers the server's own `ctx.` ids. */
export function register(
  context: ExtensionContext,
  tracker: Tracker,
  server: Server,
  table: Commands,
): Disposable[] {
  const { menus } = (context.extension.packageJSON as Manifest).contributes;
  return Object.entries(table).map(([id, run]) => {
    const name = id.replace("ctx-lsp.", "");
    const behind = BEHIND[name] ?? `ctx.${name}`;
    // VS Code gives the view's own buttons the selected row too, but they are not about that row.
    const isOnTitle = menus["view/title"].some(({ command }) => command === id);
    const argsOf = ({ args }: Entry): Args => (isOnTitle ? { project: args.project } : args);
    return commands.registerCommand(id, async (given?: Args | Entry) => {
      const args: Args = given instanceof Entry ? argsOf(given) : (given ?? {});
      let origin: Promise<Origin> | undefined;
      try {
        await run(args, () => (origin ??= Origin.of(tracker, server, args, behind)));
      } catch (error) {
        if (!(error instanceof Cancelled)) showError(error);
      }
    });
  });
}
