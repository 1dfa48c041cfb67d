import type { Command, Status } from "../protocol";
import { tell } from "../ui/messages";
import { pick, type Row, row } from "../ui/pick";
import { literal, suggested } from "../ui/text";
import type { Origin } from "./origin";
import type { Commands } from "./register";

type Choice = [command: Command, args?: object];

export function modeCommands(): Commands {
  const change = async (origin: Origin, [command, args]: Choice) => {
    const { mode, held, recording } = (await origin.run(command, args)) as Status;
    if (!recording) tell("Nothing is being recorded");
    else
      tell(held ? `The mode ${mode} is held until you pick auto` : "The mode follows what you do");
  };

  return {
    "ctx-lsp.mode.switch": async ({ name }, pin) => {
      const origin = await pin();
      const choice = name ? switchTo(name) : await pickMode(origin);
      if (choice) await change(origin, choice);
    },
    "ctx-lsp.mode.leavePrivate": async (_, pin) => change(await pin(), ["ctx.mode.leavePrivate"]),
    "ctx-lsp.suggestion.answer": async (_, pin) => {
      const origin = await pin();
      const status = await origin.read("ctx.status");
      if (!status.suggestion) {
        tell("Nothing is suggested just now");
        return;
      }
      const target = suggested(status);
      const rows: Row<Command>[] = [
        {
          ...row("ctx.suggestion.accept" as const, `Switch to ${target}`, "", "check"),
          detail: literal(status.suggestion.reasons.join(" ")),
        },
        row(
          "ctx.suggestion.dismiss" as const,
          "Dismiss",
          "Not suggested again while in this task",
          "close",
        ),
      ];
      const answer = await pick({ prompt: `This looks like ${target}`, rows });
      if (answer) await origin.run(answer);
    },
  };
}

function switchTo(name: string): Choice {
  return ["ctx.mode.switch", { name }];
}

/** The way out of a mode that was picked comes first, so that Enter alone takes it. */
async function pickMode(origin: Origin): Promise<Choice | undefined> {
  const { mode, held } = await origin.read("ctx.status");
  const modes = (await origin.run("ctx.mode.list")).map(({ name, description, active }) =>
    row(switchTo(name), name, description, active ? "check" : "blank"),
  );
  const auto = row(switchTo("auto"), "auto", "Let the mode follow what you do", "sync");
  const leave = row<Choice>(["ctx.mode.leavePrivate"], "Leave private", "Record again", "eye");
  const first = !held ? [] : mode === "private" ? [leave] : [auto];
  const rows = [...new Set([...first, ...modes, auto])];
  return pick({ prompt: "Switch mode. One that you pick is held until you pick auto", rows });
}
