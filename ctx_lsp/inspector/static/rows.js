// One row for each kind of item, and the lists that hold them.

import { $, html, keyed, setText } from "./dom.js";
import { askAbout, describe } from "./forget.js";
import { ago, baseName, clock, counted, day, duration } from "./format.js";
import * as model from "./model.js";
import { keysInUse } from "./redraw.js";

const TRIGGERS = {
  command: "You picked it.",
  previous: "You went to the previous task.",
  undo: "You took a switch back.",
  suggestion: "You accepted a suggestion.",
  signal: "The mode's signal ended.",
  fallback: "The mode could not be used.",
};
const shownCounts = new Map();

export const chip = (text, tone = "plain") => html(`span.chip.${tone}`, {}, text);
const quiet = (...children) => html("span.quiet", {}, children);
const code = (text) => text && html("code", {}, text);
const name = (text) => html("b", {}, text);

function place(item) {
  const file = baseName(item.path);
  const line = item.line && quiet(`:${item.line}`);
  return [
    html("span.path", {}, quiet(item.path.slice(0, -file.length)), file, line),
    item.symbol && html("span.symbol", {}, item.symbol),
  ];
}

const preview = (item) => (item.absent ? html("i.quiet", {}, item.absent) : code(item.preview));

function filesIn(screen) {
  const paths = model.all("file", screen.id).map((file) => file.path);
  return code(paths.join(", "));
}

function lifetime(item) {
  if (!item.expires) return quiet("no expiry");
  const attributes = {
    "data-expires": item.expires,
    title: `Each read renews it for ${duration(item.ttl)}`,
  };
  return html(
    "span.lifetime",
    attributes,
    html("progress", { max: item.ttl, "aria-hidden": true }),
    html("span"),
  );
}

/** Each gives a row's first line, what stands under it, and what stands at its end. */
const PARTS = {
  task: (item) => [html("a", { href: `#task/${item.id}` }, name(item.name))],
  stop: (item) => [[place(item), item.edited && chip("edited", "warm")], preview(item)],
  edit: (item) => [place(item), preview(item)],
  mark: (item) => [[name(item.name), place(item)], preview(item)],
  file: (item) => [
    [place(item), item.open && chip("open", "cool"), item.reviewed && chip("reviewed", "good")],
    preview(item),
    quiet(counted(item.visits, "visit"), item.edits && `, ${item.edits} with edits`),
  ],
  breakpoint: (item) => [
    [place(item), !item.enabled && chip("disabled")],
    [
      preview(item),
      code(item.condition && `if ${item.condition}`),
      code(item.hit_condition && `on hit ${item.hit_condition}`),
      code(item.log_message && `log ${item.log_message}`),
    ],
  ],
  note: (item) => [
    html("span.prose", {}, item.text),
    html("div.line", {}, item.pinned && chip("pinned", "warm"), item.path && place(item)),
  ],
  snapshot: (item) => [name(item.name), filesIn(item)],
  screen: (item) => [quiet("Kept when another screen took its place"), filesIn(item)],
  renamed: (item) => [[code(item.was), quiet("→"), code(item.path)]],
  summary: (item) => [html("span.prose", {}, item.text)],
  spending: (item) => [
    `Assistants read ${counted(item.tokens, "token")} in mode ${item.mode} on ${item.day}`,
  ],
  layout: (item) => [`${counted(item.tabs, "tab")} in ${counted(item.panes, "pane")}`],
  value(item) {
    if (!item.value.includes("\n"))
      return [[name(item.key), code(item.value)], null, lifetime(item)];
    const summary = html(
      "summary",
      { "data-key": `open ${item.id}` },
      code(item.value.slice(0, 400)),
    );
    return [
      name(item.key),
      html("details", {}, summary, html("pre", {}, item.value)),
      lifetime(item),
    ];
  },
  switch(item) {
    const [from, to] = model.ends(item);
    const reasons = item.reasons.length ? item.reasons : [TRIGGERS[item.trigger]];
    return [
      [
        quiet(item.subject),
        from,
        quiet("→"),
        name(to),
        item.event === "suggestion" && chip("suggested", "cool"),
        item.event === "dismissal" && chip("dismissed"),
        item.undone && chip("taken back", "warm"),
      ],
      reasons.map((reason) => html("div.quiet", {}, reason)),
      quiet(item.trigger, item.confidence < 1 && `, ${Math.round(item.confidence * 100)}% sure`),
    ];
  },
};

export function forgetButton(item, label = "×") {
  const purpose = `Forget ${describe(item)}`;
  const attributes = { "data-key": `forget ${item.id}`, "aria-label": purpose, title: purpose };
  return html("button.forget", { ...attributes, onclick: () => askAbout(item) }, label);
}

export function when(time) {
  return html("time", { "data-ago": time, title: new Date(time).toLocaleString() });
}

/**
 * `lead` stands before it: its kind among search results, or its time on a timeline. `more` ends
 * its first line.
 */
export function row(item, lead, more) {
  const [first, under, last] = PARTS[item.kind](item);
  const origin = [item.owner && chip(`from ${item.owner}`), item.untrusted && chip("not trusted")];
  const isTimed = item.time && item.kind !== "value" && lead?.tagName !== "TIME";
  return html(
    `li.row.${item.kind}`,
    { "data-key": item.id, tabindex: -1 },
    lead,
    html("div.body", {}, html("div.line", {}, first, origin, more), under),
    html("div.end", {}, last, isTimed && when(item.time)),
    forgetButton(item),
  );
}

/** The first few of `items`, and a button for more. New ones never push out a row in use. */
export function list(key, items, first = 8, show = (item) => row(item)) {
  const inUse = keysInUse(keyed(`list ${key}`));
  const needed = items.findLastIndex((item) => inUse.has(item.id)) + 1;
  const count = Math.max(first, shownCounts.get(key) ?? 0, needed);
  const more = () => reveal(key, count + 100, items[count].id);
  return html(
    "ul.rows",
    { "data-key": `list ${key}` },
    items.slice(0, count).map(show),
    items.length > count &&
      html(
        "li",
        {},
        html(
          "button.more",
          { "data-key": `more ${key}`, onclick: more },
          `Show more (${items.length - count} left)`,
        ),
      ),
  );
}

/** With a heading for each day. */
export function dated(key, items, first) {
  return list(key, items, first, (item, index) => [
    (!index || day(item.time) !== day(items[index - 1].time)) && html("li.day", {}, day(item.time)),
    row(item, html("time.lead", {}, clock(item.time))),
  ]);
}

/** Have the list `key` show at least `count` rows, and focus the item `id`. */
export function reveal(key, count, id) {
  shownCounts.set(key, Math.max(count, shownCounts.get(key) ?? 0));
  $("main").dispatchEvent(new CustomEvent("reveal", { detail: id }));
}

/** Returns whether a value in `page` has run out. */
export function updateClocks(page) {
  for (const time of page.querySelectorAll("[data-ago]"))
    setText(time, ago(Number(time.dataset.ago)));
  const secondsLeft = [...page.querySelectorAll("[data-expires]")].map((element) => {
    const left = (element.dataset.expires - Date.now()) / 1000;
    element.firstChild.value = Math.max(0, left);
    setText(element.lastChild, `${duration(left)} left`);
    return left;
  });
  return secondsLeft.some((left) => left <= 0);
}
