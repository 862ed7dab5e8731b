// All that the work's reviews came to, for a report.
import type { Tokens } from "../../reviewer/index.ts";
import { lookAtBranch } from "../change/look.ts";
import type { Workspace } from "../change/workspace.ts";
import { loopsToTell, select } from "../core/select.ts";
import { isOpen } from "../core/standing.ts";
import type { GateRequest } from "./gate.ts";
import { gateWithReceipt, type Receipted } from "./receipt.ts";
import { type LoopView, loopView, sumTokens } from "./view.ts";

/** Outside git it has no gate, and no receipt. */
export interface Story extends Partial<Receipted> {
  branch: string | null;
  /** Oldest first. */
  loops: LoopStory[];
}

export interface LoopStory extends Omit<LoopView, "stale"> {
  isOpen: boolean;
  intent: string | null;
  /** Each as `reviewer (model)`. */
  reviewers: string[];
  turns: number;
  /** Of all its rounds. */
  tokens: Tokens | null;
}

export async function storyOf(workspace: Workspace, request: GateRequest): Promise<Story> {
  const change = await lookAtBranch(workspace);
  const { ledger } = workspace.store;
  const work = select(ledger, change);
  const loops: LoopStory[] = [];
  for (const loop of loopsToTell(work, change).filter(({ turns, rounds }) => turns.length + rounds > 0)) {
    const { stale, ...state } = await loopView(workspace, work, loop, false);
    loops.push({
      ...state,
      verdict: loop.pending.length > 0 ? null : state.verdict,
      isOpen: isOpen(ledger, loop),
      intent: loop.briefing.intent ?? null,
      reviewers: [...new Set(loop.turns.map(({ reviewer, model }) => (model ? `${reviewer} (${model})` : reviewer)))],
      turns: loop.turns.length,
      tokens: sumTokens(loop.turns),
    });
  }
  return {
    branch: workspace.branch ?? null,
    loops,
    ...(workspace.checkout.git && (await gateWithReceipt(workspace, request))),
  };
}
