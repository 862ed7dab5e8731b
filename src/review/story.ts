// All that the branch's reviews came to, for a report.
import type { Tokens } from "../reviewer/index.ts";
import type { Workspace } from "./change/workspace.ts";
import { isOpen } from "./core/standing.ts";
import { type Gate, judgeGate } from "./gate/gate.ts";
import { type LoopState, stateOf, sumTokens } from "./state.ts";
import { Journal } from "./store/journal.ts";

export interface Story {
  branch: string | null;
  /** Oldest first. */
  loops: LoopStory[];
  /** Undefined outside git. */
  gate?: Gate;
}

export interface LoopStory extends Omit<LoopState, "stale"> {
  isOpen: boolean;
  intent: string | null;
  /** Each as `reviewer (model)`. */
  reviewers: string[];
  turns: number;
  /** Of all its rounds. */
  tokens: Tokens | null;
}

export async function storyOf(present: Workspace): Promise<Story> {
  const { store, key } = present.journal;
  const workspace = { ...present, journal: new Journal(store, key, { whole: true }) };
  const { ledger } = workspace.journal;
  const loops: LoopStory[] = [];
  for (const loop of ledger.loops.filter(
    ({ ended, turns, rounds }) => ended !== "moved" && turns.length + rounds > 0,
  )) {
    const { stale, ...state } = await stateOf(workspace, loop, false);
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
    branch: present.branch ?? null,
    loops,
    gate: present.checkout.git && (await judgeGate(present, { excludes: [] })),
  };
}
