import { setTimeout } from "node:timers/promises";
import {
  CancellationTokenSource,
  type InputBoxOptions,
  type QuickPick,
  type QuickPickItem,
  QuickPickItemKind,
  ThemeIcon,
  window,
} from "vscode";
import { debounce } from "../debounce";
import type { Tracker } from "../editor/tracker";
import { eventsDelivered } from "../editor/workbench";
import { background } from "../log";
import type { Place } from "../protocol";
import { showError, tell } from "./messages";
import { Preview } from "./preview";
import { ago, fileAndLine, joined, literal, whereabouts } from "./text";

export interface Row<T> extends QuickPickItem {
  value: T;
  /** What to show in the editor while this row is the active one. */
  place?: Place | (() => Promise<Place | undefined>);
}

export interface Choices<T> {
  prompt: string;
  rows: Row<T>[];
  /** What to say instead of showing an empty list. */
  empty?: string;
  /** Makes a row of what the user typed, if no row has that label. Enter then takes the typed name. */
  create?: (typed: string) => Row<T>;
  /** Gives the rows for what the user typed, in place of VS Code's own filter and order. */
  search?: (typed: string) => Promise<Row<T>[]>;
  typed?: string;
}

export function row<T>(value: T, label: string, description = "", icon?: string): Row<T> {
  const iconPath = icon ? new ThemeIcon(icon) : undefined;
  return { value, label: literal(label), description: literal(description), iconPath };
}

export function placeRow<P extends Place>(
  place: P,
  name?: string,
  at = fileAndLine(place),
): Row<P> {
  const where = joined(name && at, whereabouts(place), !!place.time && ago(place.time));
  const detail = place.preview ? literal(place.preview.trim()) : undefined;
  return { ...row(place, name ?? at, where), detail, place };
}

/** A heading among the rows. It cannot be picked. */
export function heading<T>(label: string): Row<T> {
  return { label: literal(label), kind: QuickPickItemKind.Separator } as Row<T>;
}

/** A picker that has the keyboard before it has rows, so that nothing is typed into a file. */
class Waiting<T> {
  readonly picker = window.createQuickPick<Row<T>>();
  answer: "enter" | "escape" | undefined;

  constructor({ prompt, typed = "" }: Pick<Choices<T>, "prompt" | "typed">) {
    Object.assign(this.picker, { placeholder: prompt, value: typed, busy: true });
    this.picker.onDidAccept(() => (this.answer = "enter"));
    this.picker.onDidHide(() => (this.answer = "escape"));
    this.picker.show();
  }
}

export async function pick<T>(
  choices: Choices<T>,
  onActive?: (row?: Row<T>) => void,
  waiting?: Waiting<T>,
): Promise<T | undefined> {
  const { rows, empty, create, search } = choices;
  if (rows.length === 0 && empty) {
    tell(empty);
    return undefined;
  }
  const { picker, answer } = waiting ?? new Waiting<T>(choices);
  if (answer === "escape") return undefined;
  picker.items = rows;
  picker.busy = false;
  picker.matchOnDescription = picker.matchOnDetail = !create;
  picker.onDidChangeActive(([active]) => onActive?.(active));
  const typed = () => picker.value.trim();
  const named = () => rows.find(({ label, kind }) => !kind && label === literal(typed()));
  const created = () => (typed() && !named() ? create?.(typed()) : undefined);
  /** Changes of the text whose rows VS Code has yet to show. */
  let unshown = 0;
  const followName = async () => {
    if (!create) return;
    // VS Code names a row by its index, so the one that comes and goes is the last.
    const added = created();
    picker.items = added ? [...rows, Object.assign(added, { alwaysShow: true })] : rows;
    // Left alone, it would go to the first row that merely contains what was typed.
    const meant = added ?? named();
    if (meant) picker.activeItems = [meant];
    unshown++;
    await setTimeout(); // a picker's changes are sent together, a moment later
    await eventsDelivered();
    unshown--;
  };
  picker.onDidChangeValue(followName);
  if (typed()) background(followName());
  const searched = search && followTyping(picker, search);
  try {
    return await new Promise((resolve) => {
      const accept = async () => {
        // Enter may come before the rows for what was typed, or before any rows.
        const late = picker.busy ? await searched?.() : undefined;
        const first = typed() ? undefined : rows.find(({ kind }) => !kind);
        const [chosen = first] = late ?? picker.selectedItems;
        const isTyped = create && ((unshown > 0 && typed()) || !(chosen && rows.includes(chosen)));
        resolve((isTyped ? (named() ?? created()) : chosen)?.value);
      };
      picker.onDidAccept(accept);
      picker.onDidHide(() => resolve(undefined));
      // Only VS Code knows which row its own filter puts first, so that takes another Enter.
      if (answer === "enter" && (create || search || !typed())) background(accept());
    });
  } finally {
    picker.dispose();
  }
}

/** Keeps the rows those of the latest text. Returns a function that searches without delay. */
function followTyping<T>(
  picker: QuickPick<Row<T>>,
  search: (typed: string) => Promise<Row<T>[]>,
): () => Promise<Row<T>[]> {
  const update = async () => {
    const typed = picker.value;
    const rows = await search(typed).catch((error: unknown) => {
      showError(error);
      return [];
    });
    if (typed === picker.value) {
      picker.items = rows.map((it) => ({ ...it, alwaysShow: true }));
      picker.busy = false;
    }
    return rows;
  };
  const updateSoon = debounce(100, update);
  // VS Code honours this property, though its published types lack it.
  Object.assign(picker, { sortByLabel: false, busy: true });
  picker.onDidChangeValue(() => {
    picker.busy = true;
    updateSoon();
  });
  background(update());
  return update;
}

/** Like `pick`, but opens before its rows have come, and shows the active row's place. */
export async function pickWithPreview<T>(
  tracker: Tracker,
  choices: Omit<Choices<T>, "rows">,
  load: () => Promise<Row<T>[]>,
): Promise<T | undefined> {
  await tracker.untilStill();
  const waiting = new Waiting<T>(choices);
  try {
    return await previewing(tracker, { ...choices, rows: await load() }, waiting);
  } finally {
    waiting.picker.dispose();
  }
}

function previewing<T>(
  tracker: Tracker,
  choices: Choices<T>,
  waiting: Waiting<T>,
): Promise<T | undefined> {
  return tracker.unreported(async () => {
    const preview = new Preview();
    let latest: Row<T> | undefined;
    const show = async (active?: Row<T>) => {
      latest = active;
      const place = typeof active?.place === "function" ? await active.place() : active?.place;
      if (latest === active) preview.show(place);
    };
    try {
      return await pick(choices, (active) => background(show(active)), waiting);
    } finally {
      latest = undefined;
      await preview.end();
    }
  });
}

/** Asks without waiting for `pinned`, and takes the question back if that fails. */
export async function ask(
  tracker: Tracker,
  pinned: Promise<unknown>,
  options: InputBoxOptions,
): Promise<string | undefined> {
  const refused = new CancellationTokenSource();
  pinned.catch(() => refused.cancel());
  await tracker.untilStill();
  const [answer] = await Promise.all([window.showInputBox(options, refused.token), pinned]);
  return answer;
}

/** An empty answer leaves the naming to the server; undefined means that the user cancelled. */
export async function askName(
  tracker: Tracker,
  pinned: Promise<unknown>,
  thing: string,
  hint = "",
): Promise<string | undefined> {
  const prompt = `${hint}Leave it empty to have it named for you.`;
  return (await ask(tracker, pinned, { placeHolder: `Name of the ${thing}`, prompt }))?.trim();
}
