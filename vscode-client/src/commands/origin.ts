import type { Tracker } from "../editor/tracker";
import type { Command, Result } from "../protocol";
import type { Server } from "../server/server";
import { confirm, offer, Refusal, tell } from "../ui/messages";

/** These act on the active task, unless their `scope` says otherwise. */
const ON_ACTIVE_TASK = /^ctx\.(mark|note|restore|slot|snapshot|suggestion|value)\b/;

/** The user chose not to go on, so there is nothing to tell them. */
export class Cancelled extends Error {}

/** What a row of the side view, or a key binding, may say about where a command belongs. */
export interface Where {
  project?: string;
  task?: string;
}

/**
 * The project and task in which a question was asked. By the time of the answer the cursor may be
 * in another root, or a checkout may have switched the task.
 */
export class Origin {
  private constructor(
    private readonly tracker: Tracker,
    private readonly server: Server,
    readonly project: string | undefined,
    public task: string,
  ) {}

  /** Fails if the mode refuses `command`, which the user should learn before typing an answer. */
  static async of(
    tracker: Tracker,
    server: Server,
    { project, task }: Where,
    command: string,
  ): Promise<Origin> {
    const status = await tracker.run("ctx.status", { project });
    if (status.refused?.includes(command)) {
      const wayOut = status.mode === "private" ? "Leave private" : "Switch to another mode";
      throw new Refusal(`The mode ${status.mode} does not allow ${command}. ${wayOut} first.`);
    }
    return new Origin(tracker, server, project ?? status.root, task ?? status.task);
  }

  /** For a list that a picker needs while it is open, when the tracker's turn is the picker's. */
  read<C extends Command>(command: C, args: object = {}): Promise<Result<C>> {
    return this.server.execute(command, { project: this.project, ...args });
  }

  async run<C extends Command>(command: C, args: object = {}): Promise<Result<C>> {
    const { scope = "task" } = args as { scope?: string };
    const send = (ifTask?: string) =>
      this.tracker.run(command, { project: this.project, ifTask, ...args });
    if (!ON_ACTIVE_TASK.test(command) || scope !== "task") return send();
    return send(this.task).catch(async (error: unknown) => {
      const { task } = await this.read("ctx.status");
      if (task === this.task) throw error;
      this.task = await this.askWhichTask(task);
      return send(this.task);
    });
  }

  /** Runs a command that may put something in the trash. If it did, offers the way back. */
  async runWithUndo<C extends Command>(
    command: C,
    args: object,
    describe: (result: Result<C>) => string,
  ): Promise<Result<C>> {
    // A mode may allow the command and not the trash.
    const trash = () => this.read("ctx.trash.list").catch(() => []);
    const before = await trash();
    const result = await this.run(command, args);
    const entry = (await trash()).find(({ id, time }) =>
      before.every((it) => it.id !== id || it.time !== time),
    );
    if (entry) offer(describe(result), "Undo", () => this.bringBack(entry.id));
    return result;
  }

  async bringBack(id: string): Promise<void> {
    const { kind, name } = await this.run("ctx.trash.restore", { id });
    tell(`Restored the ${kind} "${name}"`);
  }

  /** Refusing outright would lose what the user has typed. */
  private async askWhichTask(task: string): Promise<string> {
    const tasks = await this.read("ctx.task.list", { archived: true });
    const isThere = tasks.some(({ name }) => name === this.task);
    const question = `This was meant for the task "${this.task}", and you are now in "${task}".`;
    const [detail, action] = isThere
      ? ["Switch back, and do it there?", "Switch Back"]
      : ["That task was renamed or removed. Do it in this one?", "Use This Task"];
    if (!(await confirm(question, detail, action))) throw new Cancelled();
    if (!isThere) return task;
    await this.run("ctx.task.switch", { name: this.task });
    return this.task;
  }
}
