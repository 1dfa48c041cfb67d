// Changes only what differs on the page, so that the reader's scroll, selection and focus stay.

const keyOf = (node) => node.dataset?.key ?? `${node.nodeName} ${node.getAttribute?.("class")}`;

function isHeld(node) {
  const selection = getSelection();
  return (
    node.contains(document.activeElement) ||
    (!selection.isCollapsed && selection.getRangeAt(0).intersectsNode(node))
  );
}

/** Those of `rows` that are in view. At the top there are none, since what is new belongs there. */
function scrolledTo(rows, pane) {
  if (!pane.scrollTop) return [];
  const frame = pane.getBoundingClientRect();
  return rows.filter((row) => {
    const { top, bottom } = row.getBoundingClientRect();
    return bottom > frame.top && top < frame.bottom;
  });
}

/** The keys of the rows in `list` that the reader has focused, selected or scrolled to. */
export function keysInUse(list) {
  if (!list) return new Set();
  const rows = [...list.querySelectorAll(".row")];
  return new Set([...rows.filter(isHeld), ...scrolledTo(rows, list.closest("main"))].map(keyOf));
}

/** Makes the scrolling `pane` hold `children`, with what was in view at the same height. */
export function redraw(pane, children) {
  const top = (element) => element.getBoundingClientRect().top;
  const seen = scrolledTo([...pane.querySelectorAll(".row, h2, nav a")], pane);
  const tops = new Map(seen.map((element) => [element, top(element)]));
  updateChildren(pane, children);
  const left = seen.filter((element) => element.isConnected);
  const held = left.filter(isHeld);
  // The middle one, since a single row may have moved to the head of its list.
  const shifts = (held.length ? held : left).map((element) => top(element) - tops.get(element));
  const shift = shifts.sort((a, b) => a - b)[shifts.length >> 1];
  if (shift) pane.scrollTop += shift;
}

function updateChildren(parent, wanted) {
  const old = Map.groupBy(parent.childNodes, keyOf);
  const nodes = wanted.map((node) => update(old.get(keyOf(node))?.shift(), node));
  for (const node of [...old.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    // A node that is moved loses its focus and selection, so the others make way for it.
    while (node !== next && node.parentNode === parent && isHeld(node)) {
      next = next.nextSibling;
      next.previousSibling.remove();
    }
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function update(old, fresh) {
  if (old?.nodeName !== fresh.nodeName) {
    old?.remove();
    return fresh;
  }
  if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  if (old.open) fresh.open = true; // the reader has unfolded it
  for (const name of old.getAttributeNames())
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes)
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  old.onclick = fresh.onclick;
  updateChildren(old, [...fresh.childNodes]);
  return old;
}
