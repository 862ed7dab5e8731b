// All of a round that is settled before the reviewer hears of it.
import { Failure } from "../../base/failure.ts";
import { checksum } from "../../base/text.ts";
import { readBlobs } from "../../git/objects.ts";
import { blobOf } from "../../git/versions.ts";
import type { Prompt } from "../../reviewer/index.ts";
import { describeScope } from "../change/scope.ts";
import type { Snapshot } from "../change/snapshot.ts";
import type { Tree } from "../change/tree.ts";
import type { Workspace } from "../change/workspace.ts";
import type { Event } from "../core/events.ts";
import { bySeverity } from "../core/finding.ts";
import type { Briefing, Entry, Ledger, Loop, RoundPlan, Subject } from "../core/records.ts";
import { findingsOf, isClean, isListed } from "../core/standing.ts";
import { roundBrief } from "../exchange/brief.ts";
import { type Pages, pagesOf } from "../exchange/pages.ts";
import type { ReviewRequest } from "../request.ts";
import { shelfFolder } from "../store/snapshots.ts";
import type { Choice } from "./choose.ts";
import { type Reading, readingOf } from "./reading.ts";

export interface PlannedRound {
  round: RoundPlan;
  briefing: Briefing;
  reading: Reading;
  pages: Pages;
  folder: string;
  prompt: Prompt;
}

/** A brief has room for only so many. The others stay as they are until their turn comes. */
const MOST_OPEN = 1000;
const MOST_ABANDONED = 20;

export function subjectOf({ status }: Workspace, { scope }: Choice, snapshot: Snapshot, tree: Tree): Subject {
  const { patches, skipped } = snapshot;
  return {
    label: describeScope(scope, status.head),
    start: scope.start,
    head: status.head,
    changes: patches.map(({ path, renamedFrom, before, after, patchId }) => ({
      path,
      renamedFrom,
      before,
      after,
      patchId,
    })),
    skipped,
    lines: patches.reduce((total, { lines }) => total + lines, 0),
    tree: tree.digest(scope.name),
  };
}

/** Equal for two calls that ask the reviewer the same of the same content, with or without proofs. */
export function keyOf({ scope, dryRun, ...asked }: ReviewRequest, { changes }: Subject): string {
  return checksum(JSON.stringify([{ ...asked, runsProofs: true }, changes]));
}

/** The events for the call's claims. It refuses a claim that is not about the chosen loop or an abandoned finding. */
export function claimEvents(ledger: Ledger, loop: Loop | undefined, { claims, isNew }: ReviewRequest): Event[] {
  const isUnsettled = (entry: Entry): boolean =>
    isListed(entry) || entry.status === "abandoned" || entry.status === "accepted";
  const mayDispute = (entry: Entry): boolean => entry.loop === loop?.id || (entry.status === "abandoned" && !isNew);
  const entries = new Map(ledger.findings.map((entry) => [entry.id, entry]));
  return claims.flatMap(({ id, as, note }): Event[] => {
    const mayClaim = as === "accepted" ? isUnsettled : mayDispute;
    const entry = entries.get(id);
    if (entry && mayClaim(entry)) return isUnsettled(entry) ? [{ type: "claimed", id, as, note }] : [];
    const known = ledger.findings.filter(mayClaim).map((each) => each.id);
    throw new Failure({ cause: "unknown-finding", flag: as === "accepted" ? "accept" : as, id, known });
  });
}

