// Reads the findings block of an answer. Spelling is forgiven; meaning is never guessed.
import { asString, isObject, type JsonObject, parseJson } from "../base/json.ts";
import { type Assessment, type Finding, SEVERITIES } from "./finding.ts";

const KINDS: Record<string, Finding["kind"]> = { objective: "objective", judgment: "judgment", judgement: "judgment" };

export function readBlock(answer: string): Assessment {
  const blocks = answer.trimStart().startsWith("{") && parseJson(answer) ? [answer] : fencedBlocks(answer);
  const assessments = blocks
    .filter((block) => /^\s*\{/.test(block) && /"(findings|reviewed)"\s*:/i.test(block))
    .map(assess);
  const last = assessments.at(-1);
  if (!last) return unreadable("it has no fenced json block with findings");
  // The empty one may be a quotation, perhaps of a file that was written to be quoted.
  if (isEmpty(last) && !assessments.every(isEmpty)) return unreadable("it has several blocks, and they disagree");
  return last;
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

function assess(block: string): Assessment {
  const value = parseJson(block);
  if (!isObject(value)) return unreadable("its block is not valid JSON");
  const { reviewed, summary: rawSummary, findings: listed } = lowerKeys(value);
  const summary = text(rawSummary) ?? "";
  if (word(reviewed) === "false") return { kind: "not-reviewed", summary };
  if (word(reviewed) !== "true") return unreadable('"reviewed" is neither true nor false');
  if (!Array.isArray(listed)) return unreadable('"findings" is not a list');

  const findings: Finding[] = [];
  for (const [index, item] of listed.entries()) {
    const finding = isObject(item) ? readFinding(lowerKeys(item)) : "is not an object";
    if (typeof finding === "string") return unreadable(`finding ${index + 1} ${finding}`);
    if (findings.some(({ id }) => id === finding.id)) return unreadable(`two findings have the id ${finding.id}`);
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

function isEmpty(assessment: Assessment): boolean {
  return assessment.kind === "findings" && assessment.findings.length === 0;
}

function unreadable(reason: string): Assessment {
  return { kind: "unreadable", reason };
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
