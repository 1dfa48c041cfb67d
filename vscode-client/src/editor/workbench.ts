/** Tabs and groups, as VS Code has them. */

import { existsSync } from "node:fs";
import { commands, type Tab, TabInputText, type TextEditor, Uri, window } from "vscode";
import type { View } from "../protocol";

export interface FileTab {
  uri: string;
  column: number;
  tab: Tab;
}

/** The server's spelling of a URI may differ from VS Code's, in escapes or a drive's case. */
export function normalize(uri: string): string {
  return Uri.parse(uri).toString();
}

export function isOnDisk(uri: string): boolean {
  return existsSync(Uri.parse(uri).fsPath);
}

export function uriOf(editor: TextEditor): string {
  return editor.document.uri.toString();
}

export function fileOf(tab: Tab | undefined): string | undefined {
  const input = tab?.input;
  return input instanceof TabInputText && input.uri.scheme === "file"
    ? input.uri.toString()
    : undefined;
}

export function fileTabs(): FileTab[] {
  return window.tabGroups.all.flatMap((group) =>
    group.tabs.flatMap((tab) => {
      const uri = fileOf(tab);
      return uri ? [{ uri, column: group.viewColumn, tab }] : [];
    }),
  );
}

export function activeFileEditor(): TextEditor | undefined {
  const editor = window.activeTextEditor;
  return editor?.document.uri.scheme === "file" ? editor : undefined;
}

export function editorIn(column: number, uri: string): TextEditor | undefined {
  return window.visibleTextEditors.find(
    (it) => Number(it.viewColumn) === column && uriOf(it) === uri,
  );
}

export interface OpenOptions {
  /** Where to open it, so that its first line does not flash by. */
  position?: View["position"];
  index?: number;
  pinned?: boolean;
  preview?: boolean;
  /** Only add the tab, without loading the file. */
  behind?: boolean;
  /** Make its group the active one, even if the keyboard stays where it is. */
  activate?: boolean;
  takeFocus?: boolean;
}

/**
 * `vscode.open` is a wrapper of this command that drops most options. Without them a tab can be
 * ordered or pinned only by focusing it, which would take the keyboard from a terminal.
 */
export async function openTab(uri: string, column: number, options: OpenOptions): Promise<void> {
  const [ACTIVATE, PRESERVE, CENTER_IF_OUT_OF_VIEW] = [1, 3, 1];
  const at = options.position;
  await commands.executeCommand("_workbench.open", Uri.parse(uri), [
    column - 1,
    {
      selection: at && { startLineNumber: at.line + 1, startColumn: at.character + 1 },
      selectionRevealType: CENTER_IF_OUT_OF_VIEW,
      index: options.index,
      sticky: options.pinned,
      pinned: !options.preview,
      inactive: options.behind,
      activation: options.activate ? ACTIVATE : PRESERVE,
      preserveFocus: !options.takeFocus,
      override: "default",
    },
  ]);
}

export async function closeTabs(tabs: FileTab[]): Promise<void> {
  if (tabs.length > 0) {
    await window.tabGroups.close(
      tabs.map(({ tab }) => tab),
      true,
    );
  }
}

/** Messages to and from the window keep their order, so a round trip delivers all earlier events. */
export async function eventsDelivered(): Promise<void> {
  await commands.executeCommand("vscode.getEditorLayout");
}
