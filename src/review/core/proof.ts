// What the result of a proof means. It reads no disk and no clock.
import { shorten } from "../../base/text.ts";
import { PROOF_MS } from "../../base/timings.ts";
import type { ConfinedResult } from "../../reviewer/index.ts";
import type { Repro } from "./finding.ts";
import type { Proof } from "./records.ts";

const KEPT_OUTPUT = 600;

/** Whether it has reproduced, and is not retired. Such a proof is frozen, and is met only by exit 0. */
export function isBinding(proof: Proof | null): boolean {
  return proof?.hasReproduced === true && proof.status !== "retired";
}

/** Whether it binds, and was not met when it last ran. Release 0.2 stored `inconclusive` for `still-fails`. */
export function isFailing(proof: Proof | null): boolean {
  return isBinding(proof) && proof?.status !== "passes";
}

export function judgeProof(repro: Repro, hadReproduced: boolean, result: ConfinedResult): Proof {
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

export function retire(proof: Proof): Proof {
  const reason = "it still fails, but the author held against it and the reviewer closed the finding as fixed";
  return { ...proof, status: "retired", reason };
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
