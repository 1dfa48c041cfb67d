import { env } from "vscode";
import type { BriefPage } from "../ui/briefPage";
import { tell } from "../ui/messages";
import type { Commands } from "./register";
import { pickTask } from "./tasks";

export function briefCommands(page: BriefPage): Commands {
  return {
    "ctx-lsp.brief": async ({ budget, format }, pin) => {
      const { project, task } = await pin();
      await page.show({ project, task, budget, format });
    },
    "ctx-lsp.task.brief": async ({ name }, pin) => {
      const origin = await pin();
      const task = name ?? (await pickTask(origin, "Show the brief of a task"));
      if (task) await page.show({ project: origin.project, task });
    },
    "ctx-lsp.brief.copy": async ({ budget, format }, pin) => {
      const brief = await (await pin()).run("ctx.brief", { budget, format });
      await env.clipboard.writeText(brief.text);
      tell(`Copied the brief, about ${brief.tokens} tokens`);
    },
  };
}
