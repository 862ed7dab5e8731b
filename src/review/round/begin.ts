// Puts a planned round on record, and sends its brief.
import { count, listSome } from "../../base/text.ts";
import { REMOTE } from "../../git/branches.ts";
import { countCommits } from "../../git/history.ts";
import type { ConversationChoice, Reviewer } from "../../reviewer/index.ts";
import { nearestBase } from "../change/base.ts";
import { keepStart } from "../change/keep.ts";
import type { Snapshot } from "../change/snapshot.ts";
import { branchKey, livingKeys, localBranches, type Workspace } from "../change/workspace.ts";
import type { Event } from "../core/events.ts";
import type { Request } from "../core/records.ts";
import { isOpen, openLoops, type RoundId } from "../core/standing.ts";
import { keepRound } from "../exchange/pages.ts";
import { releaseFormerBranch } from "../ledger/takeover.ts";
import { clearShelvesExcept } from "../store/snapshots.ts";
import { type Choice, isSameSubject } from "./choose.ts";
import type { PlannedRound } from "./plan.ts";

/** Undefined, with nothing sent, if another caller got in between. The round must then be planned anew. */
export async function beginRound(
  workspace: Workspace,
  reviewer: Reviewer,
  { loop, scope: { newFork, ...scope }, replaces }: Choice,
  planned: PlannedRound,
  snapshot: Snapshot,
  conversation: ConversationChoice,
): Promise<{ id: RoundId; request: Request } | undefined> {
  const { journal } = workspace;
  const { round, briefing, prompt } = planned;
  const roundsBefore = loop?.rounds;
  const { place, hasWaited } = await reviewer.prepare(prompt, conversation);
  if (hasWaited) return undefined;

  const id = { loop: loop?.id ?? crypto.randomUUID().slice(0, 8), round: round.id };
  const request: Request = { turn: 0, purpose: "brief", place, shown: [] };
  const olderBranches = loop ? [] : localBranches(workspace).map(branchKey);
  const isOurs = journal.append((ledger): Event[] => {
    const hasRival = openLoops(ledger).some(
      (other) => other !== loop && !replaces.includes(other) && isSameSubject(other.scope, scope),
    );
    if (hasRival || loop?.rounds !== roundsBefore) return [];
    return [
      ...replaces
        .filter((other) => isOpen(ledger, other))
        .map((other) => ({ type: "ended", loop: other.id, why: "replaced" }) as const),
      { type: "began", loop: id.loop, scope, briefing, olderBranches, round },
      { type: "asked", ...id, request },
    ];
  });
  if (!isOurs) return undefined;
  if (loop) releaseFormerBranch(workspace, loop);
  else clearShelvesExcept(journal.store, livingKeys(workspace));
  await Promise.all([keepRound(planned.folder, snapshot, planned.reading, planned.pages), keepStart(workspace, scope)]);
  return (await reviewer.send(prompt, place)) ? { id, request } : undefined;
}

/** Says what a new loop's scope leaves out, and what is kept from the reviewer. */
export async function warnOfGaps(workspace: Workspace, { loop, scope }: Choice, { skipped }: Snapshot): Promise<void> {
  const { context, checkout, branches } = workspace;
  const secrets = skipped.filter(({ reason }) => reason === "secret").map(({ path }) => path);
  if (secrets.length > 0) context.report.warn(`These look like secrets, and are not reviewed: ${listSome(secrets)}`);
  if (loop || !scope.start) return;

  if (scope.kind === "uncommitted") {
    const from = (await nearestBase(workspace))?.fork ?? workspace.journal.ledger.firstSeen?.commit;
    const commits = from ? await countCommits(checkout.root, scope.start, `^${from}`) : 0;
    if (commits > 0) context.report.warn(`--uncommitted leaves out ${count(commits, "commit")} of this branch.`);
  } else if (scope.kind === "branch" && branches.keys().some((ref) => ref.startsWith(REMOTE))) {
    const commits = await countCommits(checkout.root, scope.start, "--not", "--remotes");
    if (commits > 0) context.report.warn(`The scope leaves out ${count(commits, "unpushed commit")}.`);
  }
}
