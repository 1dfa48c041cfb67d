// Asks the server to search, one question at a time.

let answer = { places: [] };
let wanted = "";
let isStale = false;
let isAsking = false;

/** The latest answer: `places`, best first, or else `problem`. It may be to earlier words. */
export const found = () => ({ ...answer, isCurrent: answer.query === wanted });

/** Call it when the words or the store have changed. `then` is called after each answer. */
export async function ask(query, then) {
  wanted = query;
  isStale = true;
  if (!query) answer = { places: [] };
  if (isAsking) return;
  isAsking = true;
  while (isStale && wanted) {
    isStale = false;
    answer = await answerTo(wanted);
    then();
  }
  isAsking = false;
}

async function answerTo(query) {
  try {
    const reply = await fetch(`search?${new URLSearchParams({ q: query })}`);
    if (!reply.ok) throw new Error(await reply.text());
    return { query, places: await reply.json() };
  } catch (error) {
    return { query, places: [], problem: error.message };
  }
}
