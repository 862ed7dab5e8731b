// Giving a verdict, and recording what a clean one covers.
import { Failure } from "../../base/failure.ts";
import { defaultScope } from "../change/scope.ts";
import { takeSnapshot } from "../change/snapshot.ts";
import type { Workspace } from "../change/workspace.ts";
import type { Event } from "../core/events.ts";
import type { Severity } from "../core/finding.ts";
import type { Loop } from "../core/records.ts";
import { findingsOf, findPending, isClean, type RoundId, verdictFor } from "../core/standing.ts";
import { closedInSpiteOfProofs, ProofRunner, withBindingProofs, withNewProofs } from "../exchange/proofs.ts";
import { coverageOf } from "../gate/chain.ts";
import { haveFilesChanged } from "../state.ts";
import { Covers } from "../store/approvals.ts";
import { tidyShelf } from "../store/snapshots.ts";
import type { Helpers } from "./advance.ts";
import { type Reading, seenAfter, unseenHunks } from "./reading.ts";
import { closingsOf, findingsAfter, nextStep, pathsOf } from "./steps.ts";

export async function concludeRound(
  workspace: Workspace,
  helpers: Helpers,
  id: RoundId,
  reading: Reading,
): Promise<void> {
  const { journal } = workspace;
  const pending = findPending(journal.ledger, id);
  if (!pending) return;
  const { loop, round } = pending;
  const { until } = loop.briefing;
  const runsProofs = helpers.runsProofs ?? round.runsProofs;
  const proofs = new ProofRunner(workspace, helpers, () => haveFilesChanged(workspace, loop, round.subject));
  if (runsProofs) {
    await proofs.run(withNewProofs(findingsOf(journal.ledger, loop)));
    const closings = closingsOf(journal.ledger, round);
    const findings = findingsAfter(journal.ledger, loop, closings);
    const binding = isClean(verdictFor(findings, 0, until)) ? withBindingProofs(findings, until) : [];
    const doubted = closedInSpiteOfProofs(journal.ledger.findings, closings);
    const once = new Map([...binding, ...doubted].map((entry) => [entry.id, entry]));
    const retirable = closings.filter(({ id, as }) => as === "fixed" && round.held?.includes(id)).map(({ id }) => id);
    await proofs.run([...once.values()], new Set(retirable));
  }

  const isOurs = journal.append((ledger): Event[] => {
    if (!loop.pending.includes(round) || nextStep(ledger, loop, round, reading).is !== "conclude") return [];
    const closed = closingsOf(ledger, round).filter(
      (closing) => closing.as !== "fixed" || !proofs.unmet.has(closing.id),
    );
    const judgement = {
      round: round.id,
      verdict: verdictFor(findingsAfter(ledger, loop, closed), loop.rounds + 1, loop.briefing.until),
      summary:
        round.answers.findLast(({ kind }, turn) => kind === "findings" && round.requests[turn]?.purpose !== "silence")
          ?.text ?? "",
      subject: round.subject,
      unseen: round.isBlind ? null : pathsOf(unseenHunks(reading, round.seenHunks)),
      unchecked: round.unchecked,
      noProofs: !runsProofs,
      isStale: proofs.isStale,
    };
    return [{ type: "concluded", ...id, closed, judgement, seen: seenAfter(reading, round, ledger) }];
  });
  if (isOurs) await afterVerdict(workspace, loop);
}

/**
 * Judges the content of the loop's last round again, with no model turn. Returns false if that would make it clean
 * though the reviewer has not seen all of it.
 */
export async function rejudge(
  workspace: Workspace,
  helpers: Helpers,
  loop: Loop,
  { until, runsProofs }: { until: Severity | undefined; runsProofs: boolean },
): Promise<boolean> {
  const { journal } = workspace;
  const findings = findingsOf(journal.ledger, loop);
  const judged = loop.judgement;
  if (!judged) return false;
  const proofs = new ProofRunner(workspace, helpers, () => haveFilesChanged(workspace, loop, judged.subject));
  if (isClean(verdictFor(findings, 0, until))) {
    if (judged.unseen?.length !== 0) return false;
    if (runsProofs) await proofs.run(withBindingProofs(findings, until));
  }
  const caveats = { noProofs: !runsProofs, isStale: proofs.isStale };
  const isOurs = journal.append((ledger) => {
    const verdict = verdictFor(findingsOf(ledger, loop), loop.rounds, until);
    const isSound = loop.judgement === judged && (!isClean(verdict) || judged.unseen?.length === 0);
    return isSound ? [{ type: "rejudged", loop: loop.id, verdict, until, ...caveats }] : [];
  });
  if (isOurs) await afterVerdict(workspace, loop);
  return isOurs;
}

async function afterVerdict(workspace: Workspace, { judgement, scope }: Loop): Promise<void> {
  tidyShelf(workspace.journal);
  if (!judgement || !isClean(judgement.verdict) || judgement.unseen === null || scope.kind === "plan") return;
  if (judgement.isStale) return;
  const covers = new Covers(workspace.journal.store);
  covers.add(judgement.subject.changes, { noProofs: judgement.noProofs === true });
  if (scope.kind !== "branch") await coverChains(workspace, covers);
}

/** A rebase breaks a chain of covered changes, so the chain is recorded as one change while it still holds. */
async function coverChains(workspace: Workspace, covers: Covers): Promise<void> {
  try {
    const scope = await defaultScope(workspace, { paths: [], excludes: [] });
    if (!scope) return;
    using snapshot = await takeSnapshot(workspace, scope);
    const { covered, noProofs } = await coverageOf(snapshot, covers);
    covers.add(noProofs, { noProofs: true });
    covers.add(
      covered.filter((patch) => !noProofs.includes(patch)),
      { noProofs: false },
    );
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
  }
}
