import { modeOf, PLAIN } from "../../git/versions.ts";
import type { FilePatch } from "./hunks.ts";

const PROSE = /\.(md|markdown|rst|adoc)$|(^|\/)(licen[cs]e|copying|notice|authors|changelog|readme)$/i;
/** Programs read a `.txt` as often as people do, so only the usual names and places make it prose. */
const PROSE_TXT =
  /(^|\/)(licen[cs]e|copying|notice|authors|change(log|s)|readme|notes?|todo)\.txt$|(^|\/)docs?\/.*\.txt$/i;
const BUILD_INPUT = /(requirements|constraints|cmakelists|robots)([^/]*|\/[^/]+)\.txt$/i;

/** Where agents find their instructions. */
const FOR_AGENTS = [
  /(^|\/)(agents?|claude|review|skill|gemini|qwen|warp|crush|replit|conventions)(\.\w+)?\.md$/i,
  /(^|[/._-])(instructions|prompts?|agent|chatmode|rules)\.md$/i,
  /(^|\/)((sub|micro)?agents?|skills?|commands?|prompts?|rules|instructions|chatmodes|output-styles|workflows)\//i,
  // Each new agent brings a hidden folder of its own, so only those that are known to be for people are left out.
  /(^|\/)\.(?!(github|gitlab|changeset)\/)/i,
];

/** Whether a change is only to text that people read. What an agent is told to do is not prose, nor is a script. */
export function isProse({ path, renamedFrom, before, after, isMarked }: FilePatch): boolean {
  const isPlainFile = [before, after].every((version) => version === null || modeOf(version) === PLAIN);
  return !isMarked && isPlainFile && isProsePath(path) && isProsePath(renamedFrom ?? path);
}

function isProsePath(path: string): boolean {
  const isReadByProgram = [BUILD_INPUT, ...FOR_AGENTS].some((pattern) => pattern.test(path));
  return (PROSE.test(path) || PROSE_TXT.test(path)) && !isReadByProgram;
}
