// Searches an answer's prose for words that seem to contradict its list of findings. Such words only ever lead to a
// follow-up question.
import { type Finding, severityNamed } from "../core/finding.ts";

const GRADE = "P[0-3]|critical|blocker|high|major|medium|low|minor";
const LINE_START = String.raw`^[\s#>*+•-]*(?:\d+[.)]\s*)?[*_]*(?:F\d+\W{1,4})?`;
/** Matches a line of prose that states a severity, as the heading of a finding would. */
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
const REJECTS_CHANGE =
  /^[\s#>*_]*((verdict|result|status)\W+)?(fail(ed)?|needs[ -]fixes|rejected|changes requested|request(ing)? changes|do not merge)[*_]*([.:!]|$)|\b([1-9]\d*|one|two|three|four|five|several) blocking (finding|issue|bug|problem)/i;
/** Matches text after a severity that reports no fault, as in `P0: none` or `Low: I did not run the browser tests`. */
const REPORTS_NO_FAULT =
  /^\W*((\w+: )?none|nothing|n\/a|0\W*$|no (\w+ )?(findings?|issues?|problems?|bugs?)|I (did|could|have)( not|n['’]t) (run|check|test|verif))/i;
const SAYS_CLOSED = /\b(fixed|resolved|addressed|withdrawn?|closed)\b/i;
const SAYS_IT_IS_CLOSED = /\b(is|are|was|were|been)( now| all| both)? (fixed|resolved|addressed|withdrawn|closed)\W*$/i;
const DENIES_FIX =
  /(\bnot|n['’]t|\bnever|\bpartial+y|\bpartly|\bhalf|\bmostly)[\s*_-]+(\w+[\s*_]+){0,2}(fixed|resolved|addressed)|\bun(fixed|resolved|addressed)|\b(partial|incomplete) fix|fix (is|was) (only )?(partial|incomplete)|\bstill (stands|fails|open|present|there|broken|occurs)/i;
const HEDGES =
  /\b(not|but|however|except|although|though|only|still|remains?|persists?|maybe|perhaps|unsure)\b|n['’]t/i;

/** Returns a line that seems to report a fault which the list lacks. `earlier` are the findings of earlier rounds. */
export function contradictionIn(prose: string, listed: Finding[], earlier: Finding[]): string | undefined {
  const mentions = (line: string, { id, title }: Finding): boolean =>
    (id !== "" && namesId(line, id)) || line.includes(title);
  const isAboutClosed = (line: string): boolean =>
    !DENIES_FIX.test(line) &&
    (SAYS_IT_IS_CLOSED.test(line) || (SAYS_CLOSED.test(line) && earlier.some((old) => mentions(line, old))));
  const lines = prose.split("\n").filter((line) => !isAboutClosed(line));
  const graded = lines.flatMap((line) => {
    const [mark, grade = ""] = GRADED_LINES.map((pattern) => pattern.exec(line)).find(Boolean) ?? [];
    const rest = line.replace(mark ?? "", "");
    const isHeading = !/\w/.test(rest) && !/severity|priority/i.test(line);
    return mark && !isHeading && !REPORTS_NO_FAULT.test(rest) ? { line, severity: severityNamed(grade) ?? "P0" } : [];
  });
  // Prose may word a finding differently, so it contradicts the list only if it has more findings or a more severe one.
  const worst = listed.map(({ severity }) => severity).sort()[0] ?? "P4";
  const extra = graded
    .filter(({ severity }) => graded.length > listed.length || severity < worst)
    .find(({ line }) => !listed.some((finding) => mentions(line, finding)));
  return extra?.line ?? (listed.length === 0 ? lines.find((line) => REJECTS_CHANGE.test(line)) : undefined);
}

/**
 * Returns the ids of the earlier findings that the text mentions without clearly closing them (`doubted`), and of those
 * that it says are not fixed (`denied`).
 */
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
