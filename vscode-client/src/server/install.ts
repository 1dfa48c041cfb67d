import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { readdir, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { type ExtensionContext, ProgressLocation, window } from "vscode";
import { log, messageOf } from "../log";
import type { Program } from "./server";

const PYTHONS = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];
const NO_PYTHON =
  "ctx-lsp needs Python 3.11 or later, and there is none on PATH. Install Python, restart " +
  'VS Code and run "Ctx: Install Server", or set ctx-lsp.server.path to a ctx-lsp program.';

/** A virtual environment in the extension's storage, for the wheel that the extension carries. */
export class PrivateEnvironment {
  private readonly folder: string;
  private readonly python: string;

  constructor(private readonly context: ExtensionContext) {
    this.folder = join(context.globalStorageUri.fsPath, "server");
    this.python = join(
      this.folder,
      process.platform === "win32" ? "Scripts/python.exe" : "bin/python",
    );
  }

  async program(): Promise<Program | undefined> {
    return existsSync(this.receipt(await this.wheel())) && existsSync(this.python)
      ? { command: this.python, args: ["-I", "-m", "ctx_lsp", "serve"] }
      : undefined;
  }

  /** False if the user cancelled. */
  async install(): Promise<boolean> {
    const options = {
      location: ProgressLocation.Notification,
      title: "Installing ctx-lsp",
      cancellable: true,
    };
    return window.withProgress(options, async (progress, token) => {
      const cancel = new AbortController();
      token.onCancellationRequested(() => cancel.abort());
      const wheel = await this.wheel();
      progress.report({ message: "looking for Python" });
      const python = await findPython();
      try {
        progress.report({ message: "creating a private environment", increment: 10 });
        await runPython(python, ["-m", "venv", "--clear", this.folder], cancel.signal);
        progress.report({ message: "downloading its dependencies", increment: 30 });
        await runPython(this.python, ["-m", "pip", "install", "--no-input", wheel], cancel.signal);
      } catch (error) {
        if (token.isCancellationRequested) return false;
        throw new Error(`Installing ctx-lsp failed: ${lastLine(error)}`, { cause: error });
      }
      await writeFile(this.receipt(wheel), "");
      return true;
    });
  }

  private async wheel(): Promise<string> {
    const folder = this.context.asAbsolutePath("dist");
    const name = (await readdir(folder)).find((file) => file.endsWith(".whl"));
    if (!name) throw new Error("This build of the extension carries no server to install.");
    return join(folder, name);
  }

  /** Written last, and named after the wheel, so a broken or outdated install is not used. */
  private receipt(wheel: string): string {
    return join(this.folder, `${basename(wheel)}.installed`);
  }
}

async function findPython(): Promise<string> {
  for (const python of PYTHONS) {
    try {
      await runPython(python, ["-c", "import sys; sys.exit(sys.version_info < (3, 11))"]);
      return python;
    } catch {
      log.info(`${python} is absent or older than 3.11`);
    }
  }
  throw new Error(NO_PYTHON);
}

async function runPython(python: string, args: string[], signal?: AbortSignal): Promise<void> {
  const child = promisify(execFile)(python, ["-I", ...args], { cwd: homedir(), signal });
  for (const stream of [child.child.stdout, child.child.stderr]) {
    stream?.on("data", (text: string) => log.info(text.trimEnd()));
  }
  await child;
}

function lastLine(error: unknown): string {
  return messageOf(error).trim().split("\n").at(-1) ?? "";
}
