// A finding's proof is run by us, and its result is a fact that nobody's word overrules.
import { shorten } from "../../base/text.ts";
import { PROOF_MS } from "../../base/timings.ts";
import type { ConfinedResult, RunConfined } from "../../reviewer/index.ts";
import { bySeverity, type Closing, isAtLeast, type Repro } from "../finding.ts";
import { isListed } from "../ledger/verdict.ts";
import type { Journal } from "../store/journal.ts";
import type { Entry, Proof } from "../store/records.ts";

const AT_ONCE = 4;
/** Each may take its whole time limit, and a model may list any number. The worst findings come first. */
const MOST_NEW = 20;
const KEPT_OUTPUT = 600;

/** Runs the findings' proofs and records the results. Returns the ids of those that show their fault. */
export async function runProofs(journal: Journal, run: RunConfined, findings: Entry[]): Promise<Set<string>> {
  const failing = new Set<string>();
  const queue = findings.values();
  const work = async (): Promise<void> => {
    for (const { id, repro, proof: earlier } of queue) {
      if (!repro) continue;
      const result = await run(repro.command, { timeoutMs: PROOF_MS, shows: repro.shows });
      const proof = judgeProof(repro, earlier?.hasReproduced === true, result);
      if (proof.status === "reproduced") failing.add(id);
      journal.append(() => [{ type: "proved", id, proof }]);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return failing;
}

function judgeProof(repro: Repro, hadReproduced: boolean, result: ConfinedResult): Proof {
  const { output } = result;
  const code = result.is === "exited" ? result.code : undefined;
  const shownAt = repro.shows === "" ? -1 : output.indexOf(repro.shows);
  const passing = hadReproduced ? "passes" : "not-reproduced";
  const failing = code !== undefined && shownAt >= 0 ? "reproduced" : "inconclusive";
  const status = code === 0 ? passing : failing;
  const from = Math.max(0, shownAt >= 0 ? shownAt - KEPT_OUTPUT / 4 : output.length - KEPT_OUTPUT);
  const kept = shorten(output.slice(from).toWellFormed().trim(), KEPT_OUTPUT);
  return { ...repro, status, output: kept, hasReproduced: hadReproduced || status === "reproduced" };
}

/** The findings whose proofs have not run yet. */
export function withNewProofs(findings: Entry[]): Entry[] {
  return findings
    .filter((entry) => isListed(entry) && entry.repro && !entry.proof)
    .sort(bySeverity)
    .slice(0, MOST_NEW);
}

/** The findings, of any loop, that are to close as fixed though their proofs failed when they last ran. */
export function closedInSpiteOfProofs(findings: Entry[], closings: Closing[]): Entry[] {
  const fixed = new Set(closings.filter(({ as }) => as === "fixed").map(({ id }) => id));
  return findings.filter(({ id, proof }) => fixed.has(id) && proof?.status === "reproduced");
}

/** The findings whose proofs must not fail if the verdict is to be clean. */
export function withBindingProofs(findings: Entry[], until: Entry["severity"] = "P3"): Entry[] {
  return findings.filter(
    ({ proof, status, severity }) =>
      proof?.hasReproduced && status !== "withdrawn" && status !== "accepted" && isAtLeast(severity, until),
  );
}
