import { env, EventEmitter, type ExtensionContext, Uri, window, workspace } from "vscode";
import type { Tracker } from "../editor/tracker";
import { tell } from "../ui/messages";
import type { Commands } from "./register";

const PAGE = Uri.from({ scheme: "ctx-lsp", path: "Where was I.md" });

export function briefCommands(context: ExtensionContext, tracker: Tracker): Commands {
  const changed = new EventEmitter<Uri>();
  let text = "";
  context.subscriptions.push(
    changed,
    workspace.registerTextDocumentContentProvider(PAGE.scheme, {
      onDidChange: changed.event,
      provideTextDocumentContent: () => text,
    }),
  );
  return {
    "ctx-lsp.brief": async (args) => {
      ({ text } = await tracker.run("ctx.brief", args));
      changed.fire(PAGE);
      await window.showTextDocument(PAGE, { preview: false });
    },
    "ctx-lsp.brief.copy": async (args) => {
      const brief = await tracker.run("ctx.brief", args);
      await env.clipboard.writeText(brief.text);
      tell(`Copied the brief, about ${brief.tokens} tokens`);
    },
  };
}
