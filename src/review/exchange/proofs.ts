// A finding's proof is run by us, and its result is a fact that nobody's word overrules.
import { Failure } from "../../base/failure.ts";
import { Deadline } from "../../base/time.ts";
import { LEAST_PROOF_MS, PROOF_MS } from "../../base/timings.ts";
import type { RunConfined } from "../../reviewer/index.ts";
import { differsFrom } from "../change/snapshot.ts";
import { lookAgain, type Workspace } from "../change/workspace.ts";
import { isBinding, isFailing, judgeProof, retire, untried } from "../core/proof.ts";
import type { Proof, TrackedFinding } from "../core/records.ts";
import type { ProveStep } from "../core/round.ts";

const AT_ONCE = 4;

export interface ProofRunner {
  runConfined: RunConfined;
  /** When the call's time is up. With none, each proof has all of its own. */
  deadline?: Deadline;
}

/**
 * Hands over each result as it comes. A result counts only if the files in scope were those of the subject before and
 * after the proof ran. If not, it is `stale` for a proof that binds, and a new proof stays untried.
 */
export async function runProofs(
  workspace: Workspace,
  { runConfined, deadline: ofCall }: ProofRunner,
  { findings, subject, of, retirable }: ProveStep,
  take: (finding: TrackedFinding, result: Proof | "stale") => void,
): Promise<void> {
  const { clock, report } = workspace.context;
  const deadline = new Deadline(clock, Math.max(ofCall?.leftMs ?? Number.POSITIVE_INFINITY, LEAST_PROOF_MS));
  let isStale = false;
  const checkFiles = async (): Promise<void> => {
    if (!isStale && (await differsFrom(await lookAgain(workspace), of, subject))) isStale = true;
  };

  const prove = async ({ id, key, repro, proof: earlier }: TrackedFinding): Promise<Proof | "stale"> => {
    if (!repro) return "stale";
    const binds = isBinding(earlier);
    const timeoutMs = Math.min(PROOF_MS, Math.ceil(deadline.leftMs));
    const outOfTime = new Failure({ cause: "proof-unfinished", id });
    if (timeoutMs === 0) throw outOfTime;
    report.progress(`running the proof of ${id}`);
    const result = isStale
      ? undefined
      : await runConfined(repro.command, { timeoutMs, shows: repro.shows, start: subject.start });
    if (result?.is === "timed-out" && timeoutMs < PROOF_MS) throw outOfTime;
    if (result?.is === "not-run" && binds) throw new Failure({ cause: "proof-not-run", id, quote: result.output });
    await checkFiles();
    if (!result || isStale)
      return binds ? "stale" : untried(repro, "the files in scope were no longer those under review");
    const proof = judgeProof(repro, binds, result);
    return retirable.includes(key) && isFailing(proof) ? retire(proof) : proof;
  };

  await checkFiles();
  const queue = findings.values();
  const work = async (): Promise<void> => {
    for (const finding of queue) take(finding, await prove(finding));
  };
  // The others end first, so that their results are kept and nothing outlives the call.
  const ends = await Promise.allSettled(Array.from({ length: AT_ONCE }, work));
  for (const end of ends) if (end.status === "rejected") throw end.reason;
}
