import { type TabGroup, type TabGroupChangeEvent, window } from "vscode";
import { type Identity, newId } from "./identity";
import { groupsByColumn } from "./workbench";

/** Gives each editor group an id that it keeps while others come and go, and its column changes. */
export class Groups {
  private ids: Map<TabGroup, string>;

  constructor(private readonly identity: Identity) {
    this.ids = new Map(window.tabGroups.all.map((group) => [group, newId()]));
    if (identity.groups.length === this.ids.size) this.adopt(identity.groups);
    else this.keep();
  }

  /** VS Code makes new objects for all groups at a change, but lists them in order of creation. */
  changed({ opened, closed }: TabGroupChangeEvent): void {
    const kept = [...this.ids].filter(([group]) => !closed.includes(group)).map(([, id]) => id);
    const idOf = (group: TabGroup) => (opened.includes(group) ? undefined : kept.shift());
    this.ids = new Map(window.tabGroups.all.map((group) => [group, idOf(group) ?? newId()]));
    this.keep();
  }

  /** `ids` are by column. */
  adopt(ids: (string | undefined)[]): void {
    for (const [at, group] of groupsByColumn().entries()) this.ids.set(group, ids[at] ?? newId());
    this.keep();
  }

  idAt(column: number | undefined): string | undefined {
    const group = groupsByColumn()[(column ?? 0) - 1];
    return group && this.ids.get(group);
  }

  columnWith(id: string | undefined): number | undefined {
    return [...this.ids].find((it) => it[1] === id)?.[0].viewColumn;
  }

  private keep(): void {
    const ids = groupsByColumn().flatMap((group) => this.ids.get(group) ?? []);
    if (ids.join() !== this.identity.groups.join()) this.identity.keep(ids);
  }
}
