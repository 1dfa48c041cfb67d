import { commands, Range, type TextEditor, TextEditorRevealType, ThemeColor, window } from "vscode";
import { columnFor } from "../editor/layout";
import { scrollTo, topLine } from "../editor/view";
import {
  closeTabs,
  editorIn,
  eventsDelivered,
  fileOf,
  fileTabs,
  normalize,
  openTab,
} from "../editor/workbench";
import { log, messageOf } from "../log";
import type { Place } from "../protocol";

interface OtherTab {
  column: number;
  index: number;
  preview: boolean;
  shown: boolean;
}

/** Shows places behind a picker without moving a cursor, then puts every tab back as it was. */
export class Preview {
  private readonly column = window.tabGroups.activeTabGroup.viewColumn;
  private readonly before = fileTabs().map(({ uri, column, tab }) => ({
    uri,
    column,
    index: tab.group.tabs.indexOf(tab),
    preview: tab.isPreview,
    shown: tab.isActive,
  }));
  /** Tabs that are not files, such as diffs. They cannot be opened again once replaced. */
  private readonly others: OtherTab[] = window.tabGroups.all.flatMap(
    ({ tabs, viewColumn: column }) =>
      tabs.flatMap((tab, index) =>
        fileOf(tab) ? [] : [{ column, index, preview: tab.isPreview, shown: tab.isActive }],
      ),
  );
  private readonly highlight = window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new ThemeColor("editor.selectionBackground"),
  });
  private readonly touched = new Set<number>();
  private current: { editor: TextEditor; top: number | undefined } | undefined;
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
    this.leave();
    this.highlight.dispose();
    // VS Code keeps one preview tab a group, so ours may have replaced the user's.
    for (const { uri, column, index, preview, shown } of this.before) {
      if (!this.touched.has(column) || !(preview || shown)) continue;
      await openTab(uri, column, { index, preview, behind: !shown });
    }
    await closeTabs(
      fileTabs().filter(
        ({ uri, column, tab }) =>
          !tab.isDirty && !this.before.some((it) => it.uri === uri && it.column === column),
      ),
    );
    const active: number = window.tabGroups.activeTabGroup.viewColumn;
    const covered = this.others.find((it) => it.shown && it.column === active);
    if (covered && this.touched.has(covered.column)) {
      await commands.executeCommand("workbench.action.openEditorAtIndex", covered.index);
    }
  }

  private async open(place: Place): Promise<void> {
    this.leave();
    const uri = normalize(place.uri);
    const own = columnFor(uri, this.column);
    // Only in the active group can such a tab be brought to the front again.
    const column = this.others.some((it) => it.shown && it.column === own) ? this.column : own;
    this.touched.add(column);
    const preview = !this.others.some((it) => it.preview && it.column === column);
    await openTab(uri, column, { preview });
    await eventsDelivered();
    const editor = editorIn(column, uri);
    if (!editor) return;
    const { line } = place.position;
    this.current = { editor, top: topLine(editor) };
    const range = new Range(line, 0, line, 0);
    editor.setDecorations(this.highlight, [range]);
    // A line that is in view already may lie under the picker.
    editor.revealRange(range, TextEditorRevealType.InCenter);
  }

  private leave(): void {
    if (!this.current) return;
    const { editor, top } = this.current;
    editor.setDecorations(this.highlight, []);
    if (top !== undefined) scrollTo(editor, top);
    this.current = undefined;
  }
}
