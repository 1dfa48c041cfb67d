/** Reads what a review is compared with. What has changed is the server's to say. */

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { Uri } from "vscode";
import which from "which";

const LARGEST = 256 * 1024 * 1024;
/** A partial clone would fetch what it lacks, with a program that the repository may name. */
const OFFLINE = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" };

export function fileAt(root: string, commit: string, path: string): Promise<Buffer> {
  return git(root, "cat-file", "blob", "--end-of-options", `${commit}:${path}`);
}

/** Local and remote ones, the latest first. */
export async function branches(root: string): Promise<string[]> {
  const format = "--format=%(if)%(symref)%(then)%(else)%(refname:short)%(end)";
  const refs = ["refs/heads", "refs/remotes"];
  const listed = await git(root, "for-each-ref", "--sort=-committerdate", format, ...refs);
  return listed.toString().split("\n").filter(Boolean);
}

async function git(root: string, ...args: string[]): Promise<Buffer> {
  const { stdout } = await promisify(execFile)(
    await which("git"),
    ["-C", Uri.parse(root).fsPath, ...args],
    { encoding: "buffer", maxBuffer: LARGEST, env: { ...process.env, ...OFFLINE } },
  );
  return stdout;
}
