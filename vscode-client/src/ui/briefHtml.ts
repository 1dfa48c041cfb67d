/** The brief's Markdown as a page. It runs no script and loads nothing. */

import MarkdownIt from "markdown-it";

/** Gives the address that a code span leads to, if it names a file. */
export type Linker = (span: string) => string | undefined;

// Only what the server's own wording uses, so that links, images and HTML in a note stay text.
const markdown = new MarkdownIt("zero", { breaks: true }).enable([
  "backticks",
  "fence",
  "heading",
  "list",
  "newline",
]);
const { escapeHtml } = markdown.utils;

markdown.renderer.rules.code_inline = (tokens, index, _, { link }: { link: Linker }) => {
  const span = tokens[index]?.content ?? "";
  const [address, text] = [link(span), escapeHtml(span)];
  return address ? `<a href="${escapeHtml(address)}">${text}</a>` : `<code>${text}</code>`;
};

const HEAD = `<!DOCTYPE html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
  body { max-width: 60em; padding-bottom: 2em; line-height: 1.6; overflow-wrap: anywhere; }
  h1 { font-size: 1.5em; }
  h2 { font-size: 1.2em; border-bottom: 1px solid var(--vscode-panel-border); }
  h1 code, h2 code { font: inherit; color: inherit; background: none; padding: 0; }
  p:has(+ ul) { font-weight: 600; margin-bottom: 0; }
  ul { margin-top: 0.2em; }
  a, code, pre { font-family: var(--vscode-editor-font-family); }
  pre { white-space: pre-wrap; padding: 0.6em; background: var(--vscode-textCodeBlock-background); }
  pre code { background: none; padding: 0; }
</style>`;

export function renderedPage(text: string, link: Linker): string {
  return HEAD + markdown.render(text, { link });
}

export function plainPage(text: string): string {
  return `${HEAD}<pre>${escapeHtml(text)}</pre>`;
}
