// Expresses what a sandbox may do as settings for Codex's `-c`.
import { existsSync, statSync } from "node:fs";
import { asObject, type JsonObject } from "../base/json.ts";
import { type FileRules, PATTERN_CHARACTER } from "../sandbox/access/file-rules.ts";
import { toToml } from "./config.ts";

export const PROFILE = "codex-pane";

export interface Permissions {
  files: FileRules;
  writable: string[];
  mayWriteCheckout: boolean;
  /** The denials of the user's own permission profile, as their config has them. */
  userDenials: JsonObject;
  hasLoopback: boolean;
  /** The names of the variables that commands inherit. */
  inherited: string[];
  /** The variables that we set for commands. */
  variables: Record<string, string>;
}

export function permissionSettings(permissions: Permissions): string[] {
  const { files, writable, mayWriteCheckout, userDenials, hasLoopback, inherited, variables } = permissions;
  const filesystem = {
    ...(!files.readable.includes("/") && { ":minimal": "read" }),
    ...Object.fromEntries(files.readable.map((path) => [path === "/" ? ":root" : path, "read"])),
    ...userDenials,
    ...(mayWriteCheckout && { ":workspace_roots": { ...asObject(userDenials[":workspace_roots"]), ".": "write" } }),
    ...Object.fromEntries(files.denied.flatMap(denialsFor)),
    ...Object.fromEntries(writable.map((folder) => [folder, "write"])),
  };
  const environment = { include_only: [...inherited, ...Object.keys(variables)], set: variables };
  return [
    `permissions.${PROFILE}=${toToml({ filesystem, network: { enabled: hasLoopback } })}`,
    `default_permissions=${toToml(PROFILE)}`,
    // With the proxy on and no domain allowed, an enabled network is only a loopback of the command's own.
    `features.network_proxy=${toToml({ enabled: hasLoopback, allow_local_binding: false })}`,
    `shell_environment_policy=${toToml(environment)}`,
    "allow_login_shell=false",
  ];
}

/** Makes Codex ignore the checkout's `.codex/` folder, whose settings would otherwise be merged with ours. */
export function distrustSetting(root: string): string {
  return `projects=${toToml({ [root]: { trust_level: "untrusted" } })}`;
}

/** Codex has no way to escape the characters of a pattern, so `?` stands for each of them. */
function denialsFor(path: string): [string, "none"][] {
  if (!PATTERN_CHARACTER.test(path)) return [[path, "none"]];
  const glob = path.replace(/[*[\]{}\\]/g, "?");
  const isFolder = existsSync(path) && statSync(path).isDirectory();
  return (isFolder ? [glob, `${glob}/**`] : [glob]).map((each) => [each, "none"]);
}
