// Describes how a loop is progressing. The trend is only advice: no verdict or gate depends on it.
import { bySeverity, isAtLeast, type Severity } from "./finding.ts";
import { isBinding } from "./proof.ts";
import type { Loop } from "./records.ts";
import { blocks, stands } from "./standing.ts";
import type { TrackedFinding } from "./tracked-finding.ts";

export interface Trend {
  /** How many findings the latest round raised, how many of those are on the fixes' lines, and how many it closed. */
  new: number;
  madeByFixes: number;
  closed: number;
  /** The lines that the change has gained since the loop's first round. Negative if it has shrunk. */
  grownBy: number;
  /** The `--until` value that would end the loop, if only mild findings with no reproduced proof keep it going. */
  endsWithUntil: Severity | null;
  /** Why the author should simplify, or ask the user. */
  warning: "fixes-make-findings" | "doubled" | null;
}

const UNTIL_HINT_ROUND = 3;
/** The least growth, in lines, that counts as doubling. Almost any fix would double a change of a few lines. */
const LEAST_DOUBLING = 10;

/** Computes a loop's trend from the findings of the whole work. Returns null before round 2. */
export function trendOf(loop: Loop, findings: TrackedFinding[]): Trend | null {
  const { rounds, record, contents } = loop;
  if (rounds < 2 || !record) return null;
  const own = findings.filter((finding) => finding.loop === loop.id);
  const ownRounds = new Set<string | undefined>(contents.map(({ round }) => round));
  const raisedIn = (round: number): TrackedFinding[] =>
    own.filter((finding) => ownRounds.has(finding.raisedIn) && finding.history[0]?.round === round);
  const madeByFixes = (round: number): number => raisedIn(round).filter(({ origin }) => origin === "fix").length;

  const { lines } = record.subject;
  const within = contents.find(({ round }) => round === record.round)?.within;
  const firstLines = contents.find((content) => content.within === within && content.lines > 0)?.lines ?? lines;
  const grownBy = lines - firstLines;
  const blocking = own.filter((finding) => blocks(finding, loop.briefing.until)).sort(bySeverity);
  const isFeedingItself = rounds > 2 && madeByFixes(rounds) > 0 && madeByFixes(rounds - 1) > 0;
  const hasDoubled = grownBy >= Math.max(firstLines, LEAST_DOUBLING);
  const warning = isFeedingItself ? "fixes-make-findings" : hasDoubled ? "doubled" : null;
  return {
    new: raisedIn(rounds).length,
    madeByFixes: madeByFixes(rounds),
    closed: closedLast(loop, findings).length,
    grownBy,
    endsWithUntil: rounds >= UNTIL_HINT_ROUND ? untilThatEnds(blocking) : null,
    warning: blocking.length > 0 ? warning : null,
  };
}

/** Lists the findings that the loop's latest round closed, and that have not been reopened since. */
export function closedLast({ record }: Loop, findings: TrackedFinding[]): TrackedFinding[] {
  return findings.filter(
    (finding) => record && finding.closedIn === record.round && !stands(finding) && finding.status !== "accepted",
  );
}

/** Returns the strictest `--until` value that would end the loop. `blocking` must be sorted with the worst first. */
function untilThatEnds(blocking: TrackedFinding[]): Severity | null {
  const [worst] = blocking;
  if (!worst || isAtLeast(worst.severity, "P1") || blocking.some(({ proof }) => isBinding(proof))) return null;
  return worst.severity === "P2" ? "P1" : "P2";
}