export async function planRound(
  workspace: Workspace,
  request: ReviewRequest,
  { loop, scope, replaces }: Choice,
  snapshot: Snapshot,
  subject: Subject,
  ledger: Ledger,
  defaultReviewer: string,
): Promise<PlannedRound> {
  const own = loop ? findingsOf(ledger, loop).filter((entry) => isListed(entry) || entry.status === "abandoned") : [];
  const away = await findingsAway(workspace, own, loop, subject);
  const isClaimedFixed = ({ claim, isClaimNew }: Entry): boolean => claim === "fixed" && isClaimNew;
  const ended = new Set(
    [...ledger.loops.filter((each) => each.ended && each !== loop), ...replaces].map(({ id }) => id),
  );
  const ofSubject = new Set(
    ledger.loops.filter((each) => (each.scope.kind === "plan") === (scope.kind === "plan")).map(({ id }) => id),
  );
  const abandoned = ledger.findings.filter(
    (entry) => ended.has(entry.loop) && ofSubject.has(entry.loop) && (isListed(entry) || entry.status === "abandoned"),
  );
  const open = [...own.filter((entry) => !away.has(entry)), ...abandoned.filter(({ isClaimNew }) => isClaimNew)];
  const mustAddress = open.sort(bySeverity).slice(0, MOST_OPEN);
  const awayToo = await findingsAway(workspace, abandoned, undefined, subject);
  const named = abandoned
    .filter((entry) => !entry.isClaimNew && !awayToo.has(entry))
    .sort(bySeverity)
    .slice(0, MOST_ABANDONED);
  const idsOf = (entries: Entry[]): string[] => entries.map(({ id }) => id);
  const round: RoundPlan = {
    id: crypto.randomUUID().slice(0, 8),
    key: keyOf(request, subject),
    subject,
    mustAddress: idsOf(mustAddress),
    mayClose: idsOf([...mustAddress, ...named]),
    claimedFixed: idsOf(mustAddress.filter(isClaimedFixed)),
    held: idsOf(mustAddress.filter(({ claim }) => claim === "held")),
    runsProofs: request.runsProofs,
  };

  const briefing = briefingOf(request, loop);
  const reading = await readingOf(snapshot, ledger);
  const followsVerdict = loop?.judgement !== undefined || isClean(ledger.loops.at(-1)?.judgement?.verdict);
  const pages = pagesOf(reading, followsVerdict && !request.isNew);
  const folder = shelfFolder(workspace.journal, round.id);
  const { tested, native, images } = request;
  const hasShell = (request.reviewer ?? loop?.place?.reviewer ?? defaultReviewer) !== "claude";
  const text = roundBrief({ ledger, loop, scope, briefing, round, snapshot, pages, folder, tested, native, hasShell });
  return { round, briefing, reading, pages, folder, prompt: { text, native, images, folder, start: scope.start } };
}

function briefingOf(request: ReviewRequest, loop: Loop | undefined): Briefing {
  const earlier = loop?.briefing;
  return {
    intent: request.intent ?? earlier?.intent,
    focus: request.focus ?? earlier?.focus,
    nonGoals: request.nonGoals ?? earlier?.nonGoals,
    until: request.until ?? earlier?.until,
  };
}

/**
 * The findings whose code has left the scope or been stashed, with no word from the author. The reviewer would find
 * the fault gone, so it is not asked: they stay open where the code is.
 */
async function findingsAway(
  { checkout }: Workspace,
  findings: Entry[],
  loop: Loop | undefined,
  subject: Subject,
): Promise<Set<Entry>> {
  const present = new Map(
    subject.changes.flatMap((change) => [
      [change.path, change],
      [change.renamedFrom, change],
    ]),
  );
  const unclaimed = findings.filter(({ isAboutChange, claim, isClaimNew }) => isAboutChange && !(claim && isClaimNew));
  const cited = new Set(unclaimed.map(({ file }) => file));
  const edited = (loop?.judgement?.subject.changes ?? []).filter(
    ({ path, after }) => cited.has(path) && present.get(path)?.after !== after,
  );
  const inStash = await readBlobs(checkout.root, checkout.git ? edited.map(({ path }) => `refs/stash:${path}`) : [], 0);
  const stashed = new Set(
    edited
      .filter(
        ({ path, after }) =>
          inStash.has(`refs/stash:${path}`) && inStash.get(`refs/stash:${path}`)?.id === blobOf(after),
      )
      .map(({ path }) => path),
  );
  return new Set(unclaimed.filter(({ file }) => !present.has(file ?? "") || stashed.has(file ?? "")));
}
