// What a call of `review` returns.
import { Failure } from "../base/failure.ts";
import type { Problem } from "../base/problems.ts";
import { hasNoKnownStart } from "./change/scope.ts";
import type { Snapshot } from "./change/snapshot.ts";
import type { Tree } from "./change/tree.ts";
import { openWorkspace, type Workspace } from "./change/workspace.ts";
import type { Loop, Subject } from "./core/records.ts";
import { blocks, findingsOf, isOpen } from "./core/standing.ts";
import { abandonedIn } from "./findings.ts";
import type { Choice } from "./round/choose.ts";
import { isSameContent, isStale, type LoopState, NO_LOOP, type ShownFinding, stateOf } from "./state.ts";

export interface Reviewed {
  state: LoopState;
  /** The paths that changed while the call ran, in scope or not. */
  treeChanged: string[];
  abandoned: ShownFinding[];
  /** The findings that were claimed as fixed, and whose proofs still fail. The reviewer was not asked. */
  refuted: string[];
  /** Why there is no verdict. */
  problem?: Problem;
}

/** What one look at the files has made of the call. */
export interface Attempt {
  workspace: Workspace;
  tree: Tree;
  choice: Choice;
  snapshot: Snapshot;
  subject: Subject;
}

export async function resultOf({ workspace, tree }: Attempt, loop: Loop, subject: Subject): Promise<Reviewed> {
  const treeChanged = await tree.changedPaths();
  const isJudged = isSameContent(loop.judgement?.subject.changes ?? subject.changes, subject.changes);
  const mayHaveChanged = treeChanged.length > 0 || loop.scope.kind === "plan";
  const stale = mayHaveChanged
    ? await isStale(await openWorkspace(workspace.context, workspace.checkout), loop)
    : !isJudged;
  return {
    state: await stateOf(workspace, loop, stale),
    treeChanged,
    abandoned: abandonedIn(workspace.journal.ledger),
    refuted: [],
  };
}

/** Open findings stay open. A loop with none that blocks, and nothing left in scope, is over. */
export async function nothingToReview(
  { workspace, choice, snapshot, subject }: Attempt,
  { mayEndLoop = true } = {},
): Promise<Reviewed> {
  const { journal } = workspace;
  const { loop, scope, replaces } = choice;
  if (hasNoKnownStart(workspace, scope, snapshot)) throw new Failure({ cause: "no-base" });
  journal.append((ledger) => {
    const isOver = (each: Loop): boolean =>
      isOpen(ledger, each) && !findingsOf(ledger, each).some((entry) => blocks(entry, each.briefing.until));
    const over = mayEndLoop ? [...(loop ? [loop] : []), ...replaces].filter(isOver) : [];
    return over.map(({ id }) => ({ type: "ended", loop: id, why: "gone" }));
  });
  const { round, findings, until } = loop ? await stateOf(workspace, loop, false) : NO_LOOP;
  const state: LoopState = {
    ...NO_LOOP,
    verdict: "nothing-to-review",
    round,
    scope: subject.label,
    findings,
    loop: loop?.id ?? null,
    skipped: subject.skipped,
    until,
  };
  return { state, treeChanged: [], abandoned: abandonedIn(journal.ledger), refuted: [] };
}
