import type { Server } from "../server/server";
import { readLayout } from "./layout";
import { fileTabs, isOnDisk } from "./workbench";

/** Tells the server which tabs and splits the user changed. */
export class TabReporter {
  private seen = new Set<string>();
  private reported = "";

  constructor(private readonly server: Server) {}

  /** A tab may come and go between two reports, and still have made its file join the task. */
  notice(): void {
    for (const { uri } of fileTabs()) this.seen.add(uri);
  }

  /** Report what is on screen, none of which is the user's doing. */
  async announce(): Promise<void> {
    this.seen.clear();
    this.reported = "";
    await this.report();
  }

  async report(): Promise<void> {
    const layout = await readLayout();
    const open = new Set(fileTabs().map(({ uri }) => uri));
    for (const uri of this.seen) {
      // VS Code closes the tab of a file that is deleted or renamed, which is not leaving the task.
      if (!open.has(uri) && isOnDisk(uri)) {
        this.server.notify("ctx/didCloseFile", { uri });
      }
    }
    this.seen = open;
    const text = JSON.stringify(layout);
    if (text !== this.reported) this.server.notify("ctx/didChangeLayout", { layout });
    this.reported = text;
  }
}
