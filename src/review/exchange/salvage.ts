// What an answer says outside a readable block: findings in prose, in broken JSON or in an earlier block, and doubts.
import { asString, parseJson } from "../../base/json.ts";
import { oneLine, shorten } from "../../base/text.ts";
import {
  type Finding,
  isSameFault,
  locationOf,
  SEVERITIES,
  type Severity,
  titleKey,
  wordsOf,
} from "../core/finding.ts";

/** The title in the brief's example. */
export const EXAMPLE_TITLE = "…";

const SEVERITY_WORDS: Record<string, Severity> = {
  critical: "P0",
  blocker: "P0",
  high: "P1",
  major: "P1",
  medium: "P2",
  low: "P3",
  minor: "P3",
};
const GRADE = `P[0-3]|${Object.keys(SEVERITY_WORDS).join("|")}`;
const LINE_START = String.raw`^[\s#>*+•-]*(?:\d+[.)]\s*)?[*_]*(?:F\d+\W{1,4})?`;
/** The ways in which a line of prose gives a severity, each of which makes it a finding. */
const GRADED_LINES = [
  // `- [P1] a.ts:1 …`, `1. [HIGH] …`, `### F2 (P1) …`
  String.raw`${LINE_START}[[(](${GRADE})\b[^\])]*[\])]`,
  // `1. **P1:** …`, `- **P0** …`, `P1 a.ts:1 …`
  String.raw`${LINE_START}(${GRADE})(?: severity| priority)?(?:[*_]*\s*[:–—]|[*_]*\s+-|[*_]{2}|\s+(?=\S+\.\w+:\d))`,
  // `### P1 …`
  String.raw`^\s*(?:#+|[*+•-]|\d+[.)])\s+(P[0-3])\s`,
  // A table's row
  String.raw`\|[\s*_[]*(${GRADE})[\s*_\]]*(?=\|)`,
  // `a.ts:1 overflows (P1)`, `Severity: high`
  String.raw`[[(](P[0-3])[\])]`,
  String.raw`\b(?:severity|priority)\W{0,2}[:=]\W{0,4}(${GRADE})(?=\W*$|[^\w\s])`,
].map((source) => new RegExp(source, "i"));
const LOCATION = /([\w./-]+\.\w+):(\d+)/;
/** As in `P0: none`. */
const SAYS_NONE = /^((\w+: )?none|nothing|n\/a|0$|no (\w+ )?(findings?|issues?|problems?|bugs?))\b/i;
const SAYS_CLOSED = /\b(fixed|resolved|addressed|withdrawn?|closed)\b/i;
const DENIES_FIX =
  /(\bnot|n['’]t|\bnever|\bpartial+y|\bpartly|\bhalf|\bmostly)[\s*_-]+(\w+[\s*_]+){0,2}(fixed|resolved|addressed)|\bun(fixed|resolved|addressed)|\b(partial|incomplete) fix|fix (is|was) (only )?(partial|incomplete)|\bstill (stands|fails|open|present|there|broken|occurs)/i;
const HEDGES =
  /\b(not|but|however|except|although|though|only|still|remains?|persists?|maybe|perhaps|unsure)\b|n['’]t/i;
/** A finding whose own severity cannot be read must block, whatever `--until` is likely to be. */
const ASSUMED_SEVERITY = "P1";

/** `listed` are those that the answer's block has, and `earlier` those of earlier rounds. */
export function salvageFindings(prose: string, blocks: string[], listed: Finding[], earlier: Finding[]): Finding[] {
  const known = new Set(listed.map(titleKey));
  const inJson = [prose, ...blocks].flatMap(findingsInJson).filter((finding) => {
    const isNew = !known.has(titleKey(finding));
    known.add(titleKey(finding));
    return isNew;
  });

  const accountedFor = [...listed, ...inJson];
  const inProse = prose
    .split("\n")
    .flatMap((line) => findingInProse(line) ?? [])
    .filter((finding) => !earlier.some((old) => speaksOfEarlier(finding, old)));
  // Prose words its findings freely, so it is taken to add one only if it has more than the JSON, or a worse one.
  const worst = accountedFor.map(({ severity }) => severity).sort()[0] ?? "P4";
  const added = inProse
    .filter(({ severity }) => inProse.length > accountedFor.length || severity < worst)
    .filter((finding) => !accountedFor.some((other) => isAlike(finding, other)));
  return [...inJson, ...added];
}

function isAlike(one: Finding, other: Finding): boolean {
  const isSamePlace = one.line !== null && locationOf(one) === locationOf(other) && one.severity === other.severity;
  return (one.id !== "" && one.id === other.id) || isSamePlace || isSameFault(one.title, other.title);
}

function speaksOfEarlier(finding: Finding, old: Finding): boolean {
  const namesIt = finding.id === old.id || wordsOf(finding.title).includes(old.id.toLowerCase());
  return (
    finding.title === old.title ||
    (SAYS_CLOSED.test(finding.title) &&
      !DENIES_FIX.test(finding.title) &&
      (namesIt || isSameFault(finding.title, old.title)))
  );
}

function findingInProse(line: string): Finding | undefined {
  const [graded, severity] = GRADED_LINES.map((pattern) => pattern.exec(line)).find(Boolean) ?? [];
  if (graded === undefined) return undefined;
  const rest = line.replace(graded, " ").replaceAll("|", " ");
  const [place = "", file, number] = LOCATION.exec(rest) ?? [];
  const words = oneLine(rest.replace(place, "")).replace(/^[\s#>*+•_`:–—-]+|[\s*_`]+$/g, "");
  const title = words || place || (/severity|priority/i.test(graded) ? oneLine(line) : "");
  if (title === "" || SAYS_NONE.test(title)) return undefined;
  return draft({
    id: /\bF\d+\b/.exec(line.slice(0, line.indexOf(graded) + graded.length))?.[0],
    severity,
    title,
    file,
    line: number,
  });
}

/** The earlier findings of which these words speak without plainly closing them, and those that they call unfixed. */
export function doubtsIn(words: string, earlier: Finding[]): Record<"doubted" | "denied", string[]> {
  const sentences = words.split(/\n|(?<=[.;!?])\s/).filter((sentence) => /F\d/i.test(sentence));
  const namedIn = (some: string[]): string[] =>
    earlier.map(({ id }) => id).filter((id) => some.some((sentence) => namesId(sentence, id)));
  const denials = sentences.filter((sentence) => DENIES_FIX.test(sentence));
  const hedged = sentences.filter((sentence) => !SAYS_CLOSED.test(sentence) || HEDGES.test(sentence));
  return { doubted: namedIn([...denials, ...hedged]), denied: namedIn(denials) };
}

export function namesId(text: string, id: string): boolean {
  return text
    .toUpperCase()
    .split(/[^\w~/]+/)
    .some((word) => word === id || word.split("/").includes(id));
}

/** Each object that has a title, read key by key, so that a fault in one place does not hide the rest. */
function findingsInJson(text: string): Finding[] {
  const objects: Record<string, string>[] = [];
  const pairs = /(\{\s*)?"(id|severity|kind|title|file|line|failure|fix)"\s*:\s*("(?:[^"\\\n]|\\.)*"|\d+)/gi;
  for (const [, opening, name = "", value = ""] of text.matchAll(pairs)) {
    const key = name.toLowerCase();
    if (opening || objects.at(-1)?.[key] !== undefined || objects.length === 0) objects.push({});
    Object.assign(objects.at(-1) ?? {}, { [key]: asString(parseJson(value)) ?? value });
  }
  return objects.filter(({ title, severity }) => title && title !== EXAMPLE_TITLE && severity !== undefined).map(draft);
}

function draft({ id, severity, kind, title, file, line, failure, fix }: Record<string, string | undefined>): Finding {
  const named: Severity | undefined = SEVERITIES.find((each) => each === severity?.toUpperCase());
  return {
    id: id?.toUpperCase() ?? "",
    severity: named ?? new Map(Object.entries(SEVERITY_WORDS)).get(severity?.toLowerCase() ?? "") ?? ASSUMED_SEVERITY,
    kind: kind?.toLowerCase() === "judgment" ? "judgment" : "objective",
    title: shorten(title ?? "", 300),
    file: file ?? null,
    line: Number(line) > 0 && Number.isSafeInteger(Number(line)) ? Number(line) : null,
    failure: failure ?? null,
    fix: fix ?? null,
    confidence: null,
  };
}
