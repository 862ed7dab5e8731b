// Works out everything about a round that is decided before the reviewer is contacted.

import { checksum, listSome } from "../../base/text.ts";
import { readBlobs } from "../../git/objects.ts";
import { gitLines } from "../../git/run.ts";
import { blobOf } from "../../git/versions.ts";
import type { ReviewRequest } from "../change/choose.ts";
import type { Look, ScopeContent } from "../change/look.ts";
import { withBindingProofs } from "../core/binding.ts";
import { bySeverity } from "../core/finding.ts";
import { fixedElsewhere, undoneFixes } from "../core/gate.ts";
import { sampleOf } from "../core/lines.ts";
import { isFailing } from "../core/proof.ts";
import { seenByLoops } from "../core/reading.ts";
import type { Briefing, Ledger, Loop, ReviewedChange, RoundPlan } from "../core/records.ts";
import { hasCitedLines, select, type Work } from "../core/select.ts";
import { isPlan, isSameContent, loopById, stands } from "../core/standing.ts";
import type { TrackedFinding } from "../core/tracked-finding.ts";
import { type Rule, readRules } from "../diff/rules.ts";
import { repositoryOf, type Workspace } from "../scope/workspace.ts";
import { proofFilesOf } from "../store/proof-files.ts";
import type { BriefInput } from "./brief.ts";
import { fixLinesOf, readingOf } from "./reading.ts";

/** Everything that is needed to write a brief, and everything that is recorded with it. */
export interface PlannedRound extends BriefInput {
  /** The ids of the work's loops that this round's loop follows, if it is a new loop. */
  follows: string[];
  images: string[];
  /** The fixed findings whose proofs fail again. */
  broken: TrackedFinding[];
  /** The digest of the work's latest brief that reached the reviewer. It is set only if a short brief could follow. */
  briefed?: string;
}

export interface RoundInput extends ScopeContent {
  workspace: Workspace;
  ledger: Ledger;
  request: ReviewRequest;
  look: Look;
  canRunCommands: boolean;
  isInstructed: boolean;
}

/**
 * A brief has room for only a limited number of findings. The others stay unchanged until a later round includes them.
 */
const MOST_OPEN = 1000;
const MOST_MENTIONED = 20;
const MOST_UNREAD = 1000;

/**
 * Returns a key that is the same for two calls that make the same request about the same content, whether or not they
 * run proofs.
 */
export function keyOf(
  { scope, dryRun, runsProofs, ...asked }: ReviewRequest,
  subject: ReviewedChange | undefined,
): string {
  return checksum(JSON.stringify([asked, subject?.changes.map(({ path, before, after }) => [path, before, after])]));
}

