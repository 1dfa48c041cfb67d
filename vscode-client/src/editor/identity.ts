import { createHash, randomBytes } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { type ExtensionContext, workspace } from "vscode";
import { background, log, messageOf } from "../log";
import { eventsDelivered, fileTabs } from "./workbench";

const NOBODY = 0;
const SILENCE_MS = 10_000;

export function newId(): string {
  return randomBytes(6).toString("hex");
}

/**
 * Names this window and its groups for the server, the same way after a reload. VS Code has no such
 * name, and two windows on one folder share all their storage. So each identity is a file,
 * `<id>.<process that holds it>`, and a window that starts takes the one that was let go last.
 * Its two lines are the groups' ids and a digest of the tabs.
 */
export class Identity {
  readonly id: string;
  /** The groups' ids, by column. */
  groups: string[] = [];
  /** In a browser, a reload brings back the tabs of whichever window on the folder saved last. */
  readonly beganWithAnothersTabs: boolean;
  private tabs: string | undefined;
  private readonly folder: string;

  constructor(context: ExtensionContext) {
    const name = workspace.workspaceFolders?.[0]?.uri.toString() ?? "";
    this.folder = join(context.globalStorageUri.fsPath, "windows", digest(name));
    this.id = attempt(() => this.takeOver()) ?? newId();
    this.beganWithAnothersTabs = attempt(() => this.hasAnothersTabs()) ?? false;
    this.keep(this.groups);
    this.watch();
  }

  keep(groups: string[]): void {
    this.groups = groups;
    this.tabs = digestOfTabs();
    const text = `${groups.join(" ")}\n${this.tabs}`;
    attempt(() => writeFileSync(this.file(this.id, process.pid), text));
  }

  keepTabs(): void {
    if (this.tabs !== digestOfTabs()) this.keep(this.groups);
  }

  release(): void {
    this.keep(this.groups);
    attempt(() => renameSync(this.file(this.id, process.pid), this.file(this.id, NOBODY)));
  }

  /** After a lost connection this process lives on for hours, while the user reloads the window. */
  private watch(): void {
    const ask = async () => {
      const timer = setTimeout(() => this.release(), SILENCE_MS);
      await eventsDelivered();
      clearTimeout(timer);
      const released = this.file(this.id, NOBODY);
      if (existsSync(released)) renameSync(released, this.file(this.id, process.pid));
      this.watch();
    };
    setTimeout(() => background(ask()), SILENCE_MS).unref();
  }

  private takeOver(): string | undefined {
    mkdirSync(this.folder, { recursive: true });
    const free = readdirSync(this.folder)
      .map((name) => {
        const [id = "", holder] = name.split(".");
        const file = join(this.folder, name);
        const time = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
        return { id, file, time, holder: Number(holder) };
      })
      .filter(({ holder }) => !isRunning(holder))
      .sort((a, b) => b.time - a.time);
    for (const { id, file } of free) {
      const own = this.file(id, process.pid);
      // Of two windows that start together, only one succeeds in renaming it.
      const text = attempt(() => {
        renameSync(file, own);
        return readFileSync(own, "utf8");
      });
      if (text === undefined) continue;
      const [groups = "", tabs] = text.split("\n");
      this.groups = groups.split(" ").filter(Boolean);
      this.tabs = tabs;
      return id;
    }
    return undefined;
  }

  private hasAnothersTabs(): boolean {
    const shown = digestOfTabs();
    if (!this.tabs || this.tabs === shown || fileTabs().length === 0) return false;
    return readdirSync(this.folder)
      .filter((name) => isRunning(Number(name.split(".")[1])))
      .some((name) => readFileSync(join(this.folder, name), "utf8").endsWith(shown));
  }

  private file(id: string, holder: number): string {
    return join(this.folder, `${id}.${holder}`);
  }
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

function digestOfTabs(): string {
  const tabs = fileTabs().map(({ column, uri }) => `${column} ${uri}`);
  return digest(tabs.sort().join("\n"));
}

function isRunning(pid: number): boolean {
  try {
    return pid !== NOBODY && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** A window whose storage fails still works. It only starts as a new one next time. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    log.warn(messageOf(error));
    return undefined;
  }
}
