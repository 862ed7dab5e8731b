// The calls of `review` that the ledger and the proofs answer, with no model turn.

import { isBinding } from "./core/proof.ts";
import type { Loop, Subject } from "./core/records.ts";
import { blocks, findingsOf, loopById } from "./core/standing.ts";
import { ProofRunner } from "./exchange/proofs.ts";
import type { ReviewRequest } from "./request.ts";
import { type Attempt, type Reviewed, resultOf } from "./result.ts";
import type { Helpers } from "./round/advance.ts";
import { rejudge } from "./round/conclude.ts";
import { haveFilesChanged, isSameContent } from "./state.ts";

/** The loop that has ended with these very claims on this content, as when a caller never got its verdict. */
export function repeatedLoop(
  { workspace, choice, subject }: Attempt,
  { claims, isNew }: ReviewRequest,
): Loop | undefined {
  const { ledger } = workspace.journal;
  const loop = ledger.loops.at(-1);
  if (choice.loop || isNew || !loop?.judgement || loop.ended || claims.length === 0) return undefined;
  const entries = findingsOf(ledger, loop);
  const wasHeard = claims.every(({ id, as }) => entries.some((entry) => entry.id === id && entry.claim === as));
  return wasHeard && isSameContent(loop.judgement.subject.changes, subject.changes) ? loop : undefined;
}

/** The result, if proofs or the ledger settle the call with no model turn. */
export async function withoutReviewer(
  attempt: Attempt,
  request: ReviewRequest,
  helpers: Helpers,
): Promise<Reviewed | undefined> {
  const { workspace, choice, subject } = attempt;
  const { journal } = workspace;
  const claimedFixed = new Set(request.claims.filter(({ as }) => as === "fixed").map(({ id }) => id));
  const provable = journal.ledger.findings.filter(
    ({ id, proof, isClaimNew }) => claimedFixed.has(id) && isClaimNew && isBinding(proof),
  );
  const proofs = new ProofRunner(workspace, helpers, () => haveFilesChanged(workspace, choice.scope, subject));
  if (request.runsProofs) await proofs.run(provable);
  const until = request.until ?? choice.loop?.briefing.until;
  const refuted = provable.filter(
    (entry) => !proofs.isStale && proofs.unmet.has(entry.id) && blocks({ ...entry, status: "open" }, until),
  );
  const refutedLoop = choice.loop ?? loopById(journal.ledger, refuted[0]?.loop ?? "");
  if (refuted.length > 0 && refutedLoop) {
    const { state, ...rest } = await resultOf(attempt, refutedLoop, subject);
    const verdict = state.verdict === "escalate" ? state.verdict : "needs-fixes";
    return {
      ...rest,
      state: { ...state, verdict, summary: "", tokens: null, noProofs: false },
      refuted: refuted.map(({ id }) => id),
    };
  }

  const loop = choice.loop ?? journal.ledger.loops.at(-1);
  if (!loop || !isOnlyBookkeeping(request, loop, subject)) return undefined;
  const isSettled = await rejudge(workspace, helpers, loop, {
    until: request.until ?? loop.briefing.until,
    runsProofs: request.runsProofs,
  });
  return isSettled ? resultOf(attempt, loop, subject) : undefined;
}

/** Whether the call only accepts findings or moves `--until`, with nothing new for the reviewer. */
function isOnlyBookkeeping(request: ReviewRequest, loop: Loop, subject: Subject): boolean {
  const { claims, until, tested, images, isNew } = request;
  const hasNews = claims.some(({ as }) => as !== "accepted") || tested !== undefined || images.length > 0 || isNew;
  const isSameBrief = (["intent", "focus", "nonGoals"] as const).every(
    (key) => request[key] === undefined || request[key] === loop.briefing[key],
  );
  const changesLedger = claims.length > 0 || (until !== undefined && until !== loop.briefing.until);
  const isJudged = loop.judgement !== undefined && loop.pending.length === 0 && !loop.ended;
  return (
    changesLedger &&
    !hasNews &&
    isSameBrief &&
    isJudged &&
    isSameContent(loop.judgement?.subject.changes ?? [], subject.changes)
  );
}