export async function planRound(input: RoundInput): Promise<PlannedRound> {
  const { workspace, ledger, request, look, snapshot, subject, canRunCommands, isInstructed } = input;
  const { scope } = look;
  const loop = loopById(ledger, look.loop?.id);
  const work = select(ledger, look.change);
  const alike = work.loops.filter((each) => isPlan(each) === isPlan(look));
  const undone = isPlan(look) ? [] : undoneFixes(ledger, work, look.change);
  const { mustAddress: standing, mentioned } = await findingsForBrief(input, work, loop);
  const proved = request.runsProofs
    ? withBindingProofs(work, work.findings, { id: loop?.id, scope }, request.until ?? loop?.briefing.until)
    : [];
  const broken = proved.filter(({ status, proof }) => status === "fixed" && isFailing(proof));
  const mustAddress = [...standing, ...broken];
  const unread = unreadPaths(look.change.paths, subject);
  const judged = loop?.record?.subject;
  const isUnedited =
    judged && isSameContent(judged.changes, subject.changes) && (judged.tree === subject.tree || unread?.length === 0);
  const keysOf = (findings: TrackedFinding[]): string[] => [...new Set(findings.map(({ key }) => key))];
  const mayClose = keysOf([...mustAddress, ...mentioned, ...undone.map(({ finding }) => finding)]);
  const isUntold = ({ key, status }: TrackedFinding): boolean =>
    !mayClose.includes(key) &&
    !(["accepted", "withdrawn"].includes(status) && work.findings.some((each) => each.key === key));
  const cancellers = isPlan(look)
    ? []
    : [...new Set([...work.cancellers, ...fixedElsewhere(work, look.change)])].filter(isUntold);
  const round: RoundPlan = {
    id: crypto.randomUUID().slice(0, 8),
    key: keyOf(request, subject),
    subject,
    mustAddress: keysOf(mustAddress),
    mayClose,
    claimedFixed: keysOf(mustAddress.filter(({ claim, isClaimNew }) => claim === "fixed" && isClaimNew)),
    flaky: isUnedited ? keysOf(proved.filter(stands)) : undefined,
    undone: [...new Set(undone.map(({ id }) => id))],
    unread,
    samples: isPlan(look) ? undefined : Object.fromEntries(snapshot.patches.map((file) => [file.path, sampleOf(file)])),
    beside: alike.filter((each) => each !== loop).map(({ id }) => id),
    cancellers: cancellers.map(({ key, loop: its }) => ({ key, loop: its })),
    runsProofs: request.runsProofs,
    isSecondLook: request.isSecondLook,
    tested: request.tested,
  };

  const { native, images, isNew } = request;
  const seen = request.isSecondLook
    ? { changes: [], hunks: loop?.secondLook?.hunks ?? [] }
    : seenByLoops(ledger, alike);
  const reading = await readingOf(snapshot, seen);
  const fixLines = await fixLinesOf(snapshot, scope, isPlan(look) ? alike.filter((each) => each === loop) : alike);
  const followed = new Set(alike.flatMap(({ follows }) => follows));
  return {
    work,
    nextNumber: ledger.nextNumber,
    loop,
    follows: isPlan(look) ? [] : alike.map(({ id }) => id).filter((id) => !followed.has(id)),
    scope,
    briefing: briefingOf(request, loop, isNew || isPlan(look) ? undefined : alike.at(-1)),
    round,
    snapshot,
    reading: { ...reading, fixLines },
    showsAll: isNew,
    folder: workspace.store.snapshotFolder(round.id),
    native,
    images,
    broken,
    rules: await rulesFor(workspace, look, subject),
    proofFiles: isPlan(look) ? [] : proofFilesOf(workspace.store, work),
    baseCommits: await commitsOfNewBase(workspace, loop, subject),
    root: workspace.checkout.root,
    canRunCommands,
    isInstructed,
    // The built-in reviewer starts each turn in a thread of its own.
    briefed: native || isNew ? undefined : (loop ?? alike.at(-1))?.briefed,
  };
}

async function rulesFor(workspace: Workspace, look: Look, { start, changes }: ReviewedChange): Promise<Rule[]> {
  const paths = changes.flatMap(({ path, renamedFrom }) => (renamedFrom ? [path, renamedFrom] : path));
  const rules = await (isPlan(look)
    ? readRules(workspace, workspace.status.head, [])
    : readRules(workspace, start, paths));
  const cut = rules.filter(({ isCut }) => isCut).map(({ path }) => path);
  if (cut.length > 0 && !look.loop)
    workspace.context.report.warn(
      `The project's rules are over 16 KB, so the reviewer gets only the start of ${listSome(cut)}.`,
    );
  return rules;
}

/** After a rebase, lists the base's new commits that touch the change's files, since they may have broken it. */
async function commitsOfNewBase(
  workspace: Workspace,
  loop: Loop | undefined,
  { start, changes }: ReviewedChange,
): Promise<string[]> {
  const before = loop?.record?.subject.start;
  if (!before || !start || before === start) return [];
  const paths = changes.map(({ path }) => `:(literal)${path}`);
  const options = ["--no-merges", `--max-count=${MOST_MENTIONED}`, "--oneline"];
  return gitLines(repositoryOf(workspace), ["rev-list", ...options, start, `^${before}`, "--", ...paths]);
}

/**
 * Lists the changed paths that the reviewer does not read, since a fix may lie in a lock file or outside `--path`.
 * Files that nobody intends to commit cannot be part of a fix, and are left out. Returns undefined if there are too
 * many.
 */
function unreadPaths(changed: ReadonlySet<string>, { changes, skipped }: ReviewedChange): string[] | undefined {
  const local = skipped.filter(({ reason }) => ["secret", "empty", "nested repository"].includes(reason));
  const unread = changed.difference(new Set([...changes, ...local].map(({ path }) => path)));
  return unread.size > MOST_UNREAD ? undefined : [...unread];
}

