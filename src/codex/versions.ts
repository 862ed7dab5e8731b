import { realpathSync } from "node:fs";
import { join } from "node:path";
import { readOwnJson } from "../base/files.ts";
import { asObject, asString } from "../base/json.ts";

/** The versions on which all end-to-end tests run. The first is the newest that has been tried. */
export const TESTED_VERSIONS = ["0.177.3", "0.144.6"];
/** Before it, Codex's dialogs, title or log are not as we read them. */
export const OLDEST_VERSION = "0.133.0";

/** Whether the Codex on PATH is known to be this version or a later one. */
export function isKnownToBeAtLeast(least: string): boolean {
  const version = installedVersion();
  return version !== undefined && Bun.semver.satisfies(version, `>=${least}`);
}

/** By the manifest above its `bin/`, since asking Codex would slow each launch. A version manager's shim has none. */
function installedVersion(): string | undefined {
  const program = Bun.which("codex");
  if (!program) return undefined;
  const manifest = (name: string) => asObject(readOwnJson(join(realpathSync(program), "../..", name)));
  const npm = manifest("package.json");
  return asString((npm.name === "@openai/codex" ? npm : manifest("codex-package.json")).version);
}
