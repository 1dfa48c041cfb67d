import { env } from "vscode";
import type { Tracker } from "../editor/tracker";
import type { BriefPage } from "../ui/briefPage";
import { tell } from "../ui/messages";
import type { Commands } from "./register";

export function briefCommands(page: BriefPage, tracker: Tracker): Commands {
  return {
    "ctx-lsp.brief": async (args) => page.show((await tracker.run("ctx.brief", args)).text),
    "ctx-lsp.brief.copy": async (args) => {
      const brief = await tracker.run("ctx.brief", args);
      await env.clipboard.writeText(brief.text);
      tell(`Copied the brief, about ${brief.tokens} tokens`);
    },
  };
}
