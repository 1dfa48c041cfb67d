import { background } from "./log";

/** Returns a function that runs `work` once it has not been called for `milliseconds`. */
export function debounce(milliseconds: number, work: () => unknown): () => void {
  let timer: NodeJS.Timeout | undefined;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(() => background(Promise.resolve().then(work)), milliseconds);
  };
}
