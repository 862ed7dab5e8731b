import type { Context } from "../base/context.ts";
import type { Problem } from "../base/problems.ts";
import type { Checkout } from "../git/checkout.ts";
import { openWorkspace, type Workspace } from "./change/workspace.ts";
import { takeOverFromConversation } from "./compat/format-1.ts";
import type { Ledger, Loop } from "./core/records.ts";
import { openLoops } from "./core/standing.ts";
import { takeOverFromBranches } from "./ledger/takeover.ts";
import { advanceRound, type Helpers, type Progress } from "./round/advance.ts";
import { endLostPlans } from "./round/choose.ts";
import { isStale, type LoopState, problemOfRound, type ShownFinding, showFinding, stateOf } from "./state.ts";

export interface Findings {
  /** Every open loop of the branch, else the latest. The latest is last. */
  loops: LoopState[];
  abandoned: ShownFinding[];
  /** Why a loop's last round has given no verdict. */
  problem?: Problem;
}

/** The ledger as it stands. It collects the answers that are there, and sends nothing. */
export async function findings(context: Context, checkout: Checkout, helpers: Helpers): Promise<Findings> {
  const workspace = await openWorkspace(context, checkout);
  await gatherLoops(workspace, helpers, { claimed: [], wait: false });
  const progress = await settleRounds(workspace, helpers, { wait: false });

  const { ledger } = workspace.journal;
  const open = openLoops(ledger);
  const latest = ledger.loops.filter(({ ended }) => ended !== "moved").slice(-1);
  const shown = open.length > 0 ? open : latest;
  const states: LoopState[] = [];
  for (const loop of shown) {
    const state = await stateOf(workspace, loop, await isStale(workspace, loop));
    states.push(loop.pending.length > 0 ? { ...state, verdict: null } : state);
  }
  const pending = shown.findLast((loop) => loop.pending.length > 0);
  return { loops: states, abandoned: abandonedIn(ledger), problem: pending && whyPending(pending, progress) };
}

/** Brings in the loops that belong to this branch and began elsewhere, and ends those that have lost their subject. */
export async function gatherLoops(
  workspace: Workspace,
  helpers: Helpers,
  { claimed, wait }: { claimed: string[]; wait: boolean },
): Promise<void> {
  await takeOverFromBranches(workspace, claimed);
  await takeOverFromConversation(workspace, helpers.reviewer(undefined), wait);
  endLostPlans(workspace);
}

/** Takes each pending round as far as it can go with no new message. Returns how far that was, by round. */
export async function settleRounds(
  workspace: Workspace,
  helpers: Helpers,
  { wait }: { wait: boolean },
): Promise<Map<string, Progress>> {
  const progress = new Map<string, Progress>();
  const ids = workspace.journal.ledger.loops.flatMap((loop) =>
    loop.pending.map(({ id }) => ({ loop: loop.id, round: id })),
  );
  for (const id of ids) progress.set(id.round, await advanceRound(workspace, helpers, id, { wait, mayAsk: false }));
  return progress;
}

export function abandonedIn({ findings: all }: Ledger): ShownFinding[] {
  return all.filter(({ status }) => status === "abandoned").map((entry) => showFinding(entry));
}

function whyPending(loop: Loop, progress: Map<string, Progress>): Problem {
  const round = loop.pending.at(-1);
  if (round?.failure) return problemOfRound(round.failure, loop);
  const isRunning = loop.pending.some(({ id }) => progress.get(id) === "running");
  return isRunning ? { cause: "turn-running", pane: loop.place?.pane, seconds: 0 } : { cause: "round-unfinished" };
}
