// Finds the findings that stand outside a readable block: in prose, in broken JSON, or in an earlier block.
import { asString, parseJson } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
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

/** As in `- [P1] a.ts:1 …`, `1. **P1:** …` or `### F2 (P1) …`. */
const PROSE_FINDING =
  /^[\s#>*+•-]*(?:\d+[.)]\s*)?[*_]*(F\d+\W{1,4})?(?:[[(](P[0-3])\b[^\])]*[\])]|(P[0-3])[*_]*\s*[:–—-])(.+)$/;
const LOCATION = /([\w./-]+\.\w+):(\d+)/;
/** As in `P0: none`. */
const SAYS_NONE = /^(none|nothing|n\/a|0|no (\w+ )?(findings?|issues?|problems?|bugs?))\b/i;
const SAYS_CLOSED = /\b(fixed|resolved|addressed|withdrawn?|closed)\b/i;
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
    (SAYS_CLOSED.test(finding.title) && (namesIt || isSameFault(finding.title, old.title)))
  );
}

function findingInProse(line: string): Finding | undefined {
  const [, id = "", bracketed, bare, rest = ""] = PROSE_FINDING.exec(line) ?? [];
  const [place = "", file, number] = LOCATION.exec(rest) ?? [];
  const title = rest.replace(place, "").replace(/^[\s*_`:–—-]+|[\s*_`]+$/g, "") || place;
  if (title === "" || SAYS_NONE.test(title)) return undefined;
  return draft({ id: /F\d+/.exec(id)?.[0], severity: bracketed ?? bare, title, file, line: number });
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
    severity: named ?? (/critical|blocker/i.test(severity ?? "") ? "P0" : ASSUMED_SEVERITY),
    kind: kind?.toLowerCase() === "judgment" ? "judgment" : "objective",
    title: shorten(title ?? "", 300),
    file: file ?? null,
    line: Number(line) > 0 && Number.isSafeInteger(Number(line)) ? Number(line) : null,
    failure: failure ?? null,
    fix: fix ?? null,
    confidence: null,
  };
}