/**
 * Merges the author's briefing with the earlier one. Everything that the author has said stays with the loop, and the
 * intent and the non-goals also carry over to the work's next loop.
 */
function briefingOf(request: ReviewRequest, loop: Loop | undefined, before: Loop | undefined): Briefing {
  const ofWork = (loop ?? before)?.briefing;
  return {
    intent: request.intent ?? ofWork?.intent,
    focus: request.focus ?? loop?.briefing.focus,
    nonGoals: request.nonGoals ?? ofWork?.nonGoals,
    until: request.until ?? loop?.briefing.until,
  };
}

/**
 * Selects the findings to put to the reviewer. The reviewer must address the loop's own findings and any finding with a
 * new claim. It may also address findings that other loops left behind.
 */
async function findingsForBrief(
  { workspace, ledger, look, subject }: RoundInput,
  work: Work,
  loop: Loop | undefined,
): Promise<Record<"mustAddress" | "mentioned", TrackedFinding[]>> {
  const standingIn = (isWanted: (each: Loop) => boolean): TrackedFinding[] => {
    const ids = new Set(work.loops.filter(isWanted).map(({ id }) => id));
    return work.findings.filter((finding) => ids.has(finding.loop) && stands(finding)).sort(bySeverity);
  };
  const isOtherLoop = (each: Loop): boolean => each !== loop && isPlan(each) === isPlan(look);
  const hasEnded = ({ id, ended }: Loop): boolean =>
    ended !== undefined || look.replaces.some((each) => each.id === id);
  const own = standingIn((each) => each === loop);
  const claimed = standingIn(isOtherLoop).filter(({ isClaimNew }) => isClaimNew);
  const left = standingIn((each) => isOtherLoop(each) && hasEnded(each)).filter(({ isClaimNew }) => !isClaimNew);
  const ofPlan = isPlan(look) || loop?.rounds ? [] : standingIn(isPlan);
  const away = await findingsAway(workspace, [...own, ...left], loop, subject);
  const hasMoved = (finding: TrackedFinding): boolean =>
    !look.change.paths.has(finding.file ?? "") && hasCitedLines(ledger, look.change, finding);
  const isHere = (finding: TrackedFinding): boolean => !away.has(finding) || hasMoved(finding);
  return {
    mustAddress: [...own.filter(isHere), ...claimed].slice(0, MOST_OPEN),
    mentioned: [...left.filter(isHere).slice(0, MOST_MENTIONED), ...ofPlan.slice(0, MOST_MENTIONED)],
  };
}

/**
 * Returns the findings whose code has left the scope or been stashed, and about which the author has made no new claim.
 * The reviewer is not asked about them, because it would find the fault gone. They stay open where the code is.
 */
async function findingsAway(
  { checkout }: Workspace,
  findings: TrackedFinding[],
  loop: Loop | undefined,
  subject: ReviewedChange,
): Promise<Set<TrackedFinding>> {
  const present = new Map(
    subject.changes.flatMap((change) => [
      [change.path, change],
      [change.renamedFrom, change],
    ]),
  );
  const unclaimed = findings.filter(({ isAboutChange, claim, isClaimNew }) => isAboutChange && !(claim && isClaimNew));
  const cited = new Set(unclaimed.map(({ file }) => file));
  const edited = (loop?.record?.subject.changes ?? []).filter(
    ({ path, after }) => cited.has(path) && present.get(path)?.after !== after,
  );
  const names = checkout.git ? edited.flatMap(({ path }) => [`refs/stash:${path}`, `refs/stash^:${path}`]) : [];
  const blobs = await readBlobs(checkout.root, names, 0);
  // A stash also contains every file of the commit that it was made on, so a file counts only if it differs from that.
  const stashed = edited.filter(({ path, after }) => {
    const id = blobs.get(`refs/stash:${path}`)?.id;
    return id !== undefined && id === blobOf(after) && id !== blobs.get(`refs/stash^:${path}`)?.id;
  });
  return new Set(unclaimed.filter(({ file }) => !present.has(file ?? "") || stashed.some(({ path }) => path === file)));
}
