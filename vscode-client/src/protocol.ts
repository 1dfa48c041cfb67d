/** The messages of docs/protocol.md, and the commands that this extension uses. */

import type { Position, Range } from "vscode-languageclient";

export interface View {
  position: Position;
  /** Runs from the fixed end to the cursor, so it may be backwards. */
  selection?: Range | null;
  topLine?: number | null;
}

export interface Cursor extends View {
  uri: string;
  jump?: boolean;
}

export interface Place extends View {
  uri: string;
  path: string;
  status: "exact" | "similar" | "gone" | "missing";
  preview?: string | null;
  symbol?: string | null;
  time?: number;
}

export interface Mark extends Place {
  name: string;
  scope: "project" | "task";
}

export interface Note {
  id: string;
  text: string;
  pinned: boolean;
  place?: Place | null;
}

export interface Task {
  name: string;
  active: boolean;
  archived: boolean;
  files: number;
  lastUsed: number;
}

export interface Value {
  key: string;
  value: unknown;
  scope: string;
}

export interface Tab extends Partial<View> {
  uri: string;
  pinned?: boolean;
}

export interface Group {
  kind: "group";
  size?: number;
  tabs: Tab[];
  active?: number;
  focused?: boolean;
}

export interface Split {
  kind: "row" | "column";
  size?: number;
  children: Layout[];
}

export type Layout = Group | Split;

export interface Breakpoint {
  line: number;
  enabled?: boolean;
  condition?: string | null;
  hitCondition?: string | null;
  logMessage?: string | null;
}

export interface FileBreakpoints {
  uri: string;
  breakpoints: Breakpoint[];
}

export interface ApplyLayout {
  reason: "restore" | "switch" | "start" | "branch" | "auto" | "remote";
  files: Place[];
  close: string[];
  layout?: Layout | null;
  breakpoints: FileBreakpoints[];
}

export interface EditorSettings {
  tabSize?: number;
  insertSpaces?: boolean;
  lineNumbers?: "on" | "off" | "relative";
  wrap?: boolean;
}

export interface Status {
  project: string;
  task: string;
  mode: string;
  suggestion: { task?: string | null; mode?: string | null; reasons: string[] } | null;
  recording: boolean;
  restorable: number;
  editorSettings: { root: string; settings: EditorSettings }[];
}

export interface Notifications {
  "ctx/didMoveCursor": Cursor;
  "ctx/didChangeLayout": { layout: Layout };
  "ctx/didCloseFile": { uri: string };
  "ctx/didChangeBreakpoints": FileBreakpoints;
  "ctx/didSignal": { name: "debug" | "diff"; active: boolean };
  "ctx/didFailSettings": { message: string };
  "workspace/didChangeConfiguration": { settings: object };
}

/** The results that the extension reads. */
interface Results {
  "ctx.back": Place | null;
  "ctx.breakpoint.list": FileBreakpoints[];
  "ctx.brief": { text: string; tokens: number };
  "ctx.forward": Place | null;
  "ctx.lastEdit": Place | null;
  "ctx.mark.list": Mark[];
  "ctx.mark.set": Mark;
  "ctx.mode.list": { name: string; description: string; active: boolean }[];
  "ctx.note.list": Note[];
  "ctx.position": Place | null;
  "ctx.recent": Place[];
  "ctx.restore": { opened: Place[]; missing: string[] };
  "ctx.review.list": Place[];
  "ctx.snapshot.list": { name: string; files: number; time: number }[];
  "ctx.task.list": Task[];
  "ctx.task.show": { files: Place[]; marks: Mark[]; notes: Note[] };
  "ctx.trail": Place[];
  "ctx.value.list": Value[];
}

export type Command = `ctx.${string}`;
export type Result<C extends Command> = C extends keyof Results ? Results[C] : unknown;
