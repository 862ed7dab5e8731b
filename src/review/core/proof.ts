// Interprets the results of proofs. This module does not read the disk or the clock.
import { shorten } from "../../base/text.ts";
import { PROOF_MS } from "../../base/timings.ts";
import type { ConfinedResult } from "../../reviewer/index.ts";
import type { Repro } from "./finding.ts";
import type { Proof, TrackedFinding } from "./tracked-finding.ts";

const KEPT_OUTPUT = 600;

/** The results of all the proofs of one finding. */
export type Proved = { proof: Proof; otherProofs?: Proof[] };

/**
 * The results of the proofs that one call ran on one version of the files, keyed by `runId`. `stale` marks a result
 * that did not count because the files had changed.
 */
export type ProofResults = ReadonlyMap<string, Proved | "stale">;

export function proofsOf({ proof, otherProofs = [] }: Pick<TrackedFinding, "proof" | "otherProofs">): Proof[] {
  return proof ? [proof, ...otherProofs] : [];
}

export function isSameRepro(one: Repro, other: Repro): boolean {
  return (["command", "shows", "files", "refusal"] as const).every((key) => one[key] === other[key]);
}

/** Returns the finding's latest repro, if it has had no fair run yet. */
export function untriedRepro(finding: TrackedFinding): Repro | undefined {
  const { repro } = finding;
  return repro && !proofsOf(finding).some((proof) => isSameRepro(proof, repro) && !proof.isUntried) ? repro : undefined;
}

/** Names a run of a finding's proofs. The name changes when the finding gains a proof, or one is retired. */
export function runId(finding: TrackedFinding): string {
  const retired = proofsOf(finding).filter(({ status }) => status === "retired").length;
  return JSON.stringify([finding.key, finding.repro?.command, finding.repro?.shows, finding.repro?.files, retired]);
}

/**
 * Sorts proofs so that the most telling one leads: a proof that shows its expected text, then one that fails, then one
 * that is binding. Proofs of equal rank keep their order.
 */
export function withLeadFirst(proofs: Proof[]): Proved | undefined {
  const weight = (proof: Proof): number =>
    Number(isBinding(proof)) + Number(isFailing(proof)) + Number(proof.status === "reproduced");
  const [proof, ...otherProofs] = proofs.toSorted((a, b) => weight(b) - weight(a));
  return proof && (otherProofs.length > 0 ? { proof, otherProofs } : { proof });
}

/**
 * Checks whether a proof has reproduced its fault and is not retired. Such a proof is frozen, and passes only when it
 * exits with 0.
 */
export function isBinding(proof: Proof | null): boolean {
  return proof?.hasReproduced === true && proof.status !== "retired";
}

/**
 * Checks whether a proof is binding and did not pass when it last ran. Any status but `passes` counts, because release
 * 0.2 stored `inconclusive` in place of `still-fails`.
 */
export function isFailing(proof: Proof | null): boolean {
  return isBinding(proof) && proof?.status !== "passes";
}

export function judgeProof({ command, shows, files }: Repro, hadReproduced: boolean, result: ConfinedResult): Proof {
  const repro = { command, shows, files };
  const shownAt = repro.shows === "" ? -1 : result.output.indexOf(repro.shows);
  const output = excerpt(result.output, shownAt);
  if (result.is === "not-run")
    return { ...untried(repro, "it could not be run"), output, hasReproduced: hadReproduced };

  const exitCode = result.is === "exited" ? result.code : undefined;
  const ran = { ...repro, output, exitCode, hasReproduced: hadReproduced };
  if (exitCode === 0 && hadReproduced) return { ...ran, status: "passes" };
  if (exitCode === 0) return { ...ran, status: "not-reproduced", reason: "it exited 0, so it shows no fault" };
  if (exitCode !== undefined && shownAt >= 0) return { ...ran, status: "reproduced", hasReproduced: true };
  const reason =
    exitCode === undefined
      ? `it ran out of time after ${PROOF_MS / 1000} s`
      : `it exited ${exitCode}, and did not show ${JSON.stringify(shorten(repro.shows, 100))}`;
  return { ...ran, status: hadReproduced ? "still-fails" : "inconclusive", reason };
}

/** Builds the record of a new proof that has not had a fair run. The proof runs again in the next round. */
export function untried(repro: Repro, reason: string): Proof {
  return { ...repro, status: "inconclusive", reason, output: "", hasReproduced: false, isUntried: true };
}

/**
 * Builds the record of a new proof whose files were refused. The proof is not tried again, because only a new answer
 * can bring other files.
 */
export function refused(repro: Repro): Proof {
  const reason = `it was not run, because ${repro.refusal}`;
  return { ...repro, status: "inconclusive", reason, output: "", hasReproduced: false };
}

export function retireIfFailing(proof: Proof): Proof {
  if (!isFailing(proof)) return proof;
  const reason = "it still fails, but the reviewer found the fault fixed and the proof outdated";
  return { ...proof, status: "retired", reason, stillShowed: proof.status === "reproduced" };
}

/**
 * Explains why a proof's status is neither `reproduced` nor `passes`. Falls back to a general explanation, because
 * release 0.2 stored no reasons.
 */
export function reasonOf({ status, reason }: Proof): string | null {
  if (status === "reproduced" || status === "passes") return null;
  return reason ?? (status === "not-reproduced" ? "it exited 0" : "it failed in another way, or did not run");
}

/** Returns the part of the output around the expected text, or the end of the output if that text is absent. */
function excerpt(output: string, shownAt: number): string {
  const from = Math.max(0, shownAt >= 0 ? shownAt - KEPT_OUTPUT / 4 : output.length - KEPT_OUTPUT);
  return shorten(output.slice(from).toWellFormed().trim(), KEPT_OUTPUT);
}
