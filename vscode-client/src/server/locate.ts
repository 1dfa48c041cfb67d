import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { workspace } from "vscode";
import which from "which";
import { log } from "../log";
import type { PrivateEnvironment } from "./install";
import type { Program } from "./server";
import { SECTION } from "./settings";
import { toolFolders } from "./toolFolders";

/** The setting, PATH, pipx's and uv's folders, the install that ran setup, then the private one. */
export async function locateServer(environment: PrivateEnvironment): Promise<Program | undefined> {
  const configured = workspace.getConfiguration(SECTION).get<string>("server.path");
  if (configured) {
    const command = await which(expand(configured), { nothrow: true });
    if (!command) {
      throw new Error(
        `The setting ctx-lsp.server.path is "${configured}", which is not a program.`,
      );
    }
    log.info(`Using ${command}, from the setting ctx-lsp.server.path`);
    return { command, args: ["serve"] };
  }
  for (const name of ["ctx-lsp", ...toolFolders().map((folder) => join(folder, "ctx-lsp"))]) {
    const command = await which(name, { nothrow: true });
    // A relative entry in PATH would let a stranger's folder supply the program.
    if (command && isAbsolute(command)) {
      log.info(`Using ${command}, from ${isAbsolute(name) ? "pipx's or uv's folder" : "PATH"}`);
      return { command, args: ["serve"] };
    }
  }
  const noted = await notedBySetup();
  if (noted) {
    log.info(`Using ${noted.command}, which ran ctx-lsp setup`);
    return noted;
  }
  const installed = await environment.program();
  log.info(installed ? `Using ${installed.command}, the private install` : "No server was found");
  return installed;
}

function expand(path: string): string {
  const folder = workspace.isTrusted ? workspace.workspaceFolders?.[0]?.uri.fsPath : undefined;
  return resolve(folder ?? homedir(), path.replace(/^~(?=[/\\])/, homedir));
}

/** `ctx-lsp setup` adds this note to the package that it installs. */
async function notedBySetup(): Promise<Program | undefined> {
  const note = join(__dirname, "installed.json");
  if (!existsSync(note)) return undefined;
  const text = await readFile(note, "utf8");
  const { witness, ...program } = JSON.parse(text) as Program & { witness: string };
  return existsSync(witness) ? program : undefined;
}
