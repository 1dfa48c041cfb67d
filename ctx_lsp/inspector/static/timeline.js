// A trail as a chart: a lane for each file, a dot for each stop, time from left to right.

import { html, svg } from "./dom.js";
import { baseName, clock, day } from "./format.js";

const MOST_STOPS = 120;
const MOST_LANES = 9;
const BREAK = 30 * 60e3;
const [LANE, LABELS, AXIS, LABEL_ROOM] = [24, 170, 24, 120];

/** Long pauses are squeezed, or a night would push a day's work into one spot. */
function offsets(stops) {
  let sum = 0;
  return stops.map((stop, index) => {
    const pause = index ? Math.max(0, stop.time - stops[index - 1].time) : 0;
    return (sum += index && (pause > BREAK ? 6 : 1 + Math.log1p(pause / 60e3)));
  });
}

/** `trail` is newest first. `pick` is given a stop and its index there. */
export function timeline(trail, width, pick) {
  const paths = [...new Set(trail.slice(0, MOST_STOPS).map((stop) => stop.path))];
  const lanes = paths.slice(0, paths.length > MOST_LANES ? MOST_LANES - 1 : MOST_LANES);
  const stops = trail.slice(0, MOST_STOPS).reverse();
  const labels = lanes.map((path) => [baseName(path).replace(/^(.{20}).{2,}/u, "$1…"), path]);
  if (paths.length > lanes.length) labels.push([`${paths.length - lanes.length} other files`, ""]);

  const along = offsets(stops);
  const scale = Math.min(60, (width - LABELS - 30) / (along.at(-1) || 1));
  const x = (index) => LABELS + 14 + along[index] * scale;
  const middle = (lane) => AXIS + (lane + 0.5) * LANE;
  const y = (stop) => middle(lanes.includes(stop.path) ? lanes.indexOf(stop.path) : lanes.length);
  const height = AXIS + labels.length * LANE;

  const isBreak = (index) => !index || stops[index].time - stops[index - 1].time > BREAK;
  const route = stops.map((stop, index) => `${isBreak(index) ? "M" : "L"}${x(index)} ${y(stop)}`);
  const breaks = [...stops.keys()].filter(isBreak);
  const timed = [];
  for (const index of [...breaks, ...stops.keys()]) {
    const hasRoom = timed.every((other) => Math.abs(x(other) - x(index)) > LABEL_ROOM);
    if (hasRoom && x(index) < width - (isBreak(index) ? 95 : 35)) timed.push(index);
  }
  const timeAt = (index) =>
    `${isBreak(index) ? day(stops[index].time) : ""} ${clock(stops[index].time)}`;

  const chart = svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": "The trail by file and time. Its stops are listed below.",
    },
    labels.map(([label, path], lane) => [
      svg("line", { class: "lane", x1: LABELS, x2: width, y1: middle(lane), y2: middle(lane) }),
      svg(
        "text",
        { class: "file", x: LABELS - 10, y: middle(lane) + 4 },
        label,
        svg("title", {}, path),
      ),
    ]),
    breaks.map((index) =>
      svg("line", { class: "break", x1: x(index), x2: x(index), y1: AXIS - 4, y2: height }),
    ),
    timed.map((index) => svg("text", { x: x(index) - 4, y: 12 }, timeAt(index))),
    svg("path", { d: route.join("") }),
    stops.map((stop, index) =>
      svg(
        "circle",
        {
          class: stop.edited ? "edited" : "read",
          cx: x(index),
          cy: y(stop),
          r: stop.edited ? 5 : 3.5,
          onclick: () => pick(stop, stops.length - 1 - index),
        },
        svg("title", {}, `${clock(stop.time)}  ${stop.path}:${stop.line}  ${stop.symbol ?? ""}`),
      ),
    ),
  );
  const shown = trail.length > stops.length && html("span", {}, `last ${stops.length} stops`);
  return html(
    "figure.timeline",
    {},
    chart,
    html("figcaption", {}, shown, html("span.read", {}, "read"), html("span.edited", {}, "edited")),
  );
}
