// The permission profile behind `read-only`: all may be read but secrets, and only a scratch folder written.
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isWithin, stateFolder } from "../base/files.ts";
import type { JsonObject } from "../base/json.ts";
import { HOME_SECRETS, secretGlobs } from "../base/secrets.ts";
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

/** The value for `-c`. `home` is Codex's, and `config` the user's. */
export function profileSetting(root: string, scratch: string, home: string, config: JsonObject): string {
  const inHome = [...HOME_SECRETS.map((path) => join(homedir(), path)), join(home, "auth.json")];
  // The sandbox does not start if it is to hide a symlink, and hiding the target hides both.
  const hidden = inHome
    .map((path) => (existsSync(path) ? realpathSync(path) : path))
    .filter((path) => !isWithin(path, root));
  const filesystem = {
    ":root": "read",
    ...denialsOf(config),
    ...Object.fromEntries(hidden.flatMap(denialsFor)),
    [`${asGlob(root)}/**/{${secretGlobs().join(",")}}`]: "none",
    [scratch]: "write",
  };
  return `permissions.${PROFILE}=${toToml({ filesystem })}`;
}

/** Whether a Codex that exited as it started did so for the profile. */
export function rejectsProfile(lastWords: string): boolean {
  return /default_permissions|permissions?[ ._]profile|permissions\.codex-pane|`permissions/i.test(lastWords);
}

function denialsFor(path: string): [string, "none"][] {
  const glob = asGlob(path);
  return (glob === path ? [path] : [glob, `${glob}/**`]).map((each) => [each, "none"]);
}

/** Codex has no way to escape what means something in a glob, so each such character is matched by `?`. */
function asGlob(path: string): string {
  return path.replace(/[*[\]{}\\]/g, "?");
}
