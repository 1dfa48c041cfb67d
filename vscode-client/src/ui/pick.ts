import { type QuickPickItem, ThemeIcon, window } from "vscode";
import type { Tracker } from "../editor/tracker";
import { background } from "../log";
import type { Place } from "../protocol";
import { tell } from "./messages";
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
  /** Makes a row of what the user typed, if no row has that label. */
  create?: (typed: string) => Row<T>;
}

export function row<T>(value: T, label: string, description = "", icon?: string): Row<T> {
  const iconPath = icon ? new ThemeIcon(icon) : undefined;
  return { value, label: literal(label), description: literal(description), iconPath };
}

export function placeRow<P extends Place>(place: P, name?: string): Row<P> {
  const where = joined(
    name && fileAndLine(place),
    whereabouts(place),
    !!place.time && ago(place.time),
  );
  const detail = place.preview ? literal(place.preview.trim()) : undefined;
  return { ...row(place, name ?? fileAndLine(place), where), detail, place };
}

export async function pick<T>(
  choices: Choices<T>,
  onActive?: (row?: Row<T>) => void,
): Promise<T | undefined> {
  const { prompt, rows, empty, create } = choices;
  if (rows.length === 0 && empty) {
    tell(empty);
    return undefined;
  }
  const picker = window.createQuickPick<Row<T>>();
  picker.placeholder = prompt;
  picker.items = rows;
  picker.matchOnDescription = picker.matchOnDetail = !create;
  picker.onDidChangeActive(([active]) => onActive?.(active));
  picker.onDidChangeValue((text) => {
    if (!create) return;
    const typed = text.trim();
    const known = !typed || rows.some(({ label }) => label === literal(typed));
    picker.items = known ? rows : [...rows, { ...create(typed), alwaysShow: true }];
  });
  try {
    return await new Promise((resolve) => {
      picker.onDidAccept(() => resolve(picker.selectedItems[0]?.value));
      picker.onDidHide(() => resolve(undefined));
      picker.show();
    });
  } finally {
    picker.dispose();
  }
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
