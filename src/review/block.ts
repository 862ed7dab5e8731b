// Reads the findings block of an answer. Spelling is forgiven; meaning is never guessed.
import { asString, isObject, type JsonObject, parseJson } from "../base/json.ts";
import { type Assessment, type Finding, isEmpty, SEVERITIES } from "./finding.ts";

const KINDS: Record<string, Finding["kind"]> = { objective: "objective", judgment: "judgment", judgement: "judgment" };

const LISTS_SOMETHING = /"findings"\s*:\s*\[\s*[^\s\]]/i;

export function readBlock(answer: string): Assessment {
  const blocks = answer.trimStart().startsWith("{") && parseJson(answer) ? [answer] : fencedBlocks(answer);
  const block = blocks.findLast((each) => /^\s*\{/.test(each) && /"(findings|reviewed)"\s*:/i.test(each));
  const read = block === undefined ? "it has no fenced json block with findings" : assess(block);
  if (typeof read === "string")
    return { kind: "unreadable", reason: read, objects: LISTS_SOMETHING.test(block ?? answer) };
  // An empty block may be a quotation, perhaps of a file that was written to be quoted.
  const isContradicted = LISTS_SOMETHING.test(answer) || /"reviewed"\s*:\s*"?false/i.test(answer);
  if (isEmpty(read) && isContradicted) {
    return { kind: "unreadable", reason: "it has several blocks, and they disagree", objects: false };
  }
  return read;
}

/** A fence that is never closed runs to the end, as in Markdown. */
function fencedBlocks(text: string): string[] {
  const blocks: string[][] = [];
  let fence: string | undefined;
  for (const line of text.split(/\r?\n/)) {
    const [, marks, info = ""] = /^\s*(`{3,}|~{3,})([^`]*)$/.exec(line) ?? [];
    if (fence === undefined) {
      fence = marks;
      if (marks) blocks.push([]);
    } else if (marks?.startsWith(fence) && info.trim() === "") fence = undefined;
    else blocks.at(-1)?.push(line);
  }
  return blocks.map((lines) => lines.join("\n"));
}

/** What the block says, or what is wrong with it. */
function assess(block: string): Assessment | string {
  const value = parseJson(block);
  if (!isObject(value)) return "its block is not valid JSON";
  const { reviewed, summary: rawSummary, findings: listed } = lowerKeys(value);
  const summary = text(rawSummary) ?? "";
  if (word(reviewed) === "false") return { kind: "not-reviewed", summary };
  if (word(reviewed) !== "true") return '"reviewed" is neither true nor false';
  if (!Array.isArray(listed)) return '"findings" is not a list';

  const findings: Finding[] = [];
  for (const [index, item] of listed.entries()) {
    const finding = isObject(item) ? readFinding(lowerKeys(item)) : "is not an object";
    if (typeof finding === "string") return `finding ${index + 1} ${finding}`;
    if (findings.some(({ id }) => id === finding.id)) return `two findings have the id ${finding.id}`;
    findings.push(finding);
  }
  return { kind: "findings", summary, findings };
}

/** The finding, or what is wrong with it. */
function readFinding(item: JsonObject): Finding | string {
  const id = word(item.id).toUpperCase().replace(/^\d+$/, "F$&");
  const severity = SEVERITIES.find((each) => each.toLowerCase() === word(item.severity));
  // With no kind it counts as objective, the kind that no hold can clear.
  const kind = Object.entries(KINDS).find(([name]) => name === (word(item.kind) || "objective"))?.[1];
  const title = text(item.title);
  if (!/^[A-Z][\w.-]{0,31}$/.test(id)) return 'has no "id" such as F1';
  if (!severity) return 'has no "severity" from P0 to P3';
  if (!kind) return 'has a "kind" that is neither objective nor judgment';
  if (!title) return 'has no "title"';

  const line = /^([1-9]\d*)(\s*[-–]\s*\d+)?$/.exec(word(item.line))?.[1];
  const confidence = word(item.confidence) === "" ? Number.NaN : Number(word(item.confidence));
  return {
    ...{ id, severity, kind, title },
    file: text(item.file),
    line: line ? Number(line) : null,
    failure: text(item.failure),
    fix: text(item.fix),
    confidence: confidence >= 0 && confidence <= 1 ? confidence : null,
  };
}

function lowerKeys(object: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key.toLowerCase(), value]));
}

function word(value: unknown): string {
  return value === null || value === undefined ? "" : (asString(value) ?? JSON.stringify(value)).trim().toLowerCase();
}

function text(value: unknown): string | null {
  return asString(value)?.trim() || null;
}
