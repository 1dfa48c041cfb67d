// The keyboard.

import { $, $$ } from "./dom.js";

function step(elements, current, by) {
  const index = elements.indexOf(current);
  return elements[index < 0 ? 0 : Math.max(0, index + by)];
}

const rowInFocus = () => document.activeElement.closest(".row, .more");
const moveRow = (by) => step($$("main :is(.row, .more)"), rowInFocus(), by)?.focus();
const movePage = (by) => step($$("nav a"), $("nav [aria-current]"), by)?.click();
const forget = () => rowInFocus()?.querySelector(".forget")?.click();
const follow = () => rowInFocus().querySelector("a.owner").click();

function leaveSearch() {
  $("#search").value = "";
  $("#search").dispatchEvent(new Event("input"));
  $("main").focus();
}

const IN_SEARCH = { Escape: leaveSearch, Enter: () => moveRow(1), ArrowDown: () => moveRow(1) };
const ON_A_ROW = {
  ArrowDown: () => moveRow(1),
  ArrowUp: () => moveRow(-1),
  Delete: forget,
  x: forget,
};
const ELSEWHERE = {
  "/": () => $("#search").select(),
  j: () => moveRow(1),
  k: () => moveRow(-1),
  "]": () => movePage(1),
  "[": () => movePage(-1),
};

export function onKey(event) {
  // On many layouts a bracket takes AltGr or Option.
  const isChord = event.metaKey || (event.ctrlKey && !event.getModifierState("AltGraph"));
  if ($("dialog").open || isChord || event.isComposing) return;
  const elsewhere = {
    ...ELSEWHERE,
    ...(rowInFocus() && ON_A_ROW),
    ...(event.target.matches(".row:has(a.owner)") && { Enter: follow }),
    ...($("#search").value && { Escape: leaveSearch }),
  };
  const action = (event.target === $("#search") ? IN_SEARCH : elsewhere)[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
}
