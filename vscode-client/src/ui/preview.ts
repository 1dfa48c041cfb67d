import { commands, Range, type TextEditor, TextEditorRevealType, ThemeColor, window } from "vscode";
import type { Grid } from "../editor/grid";
import { columnFor } from "../editor/layout";
import { applyView, readView } from "../editor/view";
import {
  closeTabs,
  editorIn,
  eventsDelivered,
  fileOf,
  fileTabs,
  groupsByColumn,
  normalize,
  openTab,
  readGrid,
  setGrid,
} from "../editor/workbench";
import { log, messageOf } from "../log";
import type { Place, View } from "../protocol";

/**
 * Shows places behind a picker without moving a cursor, then puts every tab back as it was. It only
 * ever adds a tab at the end of a group, and never lets one replace the user's own preview tab.
 */
export class Preview {
  private readonly column: number = window.tabGroups.activeTabGroup.viewColumn;
  private readonly before = groupsByColumn().map(({ tabs, activeTab }) => ({
    files: tabs.map(fileOf),
    front: tabs.findIndex((it) => it === activeTab),
    hasPreview: tabs.some((it) => it.isPreview),
  }));
  private readonly highlight = window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new ThemeColor("editor.selectionBackground"),
  });
  private readonly touched = new Set<number>();
  private grid: Grid | undefined;
  private current: { editor: TextEditor; view: View } | undefined;
  private wanted: Place | undefined;
  private work = Promise.resolve();

  show(place: Place | undefined): void {
    this.wanted = place;
    this.work = this.work
      .then(async () => {
        // Rows that the user has already scrolled past are skipped.
        if (place && place === this.wanted && place.status !== "missing") await this.open(place);
      })
      .catch((error: unknown) => log.warn(messageOf(error)));
  }

  async end(): Promise<void> {
    this.wanted = undefined;
    await this.work;
    await this.leave();
    this.highlight.dispose();
    if (!this.grid) return;
    for (const column of this.touched) {
      const { files = [], front = -1 } = this.before[column - 1] ?? {};
      const uri = files[front];
      if (uri) await openTab(uri, column, { preview: true });
      else if (front >= 0)
        await commands.executeCommand("workbench.action.openEditorAtIndex", front);
    }
    await this.closeAdded();
    // This brings back an empty group that closed with our tab, and gives an editor the keyboard.
    const isWhole = window.tabGroups.all.length === this.before.length;
    await setGrid(isWhole ? await readGrid() : this.grid);
    if (!isWhole) await commands.executeCommand("workbench.action.focusFirstEditorGroup");
  }

  private async open(place: Place): Promise<void> {
    this.grid ??= await readGrid();
    await this.leave();
    const uri = normalize(place.uri);
    const column = this.columnToShow(uri);
    const { files = [], hasPreview = false } = this.before[column - 1] ?? {};
    this.touched.add(column);
    // Opening a tab that is there already as a preview leaves it as it is.
    const added = { index: files.length, preview: !hasPreview };
    await openTab(uri, column, files.includes(uri) ? { preview: true } : added);
    await this.closeAdded(uri);
    await eventsDelivered();
    const editor = editorIn(column, uri);
    if (!editor) return;
    const { line } = place.position;
    this.current = { editor, view: readView(editor) };
    const range = new Range(line, 0, line, 0);
    editor.setDecorations(this.highlight, [range]);
    // A line that is in view already may lie under the picker.
    editor.revealRange(range, TextEditorRevealType.InCenter);
  }

  /**
   * An empty group would close with our tab. And a tab that is no file, such as a diff, can be
   * brought to the front again only in the active group.
   */
  private columnToShow(uri: string): number {
    const suits = (column: number) => {
      const { files = [], front = -1 } = this.before[column - 1] ?? {};
      return column === this.column ? front >= 0 : !!files[front];
    };
    const columns = [
      columnFor(uri, this.column),
      this.column,
      ...this.before.map((_, at) => at + 1),
    ];
    return columns.find(suits) ?? this.column;
  }

  private closeAdded(except?: string): Promise<void> {
    return closeTabs(
      fileTabs().filter(
        ({ uri, column, tab }) =>
          this.touched.has(column) &&
          uri !== except &&
          !this.before[column - 1]?.files.includes(uri) &&
          (!tab.isDirty || this.before.some(({ files }) => files.includes(uri))),
      ),
    );
  }

  private async leave(): Promise<void> {
    if (!this.current) return;
    const { editor, view } = this.current;
    this.current = undefined;
    editor.setDecorations(this.highlight, []);
    await eventsDelivered();
    await applyView(editor, view);
  }
}
