// One call of `review`: it looks at the files, and has `run.ts` see a round through to a verdict.
import type { Context } from "../../base/context.ts";
import { Failure } from "../../base/failure.ts";
import { isWithin } from "../../base/files.ts";
import type { Problem } from "../../base/problems.ts";
import { count, listSome } from "../../base/text.ts";
import { REMOTE } from "../../git/branches.ts";
import type { Checkout } from "../../git/checkout.ts";
import { countCommits, listCommits } from "../../git/history.ts";
import type { ReviewRequest } from "../change/choose.ts";
import { type Look, lookFor } from "../change/look.ts";
import { type CallOutcome, claimEvents } from "../core/decide.ts";
import { applyEvent } from "../core/fold.ts";
import type { Loop } from "../core/records.ts";
import { select, type Work } from "../core/select.ts";
import { isPlan, isSameContent, loopById } from "../core/standing.ts";
import { differsFrom } from "../diff/snapshot.ts";
import { roundBrief } from "../exchange/brief.ts";
import { planRound } from "../exchange/prepare-round.ts";
import { keepRound } from "../exchange/reading.ts";
import { Progress, type ReviewServices, Run, reviewerFor } from "../run.ts";
import { nearerPushedBranch, nearestBase } from "../scope/base.ts";
import { firstSight, hasNoKnownStart } from "../scope/scope.ts";
import { lookAgain, openWorkspace, type Workspace } from "../scope/workspace.ts";
import { catchUp, moveFirstSight, noteFirstSight } from "./catch-up.ts";
import { judgeGate } from "./gate.ts";
import { type Findings, findingsIn, type LoopView, loopView, NO_LOOP, problemOfRound } from "./view.ts";

export interface Reviewed extends Findings {
  /** The paths that changed while the call ran, in scope or not. */
  treeChanged: string[];
  /** The findings that were claimed as fixed, and whose proofs still fail. The reviewer was not asked. */
  refuted: string[];
  /** Why no round could follow the call's acceptances, which are on record. */
  obstacle?: Problem;
}

/** Other callers, a lost conversation and a full context each cost another look. */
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
    // Once the call has begun a loop, another look must not end that again.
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

/** Until the merge is committed, all that it brings in would count as the branch's own. */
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

/** With no base, reviews start where the branch was first seen. That moves to HEAD once the gate passes all since. */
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

/** The brief that the round would have. The patch files are written, and no round or claim is recorded. */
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
  const hasShell = services.hasShell(reviewerFor(services, request, look).name);
  const planned = await planRound({ workspace, ledger, request, look, hasShell, isInstructed: false, ...look.content });
  const { text, pages } = roundBrief(planned, "whole");
  await keepRound(planned, pages);
  return { brief: text };
}

/** Says what a new loop's scope leaves out, and what is kept from the reviewer. */
async function warnOfGaps(workspace: Workspace, { loop, scope, content }: Look): Promise<void> {
  if (content instanceof Failure) return;
  const { context, checkout, branches } = workspace;
  const secrets = content.subject.skipped.filter(({ reason }) => reason === "secret").map(({ path }) => path);
  if (secrets.length > 0) context.report.warn(`These look like secrets, and are not reviewed: ${listSome(secrets)}`);
  if (loop || !scope.start) return;

  if (scope.kind === "uncommitted") {
    const from = (await nearestBase(workspace))?.fork ?? (await firstSight(workspace));
    const commits = from ? await countCommits(checkout.root, scope.start, `^${from}`) : 0;
    if (commits > 0) context.report.warn(`--uncommitted leaves out ${count(commits, "commit")} of this branch.`);
  } else if (scope.kind === "branch" && branches.keys().some((ref) => ref.startsWith(REMOTE))) {
    const commits = await countCommits(checkout.root, scope.start, "--not", "--remotes");
    if (commits > 0) context.report.warn(`The scope leaves out ${count(commits, "unpushed commit")}.`);
    const own = await listCommits(checkout.root, workspace.status.head ?? scope.start, `^${scope.start}`);
    const nearer = nearerPushedBranch(
      workspace,
      own.slice(1).map(({ id }) => id),
    );
    if (nearer)
      context.report.info(`This branch is built on ${nearer}. To review only what it adds, pass --base ${nearer}.`);
  }
}

async function resultOf(
  workspace: Workspace,
  work: Work,
  request: ReviewRequest,
  look: Look,
  outcome: CallOutcome,
): Promise<Reviewed> {
  const { content, scope } = look;
  const only = (view: LoopView): Reviewed => ({ ...findingsIn(work, [view]), treeChanged: [], refuted: [] });
  const chosen = loopById(workspace.store.ledger, look.loop?.id);
  const asItStands = async (): Promise<LoopView> => (chosen ? loopView(workspace, work, chosen, true) : NO_LOOP);
  if (content instanceof Failure) {
    // An acceptance needs no files, and is on record by now.
    const onlyAccepts = request.claims.length > 0 && request.claims.every(({ as }) => as === "accepted");
    if (!onlyAccepts) throw content;
    return { ...only({ ...(await asItStands()), verdict: null }), obstacle: content.problem };
  }
  const { subject } = content;
  if (outcome.is !== "verdict" && outcome.is !== "refuted") {
    if (hasNoKnownStart(workspace, scope, content.snapshot)) throw new Failure({ cause: "no-base" });
    const { round, findings, until, loop } = await asItStands();
    return only({
      ...NO_LOOP,
      verdict: "nothing-to-review",
      round,
      scope: subject.label,
      findings,
      loop,
      plan: isPlan(look) ? scope.name : null,
      skipped: subject.skipped,
      until,
    });
  }

  const treeChanged = await look.tree.changedPaths();
  const isStale = async ({ record, ...loop }: Loop): Promise<boolean> => {
    if (!record) return false;
    const mayHaveChanged = treeChanged.length > 0 || isPlan(loop);
    return mayHaveChanged
      ? differsFrom(await lookAgain(workspace), loop, record.subject)
      : !isSameContent(record.subject.changes, subject.changes);
  };
  const view = await loopView(workspace, work, outcome.loop, await isStale(outcome.loop));
  if (outcome.is === "refuted") {
    const verdict = view.verdict === "escalate" ? view.verdict : "needs-fixes";
    const refuted = outcome.findings.map(({ id }) => id);
    const ofNoRound = { summary: "", closed: [], trend: null, tokens: null, noProofs: false };
    return { ...only({ ...view, ...ofNoRound, verdict }), treeChanged, refuted };
  }
  const problem = outcome.failure && problemOfRound(outcome.failure, outcome.loop);
  return { ...only(problem ? { ...view, verdict: null } : view), treeChanged, problem };
}
