// The main path of `review`. Read this file first.
//
// 1. `lookFor` (change/look.ts) chooses the scope, takes a snapshot of its files, and finds the loop to continue.
// 2. `Run` (run.ts) asks `decide` (core/decide.ts) for one step at a time, and performs it: record the author's claims,
//    run the proofs, send the brief, collect the answer, ask a follow-up question, or conclude with a verdict.
// 3. `resultOf` (review-result.ts) turns the ledger into what the caller is told.
//
// If another caller changes the ledger meanwhile, the call starts again at step 1.
import type { Context } from "../../base/context.ts";
import { Failure } from "../../base/failure.ts";
import { isWithin } from "../../base/files.ts";
import type { Checkout } from "../../git/checkout.ts";
import type { ReviewRequest } from "../change/choose.ts";
import { type Look, lookFor } from "../change/look.ts";
import { type CallOutcome, claimEvents } from "../core/decide.ts";
import { applyEvent } from "../core/fold.ts";
import { select } from "../core/select.ts";
import { roundBrief } from "../exchange/brief.ts";
import { planRound } from "../exchange/prepare-round.ts";
import { keepRound } from "../exchange/reading.ts";
import { Progress } from "../progress.ts";
import { Run } from "../run.ts";
import { openWorkspace, type Workspace } from "../scope/workspace.ts";
import { type ReviewServices, reviewerOfRound } from "../services.ts";
import { catchUp, moveFirstSight, noteFirstSight } from "./catch-up.ts";
import { judgeGate } from "./gate.ts";
import { warnOfGaps } from "./review-notices.ts";
import { type Reviewed, resultOf } from "./review-result.ts";

/**
 * The limit on looks at the files in one call. Another caller, a lost conversation or a full context each force a new
 * look.
 */
const MOST_LOOKS = 20;

export async function review(
  context: Context,
  checkout: Checkout,
  asked: ReviewRequest,
  services: ReviewServices,
): Promise<Reviewed | { brief: string }> {
  const progress = new Progress();
  let hasBeenFull = false;
  for (let looks = 0; looks < MOST_LOOKS; looks++) {
    // Once the call has begun a new loop, a later look must not replace that loop with yet another.
    const request = { ...asked, isNew: asked.isNew && !progress.hasBegun };
    const workspace = await openWorkspace(context, checkout);
    refuseInMidMerge(workspace, request);
    workspace.store.migrate();
    if (!request.dryRun) await noteFirstSight(workspace);
    await catchUp(workspace, services.reviewer(undefined), { wait: !request.dryRun });
    using look = await lookFor(workspace, request);
    if (!request.isSecondLook && (await advanceStartIfCovered(workspace, look))) continue;
    if (request.dryRun) return await rehearse(workspace, services, request, look);

    progress.own = undefined;
    const run = new Run(workspace, services, progress, look.change, {
      request,
      look,
      onClaimed: () => warnOfGaps(workspace, look),
    });
    const end = await run.toEnd();
    if (end.is === "retry") context.report.debug(`looking again: ${end.because}`);
    else if (isContextFull(end) && !hasBeenFull) {
      context.report.info("The conversation is full, so the round starts again in a new one.");
      hasBeenFull = true;
      progress.needsNewConversation = true;
    } else return await resultOf(workspace, run.work, request, look, end);
  }
  throw new Failure({ cause: "round-unfinished" });
}

/**
 * Refuses to review a branch during a merge. Until the merge is committed, everything that it brings in would count as
 * the branch's own change.
 */
function refuseInMidMerge({ unfinished, checkout }: Workspace, { scope }: ReviewRequest): void {
  if (unfinished !== "merge" || scope.uncommitted || scope.commit || scope.plan) return;
  throw new Failure({
    cause: "git-unfinished",
    command: unfinished,
    root: isWithin(checkout.root, process.cwd()) ? undefined : checkout.root,
  });
}

function isContextFull(outcome: CallOutcome): boolean {
  return outcome.is === "verdict" && outcome.failure?.is === "turn" && outcome.failure.code === "context-full";
}

/**
 * Moves the start of reviews to HEAD if the gate passes everything committed since that start. This applies only to a
 * branch with no base, whose reviews start where it was first seen. Returns true if the start was moved.
 */
async function advanceStartIfCovered(workspace: Workspace, { loop, scope }: Look): Promise<boolean> {
  const { status } = workspace;
  if (loop || scope.kind !== "branch" || scope.name !== "" || scope.start === status.head) return false;
  const gate = await judgeGate(
    { ...workspace, status: { ...status, dirty: new Map() } },
    { excludes: [], likeReview: true },
  );
  if (!gate.isPassed || gate.skipped.some(({ reason }) => reason === "prose")) return false;
  await moveFirstSight(workspace, status.head);
  return true;
}

/**
 * Performs a dry run, and returns the brief that the round would send. The patch files are written, but no round or
 * claim is recorded.
 */
async function rehearse(
  workspace: Workspace,
  services: ReviewServices,
  request: ReviewRequest,
  look: Look,
): Promise<Reviewed | { brief: string }> {
  const work = select(workspace.store.ledger, look.change);
  const ledger = claimEvents(work, look.loop, request).reduce(applyEvent, workspace.store.ledger);
  if (look.content instanceof Failure) throw look.content;
  await warnOfGaps(workspace, look);
  if (look.content.subject.changes.length === 0) {
    return resultOf(workspace, work, request, look, { is: "nothing-to-review" });
  }
  const canRunCommands = services.canRunCommands(reviewerOfRound(services, request, look).name);
  const planned = await planRound({
    workspace,
    ledger,
    request,
    look,
    canRunCommands,
    isInstructed: false,
    ...look.content,
  });
  const { text, pages } = roundBrief(planned, "whole");
  await keepRound(planned, pages);
  return { brief: text };
}
