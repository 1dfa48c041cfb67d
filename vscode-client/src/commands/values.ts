import { window } from "vscode";
import type { Value } from "../protocol";
import { tell } from "../ui/messages";
import { pick, row } from "../ui/pick";
import { joined } from "../ui/text";
import type { Commands } from "./register";

const SCOPES = {
  project: "Every task of this project",
  task: "This task only",
  window: "Until this window closes",
  global: "Every project",
};
const EDITOR_KEYS = {
  "editor.tabSize": "a number",
  "editor.insertSpaces": "true or false",
  "editor.lineNumbers": "on, off or relative",
  "editor.wrap": "true or false",
};

export function valueCommands(): Commands {
  const about = ({ value, scope }: Value) => joined(JSON.stringify(value), scope);
  return {
    "ctx-lsp.value.set": async (_, pin) => {
      const origin = await pin();
      const stored = await origin.run("ctx.value.list");
      const unset = Object.entries(EDITOR_KEYS).filter(
        ([key]) => !stored.some((it) => it.key === key),
      );
      const key = await pick({
        prompt: "Choose a key, or type a new one",
        rows: [
          ...stored.map((it) => row(it.key, it.key, about(it), "symbol-variable")),
          ...unset.map(([key, hint]) => row(key, key, hint, "settings-gear")),
        ],
        create: (key) => row(key, `New key "${key}"`, "", "add"),
      });
      if (key === undefined) return;
      const text = await window.showInputBox({ title: key, prompt: "JSON, or else plain text." });
      if (text === undefined) return;
      const rows = Object.entries(SCOPES).map(([scope, meaning]) => row(scope, scope, meaning));
      const scope = await pick({ prompt: "Where should it hold?", rows });
      if (!scope) return;
      await origin.run("ctx.value.set", { key, value: parse(text), scope });
      tell(`Set ${key}`);
    },
    "ctx-lsp.value.unset": async (_, pin) => {
      const origin = await pin();
      const rows = (await origin.run("ctx.value.list")).map((it) => row(it, it.key, about(it)));
      const chosen = await pick({ prompt: "Unset a value", empty: "No values yet", rows });
      if (chosen) await origin.run("ctx.value.unset", { key: chosen.key, scope: chosen.scope });
    },
  };
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
