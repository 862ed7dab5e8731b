// The tools that a reviewer does not need. Each costs bytes in every request, and what a sub-agent reads is in another log.
import { isKnownToBeAtLeast } from "./versions.ts";

/** In code mode only `agents.enabled` takes sub-agents away. Codex 0.144 refuses to start with it. */
const FIRST_WITH_AGENTS_SETTING = "0.154.0";

/** The values for `-c`, for the Codex that is on PATH. */
export function withoutSpareTools(): string[] {
  return [
    "features.multi_agent=false",
    "features.goals=false",
    "web_search=disabled",
    ...(isKnownToBeAtLeast(FIRST_WITH_AGENTS_SETTING) ? ["agents.enabled=false"] : []),
  ];
}
