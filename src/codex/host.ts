// Works out what about this machine keeps Codex's sandbox from starting, so that the error can name the right cure.
import { existsSync } from "node:fs";
import { Failure } from "../base/failure.ts";
import { readOrEmpty } from "../base/files.ts";
import type { SandboxObstacle } from "../base/problems.ts";

/** Gives a file's content, or undefined if there is no such file. */
type ReadFile = (path: string) => string | undefined;

export function sandboxFailure(quote: string): Failure {
  const read: ReadFile = (path) => (existsSync(path) ? readOrEmpty(path) : undefined);
  return new Failure({ cause: "no-sandbox", why: findObstacle(quote, read), quote });
}

export function findObstacle(quote: string, read: ReadFile): SandboxObstacle {
  if (/sandbox_apply/.test(quote)) return "nested-on-mac";
  if (/Microsoft/.test(read("/proc/sys/kernel/osrelease") ?? "")) return "wsl-1";
  if (!/namespace|uid map|RTM_NEW|Operation not permitted|No permissions/i.test(quote)) return "unknown";
  if (read("/.dockerenv") !== undefined || read("/run/.containerenv") !== undefined) return "container";
  if (read("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")?.trim() === "1") return "apparmor";
  return "no-user-namespaces";
}
