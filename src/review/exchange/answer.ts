// Parses a reviewer's answer: either its findings block or the list from Codex's built-in reviewer. The parser
// tolerates variations in spelling, but never guesses at meaning.
import { asObject, parseJson } from "../../base/json.ts";
import { count, oneLine, shorten } from "../../base/text.ts";
import type { NativeReview } from "../../reviewer/index.ts";
import { type Assessment, type Finding, SEVERITIES, titleKey } from "../core/finding.ts";
import { LONGEST_TITLE, lowerKeys, readBlock, readClosing, readId, splitAnswer, text, word } from "./block.ts";
import { contradictionIn, doubtsIn, namesId } from "./prose.ts";
import { salvageFindings } from "./salvage.ts";

const LISTS_SOMETHING =
  /(?:["']?findings["']?|["']\w*(?:findings|issues|bugs|problems|defects|faults|concerns|vulnerabilities)["'])\s*:\s*\[\s*[^\s\]]/i;
const SAYS_NOT_REVIEWED = /["']?reviewed["']?\s*:\s*["']?false/i;
/**
 * Parses an answer that should contain a findings block. `earlier` lists the findings that the reviewer was told about,
 * which its prose may mention without raising new ones. `before` is everything else that the reviewer said in the turn.
 * `hasListed` is true if the round already has findings, which the answer need not repeat.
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

/**
 * Checks whether `verdict` contradicts the list of findings. If there is no `verdict`, the list alone decides. Any word
 * other than `clean` contradicts an empty list, unless the round already has findings.
 */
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

/**
 * Parses the answer of Codex's built-in reviewer. That reviewer reports no ids or kinds, so a finding with the same
 * title as an earlier finding inherits its kind.
 */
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
