import { setTimeout } from "node:timers/promises";
import { type QuickPick, type QuickPickItem, QuickPickItemKind, ThemeIcon, window } from "vscode";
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

export async function pick<T>(
  choices: Choices<T>,
  onActive?: (row?: Row<T>) => void,
): Promise<T | undefined> {
  const { prompt, rows, empty, create, search } = choices;
  if (rows.length === 0 && empty) {
    tell(empty);
    return undefined;
  }
  const picker = window.createQuickPick<Row<T>>();
  picker.placeholder = prompt;
  picker.items = rows;
  picker.value = choices.typed ?? "";
  picker.matchOnDescription = picker.matchOnDetail = !create;
  picker.onDidChangeActive(([active]) => onActive?.(active));
  const typed = () => picker.value.trim();
  const named = () => rows.find(({ label, kind }) => !kind && label === literal(typed()));
  const created = () => (typed() && !named() ? create?.(typed()) : undefined);
  /** Changes of the text whose rows VS Code has yet to show. */
  let unshown = 0;
  picker.onDidChangeValue(async () => {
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
  });
  const searched = search && followTyping(picker, search);
  try {
    return await new Promise((resolve) => {
      picker.onDidAccept(async () => {
        // Enter may come before the rows for what was typed.
        const late = picker.busy ? await searched?.() : undefined;
        const [chosen] = late ?? picker.selectedItems;
        const isTyped = create && ((unshown > 0 && typed()) || !(chosen && rows.includes(chosen)));
        resolve((isTyped ? (named() ?? created()) : chosen)?.value);
      });
      picker.onDidHide(() => resolve(undefined));
      picker.show();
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

/** Like `pick`, and shows the active row's place in the editor meanwhile. */
export function pickWithPreview<T>(tracker: Tracker, choices: Choices<T>): Promise<T | undefined> {
  return tracker.unreported(async () => {
    const preview = new Preview();
    let latest: Row<T> | undefined;
    const show = async (active?: Row<T>) => {
      latest = active;
      const place = typeof active?.place === "function" ? await active.place() : active?.place;
      if (latest === active) preview.show(place);
    };
    try {
      return await pick(choices, (active) => background(show(active)));
    } finally {
      latest = undefined;
      await preview.end();
    }
  });
}

/** An empty answer leaves the naming to the server; undefined means that the user cancelled. */
export async function askName(thing: string, hint = ""): Promise<string | undefined> {
  const prompt = `${hint}Leave it empty to have it named for you.`;
  return (await window.showInputBox({ placeHolder: `Name of the ${thing}`, prompt }))?.trim();
}
