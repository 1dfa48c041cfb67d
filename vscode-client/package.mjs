// Builds the .vsix, by default ./ctx-lsp.vsix. It is staged in a temporary folder, so that builds can
// run side by side. PYTHON names an interpreter that has hatchling.
// A wheel's build installs only `dependencies`, so what this imports is listed there.

import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url)); // import.meta.dirname needs Node.js 20.11
const root = resolve(here, "..");
const venv = join(
  root,
  ".venv",
  process.platform === "win32" ? "Scripts/python.exe" : "bin/python",
);
const python = process.env.PYTHON ?? (existsSync(venv) ? venv : "python3");
const stage = mkdtempSync(join(tmpdir(), "ctx-lsp-vsix-"));
const [extension, project] = [join(stage, "extension"), join(stage, "project")];

function copy(from, to, names) {
  const filter = (path) => basename(path) !== "__pycache__";
  for (const name of names) cpSync(join(from, name), join(to, name), { recursive: true, filter });
}

try {
  copy(root, project, ["ctx_lsp", "pyproject.toml", "README.md", "LICENSE"]);
  copy(here, extension, ["media", "package.json", "README.md"]);
  copy(root, extension, ["LICENSE"]);
  const dist = join(extension, "dist");
  // Without the hook, which would build this extension to put it into that wheel.
  execFileSync(python, ["-m", "hatchling", "build", "-t", "wheel", "--no-hooks", "-d", dist], {
    cwd: project,
    stdio: "inherit",
  });
  await build({
    entryPoints: [join(here, "src/extension.ts")],
    outdir: dist,
    bundle: true,
    minify: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
  });
  await createVSIX({
    cwd: extension,
    packagePath: resolve(process.argv[2] ?? join(here, "ctx-lsp.vsix")),
    dependencies: false,
  });
} finally {
  rmSync(stage, { recursive: true, force: true });
}
