// Listens to the server, and redraws without losing the user's place.

import { $, $$, html, keyed } from "./dom.js";
import { askAboutRecent } from "./forget.js";
import { onKey } from "./keys.js";
import * as model from "./model.js";
import { navigation, scopesPage, searchPage, showItem, switchesPage, taskPage } from "./pages.js";
import { updateClocks } from "./rows.js";
import { ask } from "./search.js";

const main = $("main");
let lastFocus = null;

/** Returns the link that is current, and the page. */
function page(words) {
  const [kind, id] = location.hash.split("/");
  const task = kind === "#task" ? model.byId(id) : null;
  if (words.length) return ["", searchPage(words)];
  if (task?.kind === "task")
    return [`#task/${id}`, taskPage(task, Math.max(560, Math.min(main.clientWidth, 1500) - 82))];
  return kind === "#switches" ? ["#switches", switchesPage()] : ["#scopes", scopesPage()];
}

function draw() {
  const project = model.byId("project");
  if (!project) return;
  document.title = `${project.name} · ctx-lsp`;
  $("#project").textContent = project.name;
  $("#branch").textContent = project.branch;

  const words = $("#search").value.toLowerCase().match(/\S+/g) ?? [];
  const [current, content] = page(words);
  const unfolded = $$("details[open] > summary").map((summary) => summary.dataset.key);
  const problems = project.problems.map((problem) => html("p.problem", {}, problem));
  if (!$("dialog").open) noteFocus();
  $("nav").replaceChildren(...navigation(current));
  main.replaceChildren(html("div.page", {}, problems, content));
  for (const key of unfolded) keyed(key)?.parentElement.setAttribute("open", "");
  if (!$("dialog").open) restoreFocus();
  updateClocks();
  highlight(words);
}

function noteFocus() {
  const active = document.activeElement;
  lastFocus = active.dataset.key && {
    key: active.dataset.key,
    row: $$(".row").indexOf(active.closest(".row")),
  };
}

/** When the item has gone, the one that took its place gets the focus. */
function restoreFocus() {
  if (!lastFocus) return;
  const next = $$(".row")
    .slice(0, lastFocus.row + 1)
    .at(-1);
  (keyed(lastFocus.key) ?? next ?? main).focus({ preventScroll: true });
}

function highlight(words) {
  const ranges = [];
  const pattern = new RegExp(
    words.map((word) => word.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")).join("|"),
    "gi",
  );
  for (const body of words.length ? $$(".row .body") : []) {
    const texts = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
    for (let node; (node = texts.nextNode());) {
      for (const { 0: text, index } of node.data.matchAll(pattern)) {
        ranges.push(
          new StaticRange({
            startContainer: node,
            startOffset: index,
            endContainer: node,
            endOffset: index + text.length,
          }),
        );
      }
    }
  }
  CSS.highlights?.set("found", new Highlight(...ranges.slice(0, 5000)));
}

function showLink(isLive) {
  $("#link").textContent = isLive ? "Live" : "Stopped: run ctx-lsp inspect again";
  $("#link").className = isLive ? "live" : "stopped";
}

function search() {
  ask($("#search").value.trim(), draw);
  draw();
}

/** A link may name an item after its page, as in "#task/ID/ITEM". */
function openPage() {
  $("#search").value = "";
  search();
  main.scrollTo(0, 0);
  const [kind, ...rest] = location.hash.split("/");
  showItem(rest.slice(kind === "#task" ? 1 : 0).join("/"));
}

const events = new EventSource("events");
events.onerror = () => showLink(false);
events.onmessage = (event) => {
  model.apply(JSON.parse(event.data));
  showLink(true);
  search();
};

addEventListener("keydown", onKey);
addEventListener("resize", draw);
addEventListener("hashchange", openPage);
addEventListener("click", (event) => {
  if (event.target.closest("a")?.hash === location.hash) openPage();
});
$("#search").oninput = search;
$("#forget-recent").onclick = askAboutRecent;
$("dialog").addEventListener("asking", noteFocus);
$("dialog").onclose = () => {
  if ($("dialog").open) return; // it is asking again already
  $("dialog").replaceChildren();
  if (!document.activeElement.dataset.key) restoreFocus();
};
main.addEventListener("reveal", (event) => {
  draw();
  keyed(event.detail)?.focus();
});
setInterval(() => updateClocks() && draw(), 500);
