// Parses the JSON block of an answer. The parser tolerates variations in spelling, but never guesses at meaning.
import { asArray, asObject, asString, isObject, type JsonObject, parseJson } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import { type Assessment, type Closing, type Finding, type Repro, severityNamed } from "../core/finding.ts";
import { EXAMPLE_TITLE } from "./salvage.ts";

const KINDS = new Map<string, Finding["kind"]>([
  ["objective", "objective"],
  ["judgment", "judgment"],
  ["judgement", "judgment"],
]);
const CLOSINGS = new Map<string, Closing["as"]>([
  ["fixed", "fixed"],
  ["resolved", "fixed"],
  ["addressed", "fixed"],
  ["withdrawn", "withdrawn"],
]);
export const LONGEST_TITLE = 300;

type Block = Exclude<Assessment, { kind: "unreadable" }>;

/**
 * Splits an answer into its fenced blocks and the remaining prose, dropping any block that repeats the brief's example.
 * A fence that is never closed runs to the end of the answer.
 */
export function splitAnswer(answer: string): { blocks: string[]; prose: string } {
  const blocks: string[][] = [];
  const prose: string[] = [];
  let fence: string | undefined;
  if (isObject(parseJson(answer))) blocks.push([answer]);
  for (const line of blocks.length > 0 ? [] : answer.split(/\r?\n/)) {
    const [, marks, info = ""] = /^\s*(`{3,}|~{3,})([^`]*)$/.exec(line) ?? [];
    if (fence === undefined) {
      fence = marks;
      if (marks) blocks.push([]);
      else prose.push(line);
    } else if (marks?.startsWith(fence) && info.trim() === "") fence = undefined;
    else blocks.at(-1)?.push(line);
  }
  return {
    blocks: blocks.map((lines) => lines.join("\n")).filter((block) => !isExample(block)),
    prose: prose.join("\n"),
  };
}

function isExample(block: string): boolean {
  const listed = asArray(asObject(parseJson(block)).findings);
  return listed.length > 0 && listed.every((item) => asObject(item).title === EXAMPLE_TITLE);
}

/** Parses a block. Returns its contents, or a string that says what is wrong with it. */
export function readBlock(block: string): Block | string {
  const value = parseJson(block);
  if (!isObject(value)) return "its block is not valid JSON";
  const { reviewed, summary, findings: listed, closed, unchecked } = lowerKeys(value);
  const items = asArray(listed).map((item) => (isObject(item) ? readFinding(lowerKeys(item)) : "is not an object"));
  const findings = items.filter((item) => typeof item !== "string").filter(({ title }) => title !== EXAMPLE_TITLE);
  if (word(reviewed) === "false") return { kind: "not-reviewed", findings, summary: text(summary) ?? "" };
  if (word(reviewed) !== "true") return '"reviewed" is neither true nor false';
  if (!Array.isArray(listed)) return '"findings" is not a list';

  const faulty = items.findIndex((item) => typeof item === "string");
  if (faulty >= 0) return `finding ${faulty + 1} ${items[faulty]}`;
  if (new Set(findings.map(({ id }) => id)).size < findings.length) return "two findings have the same id";
  return {
    kind: "findings",
    findings,
    summary: text(summary) ?? "",
    closed: asArray(closed).flatMap((item) => readClosing(lowerKeys(asObject(item))) ?? []),
    unchecked: [unchecked].flat().flatMap((item) => text(item) ?? []),
  };
}

/** Parses one finding. Returns the finding, or a string that says what is wrong with it. */
function readFinding(item: JsonObject): Finding | string {
  const id = readId(item.id);
  const severity = severityNamed(word(item.severity));
  // A finding with no kind counts as objective, because the author cannot clear that kind by holding it.
  const kind = KINDS.get(word(item.kind) || "objective");
  const title = text(item.title);
  if (!/^([\w~]+\/)?[A-Z][\w.-]{0,31}$/.test(id)) return 'has no "id" such as F1';
  if (!severity) return 'has no "severity" from P0 to P3';
  if (!kind) return 'has a "kind" that is neither objective nor judgment';
  if (!title) return 'has no "title"';

  // A file may come with its line, as in `src/a.js:2`, `src/a.js:2-5` or `src/a.js#L2`.
  const [, file = null, lineOfFile = ""] =
    /^(.+?)(?:(?::|#L)(\d+)(?:[-–:]L?\d+)?)?$/s.exec(text(item.file) ?? "") ?? [];
  const line = /^([1-9]\d{0,14})(\s*[-–]\s*\d+)?$/.exec(word(item.line) || lineOfFile)?.[1];
  const confidence = word(item.confidence) === "" ? Number.NaN : Number(word(item.confidence));
  return {
    id,
    severity,
    kind,
    title: shorten(title, LONGEST_TITLE),
    file,
    line: line ? Number(line) : null,
    failure: text(item.failure),
    fix: text(item.fix),
    confidence: confidence >= 0 && confidence <= 1 ? confidence : null,
    repro: readRepro(lowerKeys(asObject(item.repro))),
  };
}

function readRepro(item: JsonObject): Repro | undefined {
  const command = text(item.command);
  return command ? { command, shows: text(item.shows) ?? "" } : undefined;
}

export function readClosing(item: JsonObject): Closing | undefined {
  const as = CLOSINGS.get(word(item.as));
  const isProofOutdated = word(item.proof) === "outdated" || undefined;
  return as && { id: readId(item.id), as, why: text(item.why) ?? "", isProofOutdated };
}

export function readId(value: unknown): string {
  return word(value).toUpperCase().replace(/^\d+$/, "F$&");
}

export function lowerKeys(object: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key.toLowerCase(), value]));
}

export function word(value: unknown): string {
  return value === null || value === undefined ? "" : (asString(value) ?? JSON.stringify(value)).trim().toLowerCase();
}

export function text(value: unknown): string | null {
  return asString(value)?.trim() || null;
}
