// Runs the proofs of findings. We run each proof ourselves, so its result depends on nobody's word.
import { Failure, problemOf } from "../../base/failure.ts";
import { Deadline } from "../../base/time.ts";
import { LEAST_PROOF_MS, PROOF_MS } from "../../base/timings.ts";
import type { ConfinedResult, RunConfined } from "../../reviewer/index.ts";
import type { Repro } from "../core/finding.ts";
import {
  isBinding,
  isSameRepro,
  judgeProof,
  type Proved,
  proofsOf,
  refused,
  untried,
  untriedRepro,
  withLeadFirst,
} from "../core/proof.ts";
import type { ProveStep } from "../core/round.ts";
import type { Proof, TrackedFinding } from "../core/tracked-finding.ts";
import { differsFrom } from "../diff/snapshot.ts";
import { lookAgain, type Workspace } from "../scope/workspace.ts";
import { frozenProofFiles } from "../store/proof-files.ts";

const AT_ONCE = 4;

export interface ProofRunner {
  runConfined: RunConfined;
  /** The deadline of the call. Without one, each proof gets its full time limit. */
  deadline?: Deadline;
}

/**
 * Runs the proofs and passes each result to `take` as it arrives. A result counts only if the files in scope matched
 * the reviewed change both before and after the proof ran. Otherwise the result of a binding proof is `stale`, and a
 * new proof stays untried.
 */
export async function runProofs(
  workspace: Workspace,
  { runConfined, deadline: ofCall }: ProofRunner,
  { findings, subject, of }: ProveStep,
  take: (finding: TrackedFinding, result: Proved | "stale") => void,
): Promise<void> {
  const { clock, report } = workspace.context;
  const deadline = new Deadline(clock, Math.max(ofCall?.leftMs ?? Number.POSITIVE_INFINITY, LEAST_PROOF_MS));
  let isStale = false;
  const checkFiles = async (): Promise<void> => {
    if (!isStale && (await differsFrom(await lookAgain(workspace), of, subject))) isStale = true;
  };

  const runOne = async (id: string, repro: Repro, binds: boolean): Promise<Proof | "stale"> => {
    if (repro.refusal) return refused(repro);
    const timeoutMs = Math.min(PROOF_MS, Math.ceil(deadline.leftMs));
    const outOfTime = new Failure({ cause: "proof-unfinished", id });
    if (timeoutMs === 0) throw outOfTime;
    report.progress(`running the proof of ${id}`);
    const files = repro.files ? frozenProofFiles(workspace.store, repro.files) : [];
    const run = async (): Promise<ConfinedResult> =>
      files
        ? runConfined(repro.command, { timeoutMs, shows: repro.shows, start: subject.start, files })
        : { is: "not-run", output: "Its files are missing from the review store." };
    const result = isStale ? undefined : await run();
    if (result?.is === "timed-out" && timeoutMs < PROOF_MS) throw outOfTime;
    if (result?.is === "not-run" && binds) throw new Failure({ cause: "proof-not-run", id, quote: result.output });
    await checkFiles();
    if (!result || isStale)
      return binds ? "stale" : untried(repro, "the files in scope were no longer those under review");
    return judgeProof(repro, binds, result);
  };

  /** Runs a finding's new proof and each of its binding proofs, which have reproduced and are not retired. */
  const prove = async (finding: TrackedFinding): Promise<Proved | "stale"> => {
    const fresh = untriedRepro(finding);
    const earlier = proofsOf(finding).filter((proof) => !fresh || !isSameRepro(proof, fresh));
    const results = fresh ? [await runOne(finding.id, fresh, false)] : [];
    for (const proof of earlier) results.push(isBinding(proof) ? await runOne(finding.id, proof, true) : proof);
    const proofs = results.filter((result) => result !== "stale");
    return (proofs.length === results.length && withLeadFirst(proofs)) || "stale";
  };

  await checkFiles();
  const queue = findings.values();
  let hasProgressed = false;
  const work = async (): Promise<void> => {
    for (const finding of queue) {
      take(finding, await prove(finding));
      hasProgressed = true;
    }
  };
  // If one worker fails, wait for the others before throwing, so that their results are kept and no proof outlives the
  // call.
  const ends = await Promise.allSettled(Array.from({ length: AT_ONCE }, work));
  const failed = ends.find((end) => end.status === "rejected");
  if (!failed) return;
  const problem = problemOf(failed.reason);
  throw problem.cause === "proof-unfinished" ? new Failure({ ...problem, hasProgressed }) : failed.reason;
}
