import { Failure } from "../../base/failure.ts";
import type { Problem } from "../../base/problems.ts";
import type { ReviewRequest } from "../change/choose.ts";
import type { Look } from "../change/look.ts";
import type { CallOutcome } from "../core/decide.ts";
import type { Loop } from "../core/records.ts";
import type { Work } from "../core/select.ts";
import { isPlan, isSameContent, loopById } from "../core/standing.ts";
import { differsFrom } from "../diff/snapshot.ts";
import { hasNoKnownStart } from "../scope/scope.ts";
import { lookAgain, type Workspace } from "../scope/workspace.ts";
import { type Findings, findingsIn, type LoopView, loopView, NO_LOOP, problemOfRound } from "./view.ts";

export interface Reviewed extends Findings {
  /** The paths that changed while the call ran, whether or not they are in scope. */
  treeChanged: string[];
  /** The findings that were claimed as fixed, and whose proofs still fail. The reviewer was not asked. */
  refuted: string[];
  /** The reason why no round could be run after the call's acceptances were recorded. */
  obstacle?: Problem;
}

export async function resultOf(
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
    // Accepting a finding does not need the files, and the acceptance has already been recorded.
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
