import { commands, type ExtensionContext, window, workspace } from "vscode";
import { showError, warn } from "../ui/messages";
import { PrivateEnvironment } from "./install";
import { locateServer } from "./locate";
import type { Editor, Server } from "./server";

/** Finds or installs the server, and starts it again when the choice of program may have changed. */
export class Launcher {
  private readonly environment: PrivateEnvironment;
  private readonly version: string;
  /** The server's versions that need no further warning. */
  private readonly accepted: Set<string>;
  private starting = Promise.resolve();

  constructor(
    context: ExtensionContext,
    private readonly server: Server,
    private readonly editor: Editor,
  ) {
    this.environment = new PrivateEnvironment(context);
    this.version = (context.extension.packageJSON as { version: string }).version;
    this.accepted = new Set([this.version]);
    context.subscriptions.push(
      workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration("ctx-lsp.server.path")) void this.restart();
      }),
    );
  }

  restart(): Promise<void> {
    this.starting = this.starting.then(() => this.start()).catch(showError);
    return this.starting;
  }

  async install(): Promise<void> {
    let start = !!this.server.status;
    // Windows cannot replace an environment that is in use.
    await this.server.stop();
    try {
      if (await this.environment.install()) start = true;
    } finally {
      if (start) await this.restart();
    }
  }

  private async start(): Promise<void> {
    await this.server.stop();
    const program = await locateServer(this.environment);
    if (program) await this.server.start(program, this.editor);
    else void offerInstall();
    this.checkVersion();
  }

  private checkVersion(): void {
    const { version } = this.server;
    if (!version || this.accepted.has(version)) return;
    this.accepted.add(version);
    warn(
      `The ctx-lsp extension is version ${this.version} and the server ${version}. ` +
        'Update the older one, or run "ctx-lsp setup vscode".',
    );
  }
}

async function offerInstall(): Promise<void> {
  const choice = await window.showInformationMessage(
    "The ctx-lsp server was not found. Install the one that comes with this extension into a " +
      "private environment? It needs Python 3.11 or later and downloads a few packages with pip.",
    "Install",
    "Set Path",
  );
  if (choice === "Install") await commands.executeCommand("ctx-lsp.server.install");
  if (choice === "Set Path") {
    await commands.executeCommand("workbench.action.openSettings", "ctx-lsp.server.path");
  }
}
