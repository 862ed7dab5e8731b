import { modeOf, PLAIN } from "../../git/versions.ts";
import type { Change } from "../store/records.ts";

const PROSE = /\.(md|markdown|rst|adoc)$|(^|\/)(licen[cs]e|copying|notice|authors|changelog|readme)$/i;
/** Programs read a `.txt` as often as people do, so only the usual names and places make it prose. */
const PROSE_TXT =
  /(^|\/)(licen[cs]e|copying|notice|authors|change(log|s)|readme|notes?|todo)\.txt$|(^|\/)docs?\/.*\.txt$/i;
const BUILD_INPUT = /(requirements|constraints|cmakelists|robots)([^/]*|\/[^/]+)\.txt$/i;
const AGENT_FILE =
  /(^|\/)(agents|claude|review|skill|gemini|copilot-instructions)(\.\w+)?\.md$|\.(instructions|prompt)\.md$/i;
const AGENT_FOLDER = /(^|\/)(\.claude|\.codex|\.cursor|\.agents|skills?)\//i;

/** Whether a change is only to text that people read. What an agent is told to do is not prose, nor is a script. */
export function isProse({ path, renamedFrom, before, after }: Change): boolean {
  const isPlainFile = [before, after].every((version) => version === null || modeOf(version) === PLAIN);
  return isPlainFile && isProsePath(path) && isProsePath(renamedFrom ?? path);
}

function isProsePath(path: string): boolean {
  return (
    (PROSE.test(path) || PROSE_TXT.test(path)) &&
    ![BUILD_INPUT, AGENT_FILE, AGENT_FOLDER].some((pattern) => pattern.test(path))
  );
}
