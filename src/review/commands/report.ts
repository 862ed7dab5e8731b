// Gathers the results of all the work's reviews for a report.
import { relative, resolve } from "node:path";
import type { Tokens } from "../../reviewer/index.ts";
import { lookAtBranch } from "../change/look.ts";
import type { Loop } from "../core/records.ts";
import { loopsToTell, select } from "../core/select.ts";
import { findingsOf, isOpen, isPlan, stands } from "../core/standing.ts";
import type { TrackedFinding } from "../core/tracked-finding.ts";
import type { Workspace } from "../scope/workspace.ts";
import { checkCitations } from "./citations.ts";
import type { GateRequest } from "./gate.ts";
import { gateWithReceipt, type Receipted } from "./receipt.ts";
import { type FindingView, findingViews, type LoopView, loopView, sumTokens } from "./view.ts";

/** The data for a report. Outside a git repository, there is no gate and no receipt. */
export interface Story extends Partial<Receipted> {
  branch: string | null;
  commit: string | null;
  /** The work's loops, oldest first. */
  loops: LoopStory[];
  /** The loops that are about code or, if there are none yet, the open loops that are about a plan. */
  current: LoopStory[];
  /** The standing findings of the `current` loops, most severe first. */
  alerts: Alert[];
}

export interface LoopStory extends Omit<LoopView, "stale"> {
  isOpen: boolean;
  hasHadSecondLook: boolean;
  intent: string | null;
  nonGoals: string | null;
  /** The last thing that the author said was tested. */
  tested: string | null;
  /** The loop's reviewers, each formatted as `reviewer (model)`. */
  reviewers: string[];
  turns: number;
  /** The tokens used by all the loop's rounds. */
  tokens: Tokens | null;
}

/** A finding, together with the line of the checkout that is closest to what it cites. */
export interface Alert extends FindingView {
  at: { file: string; line: number };
}

/** The number of a loop's files that are tried as a substitute location when a finding cites no existing file. */
const MOST_STAND_INS = 10;

export async function storyOf(workspace: Workspace, request: GateRequest): Promise<Story> {
  const change = await lookAtBranch(workspace);
  const { ledger } = workspace.store;
  const work = select(ledger, change);
  const told = loopsToTell(work, change).filter(({ turns, rounds }) => turns.length + rounds > 0);
  const loops: LoopStory[] = [];
  const current: LoopStory[] = [];
  const alerts: Alert[] = [];
  for (const loop of told) {
    const { stale, ...state } = await loopView(workspace, work, loop, false);
    const story = {
      ...state,
      verdict: loop.pending.length > 0 ? null : state.verdict,
      isOpen: isOpen(ledger, loop),
      hasHadSecondLook: loop.hasHadSecondLook === true,
      intent: loop.briefing.intent ?? null,
      nonGoals: loop.briefing.nonGoals ?? null,
      tested: loop.tested ?? loop.record?.tested ?? null,
      unchecked: loop.unchecked ?? state.unchecked,
      reviewers: [...new Set(loop.turns.map(({ reviewer, model }) => (model ? `${reviewer} (${model})` : reviewer)))],
      turns: loop.turns.length,
      tokens: sumTokens(loop.turns),
    };
    loops.push(story);
    if (isPlan(loop) && !(story.isOpen && told.every(isPlan))) continue;
    current.push(story);
    for (const finding of findingsOf(work, loop).filter(stands)) {
      const at = await locate(workspace, loop, finding, story.files);
      alerts.push(...findingViews(work, [finding]).map((view) => ({ ...view, at })));
    }
  }
  return {
    branch: workspace.branch ?? null,
    commit: workspace.status.head,
    loops,
    current,
    alerts: alerts.sort((a, b) => a.severity.localeCompare(b.severity)),
    ...(workspace.checkout.git && (await gateWithReceipt(workspace, request))),
  };
}

/**
 * Returns the first of these locations that exists: the cited line, the top of the cited file, or the top of a file
 * under review.
 */
async function locate(
  workspace: Workspace,
  loop: Loop,
  finding: TrackedFinding,
  files: string[],
): Promise<Alert["at"]> {
  const { root } = workspace.checkout;
  const [, name, inName] = /^(.+?)(?::|#L)(\d+)(?:[-:]L?\d+)?$/.exec(finding.file ?? "") ?? [];
  const line = finding.line || Number(inName) || 1;
  const cited = [finding.file, name].flatMap((file) => (file ? [line, 1].map((line) => ({ file, line })) : []));
  const others = files.slice(0, MOST_STAND_INS).map((file) => ({ file, line: 1 }));
  const places = [...cited, ...others].map(({ file, line }) => ({
    ...finding,
    status: "open" as const,
    file: relative(root, resolve(root, file)),
    line,
  }));
  const onDiskAlone = { ...loop.scope, name: "", start: null, commit: undefined };
  const citations = await checkCitations(workspace, places, onDiskAlone);
  const place = places.find((each) => citations.get(each) === "ok");
  const deleted = isPlan(loop) ? undefined : files[0];
  return { file: place?.file ?? deleted ?? ".", line: place?.line ?? 1 };
}
