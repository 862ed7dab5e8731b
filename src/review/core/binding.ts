// Decides which proofs a verdict depends on, and what follows when one of them fails.
import type { Event } from "./events.ts";
import { bySeverity, type Closing, isAtLeast, type Severity } from "./finding.ts";
import {
  isBinding,
  isFailing,
  type ProofResults,
  proofsOf,
  retireIfFailing,
  runId,
  untriedRepro,
  withLeadFirst,
} from "./proof.ts";
import type { Loop, VerdictRecord } from "./records.ts";
import type { Work } from "./select.ts";
import { isPlan, isUnresolved } from "./standing.ts";
import type { TrackedFinding } from "./tracked-finding.ts";

/** A loop, or the scope of a loop that has not begun and so has no id yet. */
type LoopOrNew = Pick<Loop, "scope"> & { id?: string };

/** The results of a call's proofs, or undefined if the call runs no proofs. */
export type Results = ProofResults | undefined;

/**
 * Checks whether one of a finding's binding proofs fails. Uses this call's result if there is one, and otherwise the
 * last recorded result.
 */
export function failsNow(finding: TrackedFinding, results: Results): boolean {
  const result = results?.get(runId(finding));
  return (
    results !== undefined &&
    isBinding(finding.proof) &&
    isFailing((typeof result === "object" ? result : finding).proof)
  );
}

/**
 * Returns the events that follow from failing proofs. A failing proof is retired if the reviewer closed its finding and
 * called the proof outdated. Any other failing proof reopens its finding in this loop.
 */
export function effectsOfFailures(
  findings: TrackedFinding[],
  work: Work,
  loop: Loop,
  closings: Closing[],
  results: Results,
): Event[] {
  const keys = new Set(findings.map(({ key }) => key));
  // A finding of other work can be among them, if it cancelled an approval of this change.
  return [...new Set([...work.findings, ...work.cancellers])].flatMap((finding): Event[] => {
    const { key: id, status, claim } = finding;
    const result = results?.get(runId(finding));
    if (!keys.has(id) || typeof result !== "object" || !failsNow(finding, results)) return [];
    const isOutdated = closings.some((each) => each.id === id && each.as === "fixed" && each.isProofOutdated);
    const retired = isOutdated && withLeadFirst(proofsOf(result).map(retireIfFailing));
    if (retired) return [{ type: "proved", id, ...retired, isResultOnly: true }];
    const isOpenHere = status === "open" && claim !== "held" && finding.loop === loop.id;
    return isOpenHere ? [] : [{ type: "proved", id, ...result, loop: loop.id }];
  });
}

/** Returns the ids of the loops whose accepted findings and proofs count towards this loop's verdict. */
export function loopsBehind(work: Work, loop: LoopOrNew): Set<string | undefined> {
  return new Set((isPlan(loop) ? [loop] : work.loops.filter((each) => !isPlan(each))).map(({ id }) => id));
}

export function withNewProofs(findings: TrackedFinding[], loop: Loop): TrackedFinding[] {
  return findings.filter((each) => each.loop === loop.id && isUnresolved(each) && untriedRepro(each)).sort(bySeverity);
}

/** Lists the findings whose proofs must pass for the verdict to be clean. */
export function withBindingProofs(
  work: Work,
  findings: TrackedFinding[],
  loop: LoopOrNew,
  until?: Severity,
): TrackedFinding[] {
  const loops = loopsBehind(work, loop);
  return findings.filter((finding) => loops.has(finding.loop) && binds(finding, until));
}

export function binds({ proof, status, severity }: TrackedFinding, until: Severity = "P3"): boolean {
  return isBinding(proof) && status !== "withdrawn" && status !== "accepted" && isAtLeast(severity, until);
}

export function caveatsOf(needed: TrackedFinding[], results: Results): Pick<VerdictRecord, "noProofs" | "isStale"> {
  return { noProofs: !results, isStale: needed.some((each) => results?.get(runId(each)) === "stale") };
}
