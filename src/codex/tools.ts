// The tools that a reviewer does not need. Each costs bytes in every request, and what a sub-agent reads is in another log.
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { readOwnJson } from "../base/files.ts";
import { asObject, asString } from "../base/json.ts";

/** In code mode only `agents.enabled` takes sub-agents away. Codex 0.144 refuses to start with it. */
const FIRST_WITH_AGENTS_SETTING = "0.154.0";

/** The values for `-c`, for the Codex that is on PATH. */
export function withoutSpareTools(): string[] {
  const version = installedVersion();
  const hasAgentsSetting = version !== undefined && Bun.semver.satisfies(version, `>=${FIRST_WITH_AGENTS_SETTING}`);
  return [
    "features.multi_agent=false",
    "features.goals=false",
    "web_search=disabled",
    ...(hasAgentsSetting ? ["agents.enabled=false"] : []),
  ];
}

/** By the manifest above its `bin/`, since asking Codex would slow each launch. A version manager's shim has none. */
function installedVersion(): string | undefined {
  const program = Bun.which("codex");
  if (!program) return undefined;
  const manifest = (name: string) => asObject(readOwnJson(join(realpathSync(program), "../..", name)));
  const npm = manifest("package.json");
  return asString((npm.name === "@openai/codex" ? npm : manifest("codex-package.json")).version);
}
