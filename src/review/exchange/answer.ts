// Reads an answer: its findings block, or the list of Codex's built-in reviewer.
// Spelling is forgiven; meaning is never guessed.
import { asArray, asObject, asString, isObject, type JsonObject, parseJson } from "../../base/json.ts";
import { count, oneLine, shorten } from "../../base/text.ts";
import type { NativeReview } from "../../reviewer/index.ts";
import {
  type Assessment,
  type Closing,
  type Finding,
  type Repro,
  SEVERITIES,
  severityNamed,
  titleKey,
} from "../core/finding.ts";
import { contradictionIn, doubtsIn, namesId } from "./prose.ts";
import { EXAMPLE_TITLE, salvageFindings } from "./salvage.ts";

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
const LISTS_SOMETHING =
  /(?:["']?findings["']?|["']\w*(?:findings|issues|bugs|problems|defects|faults|concerns|vulnerabilities)["'])\s*:\s*\[\s*[^\s\]]/i;
const SAYS_NOT_REVIEWED = /["']?reviewed["']?\s*:\s*["']?false/i;
const LONGEST_TITLE = 300;

type Block = Exclude<Assessment, { kind: "unreadable" }>;

/**
 * `earlier` are the findings that the reviewer was told of. Its prose may speak of them and not mean new ones. `before`
 * is all else that it said in the turn. `hasListed` says that the round already has findings, which need no repeating.
 */
export function readAnswer(
  answer: string,
  earlier: Finding[] = [],
  before: string[] = [],
  hasListed = false,
): Assessment {
  const final = splitAnswer(answer);
  const last = final.blocks.findLast((each) => /^\s*\{/.test(each) && /"(findings|reviewed)"\s*:/i.test(each));
  const block = last === undefined ? "it has no fenced json block with findings" : readBlock(last);
  const { findings: _, closed, summary, verdict, ...otherKeys } = lowerKeys(asObject(parseJson(last ?? "")));
  const said = before.map(splitAnswer);
  const blocks = [...said.flatMap((each) => each.blocks), JSON.stringify(otherKeys), ...final.blocks];
  const prose = [...said.map((each) => each.prose), final.prose, text(summary) ?? ""].join("\n");
  const everything = [prose, ...blocks].join("\n");
  const findsFault = (findings: Finding[]): boolean => findings.length > 0 || SAYS_NOT_REVIEWED.test(everything);
  const unreadable = (reason: string, findings: Finding[]): Assessment => {
    return { kind: "unreadable", findings, reason, findsFault: findsFault(findings) };
  };

  if (typeof block === "string") {
    const line = contradictionIn(prose, [], earlier);
    const reason = line ? `${block}, though it says ${quoted(line)}` : block;
    return unreadable(reason, salvageFindings([prose, ...blocks], []));
  }
  const leftOut = salvageFindings([prose, ...blocks.filter((each) => each !== last)], block.findings);
  if (block.kind === "not-reviewed") return { ...block, findings: [...block.findings, ...leftOut] };
  if (leftOut.length > 0) {
    return unreadable("it has findings that its last block leaves out", [...block.findings, ...leftOut]);
  }
  // An empty block may be a quotation, perhaps of a file that was written to be quoted.
  const isEmpty = block.findings.length === 0;
  const line =
    (contradictsList(verdict, isEmpty, hasListed) && `"verdict": ${JSON.stringify(verdict)}`) ||
    (isEmpty && (LISTS_SOMETHING.exec(everything) ?? SAYS_NOT_REVIEWED.exec(everything))?.[0]) ||
    contradictionIn(prose, isEmpty && hasListed ? earlier : block.findings, earlier);
  if (line) return unreadable(contradiction(line, block.findings), block.findings);
  const isPlain = (item: unknown): boolean => readClosing(lowerKeys(asObject(item))) !== undefined;
  const unclear = [closed ?? []].flat().filter((item) => !isPlain(item));
  const words = [
    final.prose,
    block.summary,
    ...block.unchecked,
    ...block.closed.filter(({ as }) => as === "fixed").map(({ id, why }) => `${id} fixed: ${why}`),
    JSON.stringify(otherKeys),
  ];
  const { doubted, denied } = doubtsIn(words.join("\n"), earlier);
  const muddled = earlier
    .map(({ id }) => id)
    .filter((id) =>
      unclear.some((item) => namesId(JSON.stringify(item), id) || readId(asObject(item).id ?? item) === id),
    );
  const contradicted = [...denied, ...muddled];
  return {
    ...block,
    closed: block.closed.filter(({ id }) => !contradicted.includes(id)),
    doubted: [...doubted, ...muddled],
  };
}

/** With no `verdict`, the list is the verdict. Any word but `clean` speaks against an empty list. */
function contradictsList(verdict: unknown, isEmpty: boolean, hasListed: boolean): boolean {
  if (word(verdict) === "") return false;
  return word(verdict) === "clean" ? !isEmpty : isEmpty && !hasListed;
}

function contradiction(line: string, listed: Finding[]): string {
  return `it says ${quoted(line)}, which seems to contradict its list of ${count(listed.length, "finding")}`;
}

function quoted(line: string): string {
  return `“${shorten(oneLine(line), LONGEST_TITLE)}”`;
}

/** Codex's built-in reviewer knows no ids or kinds, so a finding with an earlier one's title takes its kind. */
export function readNativeAnswer(
  { correct, explanation, findings: listed }: NativeReview,
  earlier: Finding[],
  before: string[] = [],
): Assessment {
  const byTitle = new Map(earlier.map((finding) => [titleKey(finding), finding]));
  const findings = listed.map(({ title, body, priority, confidence, file, line }): Finding => {
    const same = byTitle.get(titleKey({ title }));
    return {
      id: "",
      kind: same?.kind ?? "objective",
      severity: SEVERITIES[priority] ?? "P1",
      title: title || "Untitled",
      file: file ?? null,
      line: line ?? null,
      failure: body || null,
      fix: null,
      confidence: confidence ?? null,
    };
  });
  if (listed.some(({ title, priority }) => title === "" || !SEVERITIES[priority])) {
    return { kind: "unreadable", findings, reason: "a finding lacks its title or priority", findsFault: true };
  }
  const prose = [...before, explanation].join("\n");
  const leftOut = salvageFindings([prose], findings);
  if (leftOut.length > 0) {
    const reason = "it has findings that its list leaves out";
    return { kind: "unreadable", findings: [...findings, ...leftOut], reason, findsFault: true };
  }
  const line = contradictionIn(prose, findings, earlier);
  if (line)
    return { kind: "unreadable", findings, reason: contradiction(line, findings), findsFault: findings.length > 0 };
  if (findings.length === 0 && correct !== true) {
    const reason = "it lists no findings, yet does not say that the change is correct";
    return { kind: "unreadable", findings, reason, findsFault: correct === false };
  }
  return {
    kind: "findings",
    findings,
    summary: explanation,
    closed: [],
    doubted: doubtsIn(explanation, earlier).doubted,
    unchecked: [],
  };
}

/** The fenced blocks, less any echo of the brief's example, and the rest. A fence that is never closed runs to the end. */
function splitAnswer(answer: string): { blocks: string[]; prose: string } {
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

/** What the block says, or what is wrong with it. */
function readBlock(block: string): Block | string {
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

/** The finding, or what is wrong with it. */
function readFinding(item: JsonObject): Finding | string {
  const id = readId(item.id);
  const severity = severityNamed(word(item.severity));
  // With no kind it counts as objective, the kind that no hold can clear.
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

function readClosing(item: JsonObject): Closing | undefined {
  const as = CLOSINGS.get(word(item.as));
  const isProofOutdated = word(item.proof) === "outdated" || undefined;
  return as && { id: readId(item.id), as, why: text(item.why) ?? "", isProofOutdated };
}

function readId(value: unknown): string {
  return word(value).toUpperCase().replace(/^\d+$/, "F$&");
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
