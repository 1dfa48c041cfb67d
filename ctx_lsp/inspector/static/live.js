// Keeps the model in step with the server.
//
// It asks again and again rather than listen to a stream. A browser gives all tabs six connections
// to one server, so six streams would leave none for a search or a forget.

import * as model from "./model.js";

const [PAUSE, PAUSE_WHEN_STOPPED] = [250, 2000];

async function changesSince(version) {
  try {
    const reply = await fetch(`changes?since=${version}`);
    return reply.ok ? await reply.json() : null;
  } catch {
    return null;
  }
}

/** Calls `onLink` with whether the server answers, and `onChange` after each change. */
export async function follow(onLink, onChange) {
  let version = 0;
  let wake;
  // A hidden tab's timers may be put off for a minute.
  document.addEventListener("visibilitychange", () => wake?.());
  for (;;) {
    const changes = await changesSince(version);
    onLink(Boolean(changes));
    if (changes && changes.version !== version) {
      version = changes.version;
      model.apply(changes);
      queueMicrotask(onChange); // an error in drawing must not end the loop
    }
    await new Promise((resolve) => {
      wake = resolve;
      setTimeout(resolve, changes ? PAUSE : PAUSE_WHEN_STOPPED);
    });
  }
}
