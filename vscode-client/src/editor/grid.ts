/** Between VS Code's grid of editor groups and the editor-neutral layout. */

import type { Group, Layout, Split } from "../protocol";

interface Cell {
  size?: number;
  groups?: Cell[];
}

/** Each level of `groups` lies across the one above. Orientation 0 is left to right. */
export interface Grid {
  orientation: number;
  groups: Cell[];
}

/** `groups` are in the order of the grid's leaves. Those without tabs are left out. */
export function fromGrid(grid: Grid, groups: Group[]): Layout {
  const waiting = [...groups];
  const convert = ({ size, groups: cells }: Cell, kind: Split["kind"]): Layout => {
    if (!cells) return { kind: "group", tabs: [], ...waiting.shift(), size };
    return {
      kind,
      size,
      children: cells.map((it) => convert(it, kind === "row" ? "column" : "row")),
    };
  };
  const tree = convert(grid, grid.orientation === 0 ? "row" : "column");
  // The grid is one window's. With floating windows, keep every tab rather than the shape.
  const whole: Layout =
    groupsOf(tree).length === groups.length ? tree : { kind: "row", children: groups };
  return simplify(whole) ?? { kind: "group", tabs: [] };
}

/** `layout` must have been simplified. */
export function toGrid(layout: Layout): Grid {
  const convert = (node: Layout): Cell => ({
    size: node.size,
    groups: node.kind === "group" ? undefined : node.children.map(convert),
  });
  return { orientation: layout.kind === "column" ? 1 : 0, groups: convert(layout).groups ?? [{}] };
}

export function groupsOf(layout: Layout): Group[] {
  return layout.kind === "group" ? [layout] : layout.children.flatMap(groupsOf);
}

/** No empty group, no split of one, no row directly in a row, and sizes that are fractions. */
export function simplify(layout: Layout): Layout | undefined {
  if (layout.kind === "group") return layout.tabs.length > 0 ? { ...layout, size: 1 } : undefined;
  const children = layout.children.flatMap((child) => {
    const kept = simplify(child);
    if (!kept) return [];
    const parts = kept.kind === layout.kind ? kept.children : [kept];
    return parts.map((part) => ({ ...part, size: (part.size ?? 1) * (child.size ?? 1) }));
  });
  const [first, second] = children;
  if (!second) return first && { ...first, size: 1 };
  const total = children.reduce((sum, child) => sum + child.size, 0);
  const share = (size: number) => Math.max(Math.round((10_000 * size) / total), 1) / 10_000;
  return {
    kind: layout.kind,
    size: 1,
    children: children.map((child) => ({ ...child, size: share(child.size) })),
  };
}
