// The permission profile behind `read-only`: all may be read but secrets, and only a scratch folder written.
import { existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isWithin, stateFolder } from "../base/files.ts";
import type { JsonObject } from "../base/json.ts";
import { foldersAround } from "../base/secret-list.ts";
import { HOME_SECRETS } from "../base/secrets.ts";
import { checksum } from "../base/text.ts";
import { denialsOf, toToml } from "./config.ts";

export const PROFILE = "codex-pane";

export function scratchRoot(): string {
  return join(stateFolder(), "scratch");
}

/** `name` is a checkout's root, or any other name of one user of such a folder. */
export function scratchFolder(name: string): string {
  return join(scratchRoot(), checksum(name));
}

/** Codex 0.133 adds its own memories to whatever may be written. */
export function isScratchPath(path: string): boolean {
  return /\/codex-pane\/scratch\/\w+$|\/memories$/.test(path);
}

export interface Confinement {
  root: string;
  writable: string[];
  /** The checkout's secrets. */
  denied: string[];
}

/** The value for `-c`. `home` is Codex's, and `config` the user's. */
export function profileSetting({ root, writable, denied }: Confinement, home: string, config: JsonObject): string {
  const inHome = [...HOME_SECRETS.map((path) => join(homedir(), path)), join(home, "auth.json")];
  // The sandbox does not start if it is to hide a symlink, and hiding the target hides both.
  const all = [...inHome, ...denied].map((path) => (existsSync(path) ? realpathSync(path) : path));
  const hidden = new Set(all.filter((path) => !isWithin(path, root)));
  const outermost = [...hidden].filter((path) => !foldersAround(path).some((folder) => hidden.has(folder)));
  const filesystem = {
    ":root": "read",
    ...denialsOf(config),
    ...Object.fromEntries(outermost.flatMap(denialsFor)),
    ...Object.fromEntries(writable.map((folder) => [folder, "write"])),
  };
  return `permissions.${PROFILE}=${toToml({ filesystem })}`;
}

/** Codex takes a path with one of `*?[]` for a glob, and has no way to escape them. So there each is matched by `?`. */
function denialsFor(path: string): [string, "none"][] {
  if (!/[*?[\]]/.test(path)) return [[path, "none"]];
  const glob = path.replace(/[*[\]{}\\]/g, "?");
  const isFolder = existsSync(path) && statSync(path).isDirectory();
  return (isFolder ? [glob, `${glob}/**`] : [glob]).map((each) => [each, "none"]);
}
