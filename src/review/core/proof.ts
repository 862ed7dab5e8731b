// What the result of a proof means. It reads no disk and no clock.
import { shorten } from "../../base/text.ts";
import { PROOF_MS } from "../../base/timings.ts";
import type { ConfinedResult } from "../../reviewer/index.ts";
import type { Repro } from "./finding.ts";
import type { Proof, TrackedFinding } from "./tracked-finding.ts";

const KEPT_OUTPUT = 600;

/** What all the proofs of one finding gave. */
export type Proved = { proof: Proof; otherProofs?: Proof[] };

/** What one call's proofs gave on one content, by `runId`. `stale` is a result that did not count. */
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

/** Puts first the proof that shows its text, else one that fails, else one that binds. Among equals the order stays. */
export function withLeadFirst(proofs: Proof[]): Proved | undefined {
  const weight = (proof: Proof): number =>
    Number(isBinding(proof)) + Number(isFailing(proof)) + Number(proof.status === "reproduced");
  const [proof, ...otherProofs] = proofs.toSorted((a, b) => weight(b) - weight(a));
  return proof && (otherProofs.length > 0 ? { proof, otherProofs } : { proof });
}

/** Whether it has reproduced, and is not retired. Such a proof is frozen, and is met only by exit 0. */
export function isBinding(proof: Proof | null): boolean {
  return proof?.hasReproduced === true && proof.status !== "retired";
}

/** Whether it binds, and was not met when it last ran. Release 0.2 stored `inconclusive` for `still-fails`. */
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

/** A new proof that has had no fair run. It runs again in the next round. */
export function untried(repro: Repro, reason: string): Proof {
  return { ...repro, status: "inconclusive", reason, output: "", hasReproduced: false, isUntried: true };
}

/** A new proof whose files were refused. Only a new answer can change that, so it is not tried again. */
export function refused(repro: Repro): Proof {
  const reason = `it was not run, because ${repro.refusal}`;
  return { ...repro, status: "inconclusive", reason, output: "", hasReproduced: false };
}

export function retireIfFailing(proof: Proof): Proof {
  if (!isFailing(proof)) return proof;
  const reason = "it still fails, but the reviewer found the fault fixed and the proof outdated";
  return { ...proof, status: "retired", reason, stillShowed: proof.status === "reproduced" };
}

/** Why it is neither `reproduced` nor `passes`. Release 0.2 stored no reasons. */
export function reasonOf({ status, reason }: Proof): string | null {
  if (status === "reproduced" || status === "passes") return null;
  return reason ?? (status === "not-reproduced" ? "it exited 0" : "it failed in another way, or did not run");
}

/** The part around the text that was looked for, else the end. */
function excerpt(output: string, shownAt: number): string {
  const from = Math.max(0, shownAt >= 0 ? shownAt - KEPT_OUTPUT / 4 : output.length - KEPT_OUTPUT);
  return shorten(output.slice(from).toWellFormed().trim(), KEPT_OUTPUT);
}
