import { modeOf, PLAIN } from "../../git/versions.ts";
import type { Change } from "../store/records.ts";

const PROSE = /\.(md|markdown|rst|adoc|txt)$|(^|\/)(licen[cs]e|copying|notice|authors|changelog|readme)$/i;
const BUILD_INPUT =
  /(^|\/)((requirements|constraints)([^/]*|\/[^/]+)|[^/]*-requirements|cmakelists|runtime|robots)\.txt$/i;
const AGENT_FILE =
  /(^|\/)(agents|claude|review|skill|gemini|copilot-instructions)(\.\w+)?\.md$|\.(instructions|prompt)\.md$/i;
const AGENT_FOLDER = /(^|\/)(\.claude|\.codex|\.cursor|\.agents|skills?)\//i;

/** Whether a change is only to text that people read. What an agent is told to do is not prose, nor is a script. */
export function isProse({ path, renamedFrom, before, after }: Change): boolean {
  const isPlainFile = [before, after].every((version) => version === null || modeOf(version) === PLAIN);
  return isPlainFile && isProsePath(path) && isProsePath(renamedFrom ?? path);
}

export function isProsePath(path: string): boolean {
  return PROSE.test(path) && ![BUILD_INPUT, AGENT_FILE, AGENT_FOLDER].some((pattern) => pattern.test(path));
}
