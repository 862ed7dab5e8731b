import type { Context } from "../../base/context.ts";
import { Failure } from "../../base/failure.ts";
import type { Problem } from "../../base/problems.ts";
import type { Checkout } from "../../git/checkout.ts";
import { lookAtBranch } from "../change/look.ts";
import { findingNamed, namesIn } from "../core/names.ts";
import type { Loop, Round } from "../core/records.ts";
import { loopsToTell, NO_CHANGE, select, type Work } from "../core/select.ts";
import { isOpen, isUncollected } from "../core/standing.ts";
import { differsFrom } from "../diff/snapshot.ts";
import { Progress } from "../progress.ts";
import { Run } from "../run.ts";
import { openWorkspace, type Workspace } from "../scope/workspace.ts";
import type { ReviewServices } from "../services.ts";
import { catchUp } from "./catch-up.ts";
import { checkCitations } from "./citations.ts";
import {
  type Findings,
  type FindingView,
  findingsIn,
  findingViews,
  type LoopView,
  latestPlace,
  loopView,
  problemOfRound,
} from "./view.ts";

/**
 * Reports the work's open loops, or its latest loop if none is open. Collects any answers that have arrived, but sends
 * nothing.
 */
export async function findings(context: Context, checkout: Checkout, services: ReviewServices): Promise<Findings> {
  const workspace = await openWorkspace(context, checkout);
  await catchUp(workspace, services.reviewer(undefined), { wait: false });
  const change = await lookAtBranch(workspace);
  const progress = new Progress();
  const run = new Run(workspace, services, progress, change);
  await run.toEnd();

  const { work } = run;
  await collectForOthers(workspace, services, work);
  const open = work.loops.filter((loop) => isOpen(work, loop));
  const shown = open.length > 0 ? open : loopsToTell(work, change).slice(-1);
  const views: LoopView[] = [];
  for (const loop of shown) {
    const stale = loop.record !== undefined && (await differsFrom(workspace, loop, loop.record.subject));
    const view = await loopView(workspace, work, loop, stale);
    views.push(loop.pending.length > 0 ? { ...view, verdict: null } : view);
  }
  const unfinished = shown.findLast((loop) => loop.pending.length > 0);
  return findingsIn(work, views, unfinished && whyUnfinished(unfinished, progress));
}

/**
 * Returns the findings with these names, including those of a sleeping loop, which does not apply to the present
 * change. Collects no answers and writes nothing.
 */
export async function findingsNamed(context: Context, checkout: Checkout, names: string[]): Promise<FindingView[]> {
  const workspace = await openWorkspace(context, checkout);
  const change = await lookAtBranch(workspace, names);
  const work = select(workspace.store.ledger, change);
  const views: FindingView[] = [];
  for (const id of names) {
    const finding = findingNamed(work, id);
    const loop = work.loops.find((each) => each.id === finding?.loop);
    if (!finding || !loop) throw new Failure({ cause: "unknown-finding", id, known: work.findings.map(namesIn(work)) });
    views.push(...findingViews(work, [finding], await checkCitations(workspace, [finding], loop.scope)));
  }
  return views;
}

/**
 * Records the answers that have arrived in this checkout, with their proof files, so that its scratch folder can be
 * removed. Runs no proof and gives no verdict.
 */
export async function collectAnswers(context: Context, checkout: Checkout, services: ReviewServices): Promise<void> {
  const workspace = await openWorkspace(context, checkout);
  const isWaitingHere = (round: Round): boolean =>
    isUncollected(round) && round.requests.at(-1)?.root === checkout.root;
  for (const loop of workspace.store.ledger.loops) {
    for (const round of loop.pending.filter(isWaitingHere)) {
      const change = await lookAtBranch(workspace);
      const isPresentWork = select(workspace.store.ledger, change).loops.some(({ id }) => id === loop.id);
      const run = new Run(
        workspace,
        services,
        new Progress(),
        isPresentWork ? change : { ...NO_CHANGE, own: [loop.id] },
      );
      await run.collectOnly(loop, round);
    }
  }
}

/**
 * Collects the answers of loops outside this work, because a gate or a push that starts further back waits for them
 * too. Their verdicts are given later, by a call in a checkout that has their files.
 */
async function collectForOthers(workspace: Workspace, services: ReviewServices, work: Work): Promise<void> {
  const others = workspace.store.ledger.loops.filter(({ id }) => !work.loops.some((loop) => loop.id === id));
  for (const loop of others) {
    const run = new Run(workspace, services, new Progress(), { ...NO_CHANGE, own: [loop.id] });
    for (const round of loop.pending.filter(isUncollected)) {
      // A failure in another checkout's pane must not fail this call.
      const isIn = await run.collectOnly(loop, round).catch((error: unknown) => {
        if (!(error instanceof Failure)) throw error;
      });
      if (!isIn)
        workspace.context.report.info(`An answer about ${loop.branches.at(-1) ?? "other work"} has not come yet.`);
    }
  }
}

function whyUnfinished(loop: Loop, { running }: Progress): Problem {
  if (loop.pending.some(({ id }) => running.has(id)))
    return { cause: "turn-running", pane: latestPlace(loop)?.pane, seconds: 0 };
  const failure = loop.pending.at(-1)?.failure;
  return failure ? problemOfRound(failure, loop) : { cause: "round-unfinished" };
}
