import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

/** Where pipx and `uv tool` put programs, which a desktop session's PATH often lacks. */
export function toolFolders(): string[] {
  const { env } = process;
  return [
    env.PIPX_BIN_DIR,
    env.UV_TOOL_BIN_DIR,
    env.XDG_BIN_HOME,
    env.XDG_DATA_HOME && join(env.XDG_DATA_HOME, "../bin"),
    join(homedir(), ".local/bin"), // the default of both, on Windows and macOS too
    env.PIPX_GLOBAL_BIN_DIR ?? (process.platform === "win32" ? undefined : "/usr/local/bin"),
  ].filter((folder): folder is string => !!folder && isAbsolute(folder));
}
