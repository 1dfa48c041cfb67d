import { posix } from "node:path";
import { ThemeColor, ThemeIcon, Uri } from "vscode";
import type { Mark, Place, Review, Status } from "../protocol";

const STATUS = {
  exact: "",
  similar: "edited since",
  gone: "line deleted",
  missing: "file missing",
};
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

/** Users' text on one line, with nothing that VS Code would draw as an icon. */
export function literal(text: string): string {
  return text.replace(/\s+/g, " ").replace(/\$\([\w~-]+\)/g, "\\$&");
}

export function shortened(text: string, length: number): string {
  const characters = Array.from(text.replace(/\s+/g, " "));
  return characters.slice(0, length).join("") + (characters.length > length ? "…" : "");
}

export function joined(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

export function ago(time: number): string {
  const elapsed = Date.now() - time;
  const unit = UNITS.find(([, length]) => elapsed >= length);
  return unit ? `${count(Math.floor(elapsed / unit[1]), unit[0])} ago` : "just now";
}

export function fileName(uri: string): string {
  return posix.basename(Uri.parse(uri).path);
}

export function fileAndLine(place: Place): string {
  return `${fileName(place.uri)}:${place.position.line + 1}`;
}

/** What tells a place from others with the same file name, and whether it can be trusted. */
export function whereabouts(place: Place): string {
  const folder = posix.dirname(place.path);
  return joined(place.symbol, folder !== "." && folder, STATUS[place.status]);
}

export function progress({ done, total, changed }: Review): string {
  return joined(`${done}/${total}`, changed > 0 && `${changed} changed`);
}

/** Names only what the suggestion would change. */
export function suggested({ suggestion, task, mode }: Status): string {
  return joined(
    suggestion?.task !== task && suggestion?.task,
    suggestion?.mode && suggestion.mode !== mode && `${suggestion.mode} mode`,
  );
}

export function isSlot(name: string): boolean {
  return /^[1-9]$/.test(name);
}

/** A mark of a whole file has no line of its own. */
export function markedPlace(mark: Mark): string {
  return mark.wholeFile ? fileName(mark.uri) : fileAndLine(mark);
}

export function markTitle(name: string): string {
  return isSlot(name) ? `slot ${name}` : `the mark "${name}"`;
}

export function isLost({ status }: Place): boolean {
  return status === "gone" || status === "missing";
}

export function markIcon(mark: Mark): ThemeIcon {
  return isLost(mark)
    ? new ThemeIcon("warning", new ThemeColor("list.warningForeground"))
    : new ThemeIcon("bookmark");
}
