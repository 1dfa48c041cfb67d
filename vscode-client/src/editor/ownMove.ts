import { type TextEditorSelectionChangeEvent, TextEditorSelectionChangeKind as Kind } from "vscode";
import type { Groups } from "./groups";
import { columnOf, editorInFront, fileTabs, uriOf } from "./workbench";

/** Where a move is to leave the cursor. */
export interface Aim {
  uri: string;
  group: string | undefined;
  line?: number;
}

/**
 * Tells the user's moves from one of the extension's that is under way. The user sees that one end,
 * and may go on, before the window has said so: by several round trips, on a slow link.
 */
export class OwnMove {
  private aim: Aim | undefined;
  private readonly events: TextEditorSelectionChangeEvent[] = [];

  constructor(private readonly groups: Groups) {}

  aimAt(aim: Aim | undefined): void {
    this.aim = aim;
  }

  hear(event: TextEditorSelectionChangeEvent): void {
    if (event.kind !== undefined) this.events.push(event);
  }

  /** Its aim, if that has a tab. */
  get reached(): Aim | undefined {
    const { aim } = this;
    const column = this.groups.columnWith(aim?.group);
    return fileTabs().some((it) => it.uri === aim?.uri && it.column === column) ? aim : undefined;
  }

  /** Keys and clicks, and commands such as Go to Line that took the cursor away from the aim. */
  get usersSelections(): TextEditorSelectionChangeEvent[] {
    return this.events.filter((event) => isByHand(event) || this.isAstray(event));
  }

  private isAstray({ textEditor: editor, selections }: TextEditorSelectionChangeEvent): boolean {
    const aim = this.reached;
    if (!aim || editor !== editorInFront()) return false;
    if (uriOf(editor) !== aim.uri || this.groups.idAt(columnOf(editor)) !== aim.group) return true;
    const last = editor.document.lineCount - 1;
    return aim.line !== undefined && selections[0]?.active.line !== Math.min(aim.line, last);
  }
}

/** The extension's own moves are never of these kinds. */
export function isByHand({ kind }: TextEditorSelectionChangeEvent): boolean {
  return kind === Kind.Keyboard || kind === Kind.Mouse;
}
