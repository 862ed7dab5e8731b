// A loop follows its work to a branch that was renamed, or made in mid-loop.
import { cpSync, existsSync, lstatSync, readFileSync } from "node:fs";
import { Failure } from "../../base/failure.ts";
import { formerNames, LOCAL } from "../../git/branches.ts";
import { isAncestor } from "../../git/history.ts";
import { pathIn } from "../../git/names.ts";
import { nearestBase } from "../change/base.ts";
import { MOST_BYTES } from "../change/limit.ts";
import { branchKey, localBranches, repositoryOf, type Workspace } from "../change/workspace.ts";
import type { Event } from "../core/events.ts";
import type { Entry, Ledger, Loop } from "../core/records.ts";
import { findingsOf, isOpen, loopById, openLoops } from "../core/standing.ts";
import { keptReading } from "../exchange/pages.ts";
import { Journal } from "../store/journal.ts";
import { neededBy, shelfFolder } from "../store/snapshots.ts";

/** `claimed` are the ids that the caller speaks of, which is a sign too that the work is here. */
export async function takeOverFromBranches(workspace: Workspace, claimed: string[]): Promise<void> {
  const { journal, checkout } = workspace;
  const mayReturn = journal.ledger.loops.some(({ ended }) => ended === "moved");
  if (!checkout.git || (journal.ledger.loops.length > 0 && !mayReturn)) return;
  if (journal.ledger.loops.length === 0 && (await takeOverRenamed(workspace))) return;

  for (const key of Journal.keysWithOpenLoops(journal.store)) {
    const other = key === journal.key ? undefined : readable(journal.store, key);
    if (!other) continue;
    const name = localBranches(workspace).find((branch) => branchKey(branch) === key);
    const loops: Loop[] = [];
    for (const loop of openLoops(other.ledger).filter((each) => mayTake(workspace, each))) {
      const isClaimed = findingsOf(other.ledger, loop).some(({ id }) => claimed.includes(id));
      if (await holdsWork(workspace, other, loop, name, isClaimed)) loops.push(loop);
    }
    if (loops.length > 0) copyLoops(workspace, other, loops, name);
  }
}

/** Once a loop goes on here, it ends on the branch that it came from, unless some of its work is committed there. */
export function releaseFormerBranch(workspace: Workspace, loop: Loop): void {
  const former = loop.formerBranches.at(-1);
  if (former === undefined || former === workspace.branch) return;
  const other = readable(workspace.journal.store, branchKey(former));
  const tip = workspace.branches.get(LOCAL + former)?.commit;
  other?.append((ledger) => {
    const there = loopById(ledger, loop.id);
    const isLeftBehind = there && isOpen(ledger, there) && (tip === undefined || tip === there.scope.start);
    return isLeftBehind ? [{ type: "ended", loop: loop.id, why: "moved" }] : [];
  });
}

async function takeOverRenamed(workspace: Workspace): Promise<boolean> {
  const { journal, checkout, branch } = workspace;
  if (branch === undefined || !existsSync(journal.store)) return false;
  for (const name of await formerNames(checkout.root, branch)) {
    const other = new Journal(journal.store, branchKey(name), { whole: true });
    const { loops, firstSeen } = other.ledger;
    if (firstSeen && !journal.ledger.firstSeen)
      journal.append(() => [{ type: "first-seen", commit: firstSeen.commit }]);
    if (loops.length === 0) continue;
    copyLoops(workspace, other, loops, name);
    return true;
  }
  return false;
}

function mayTake({ journal, branch }: Workspace, loop: Loop): boolean {
  const known = loopById(journal.ledger, loop.id);
  if (known) return known.ended === "moved";
  const isNewBranch = branch !== undefined && !loop.olderBranches.includes(journal.key);
  return isNewBranch && loop.turns.length + loop.pending.filter(({ failure }) => !failure).length > 0;
}

async function holdsWork(
  workspace: Workspace,
  other: Journal,
  loop: Loop,
  name: string | undefined,
  isClaimed: boolean,
): Promise<boolean> {
  if (loop.scope.kind === "plan") return isClaimed;
  const { head } = workspace.status;
  const last = loop.pending.at(-1);
  const { subject, round } = last ? { subject: last.subject, round: last.id } : (loop.judgement ?? {});
  if (!subject || !round) return false;
  const repository = repositoryOf(workspace);
  const wasCommitted = subject.head !== null && subject.head !== subject.start;
  const holds =
    isClaimed ||
    hasAddedLines(workspace.checkout.root, shelfFolder(other, round)) ||
    (wasCommitted && head !== null && (await isAncestor(repository, subject.head ?? "", head)));
  if (!holds || !subject.start) return holds;

  // Work that has been merged is in every later branch, and belongs to none of them.
  const base = await nearestBase(workspace);
  return !base || base.ref === LOCAL + name || isAncestor(repository, base.fork, subject.start);
}

/** Whether the working files have at least half of the lines that the round's change added. */
function hasAddedLines(root: string, folder: string): boolean {
  let balance = 0;
  let found = 0;
  for (const { path, whole } of keptReading(folder)?.files ?? []) {
    const stats = lstatSync(pathIn(root, path), { throwIfNoEntry: false });
    const text = stats?.isFile() && stats.size <= MOST_BYTES ? readFileSync(pathIn(root, path), "utf8") : "";
    const lines = new Set(text.split("\n").map((line) => line.trim()));
    const added = whole.flatMap(({ body }) => body.split("\n")).filter((line) => /^\+.*\w/.test(line));
    const present = added.filter((line) => lines.has(line.slice(1).trim())).length;
    found += present;
    balance += 2 * present - added.length;
  }
  return found > 0 && balance >= 0;
}

/** The branch's accepted and abandoned findings come along, with the loops that they belong to. */
function copyLoops({ journal }: Workspace, other: Journal, wanted: Loop[], name: string | undefined): void {
  const unsettled = other.ledger.findings.filter(({ status }) => status === "accepted" || status === "abandoned");
  const comesAlong = (loop: Loop): boolean =>
    !isOpen(other.ledger, loop) && unsettled.some((entry) => entry.loop === loop.id);
  const former = name === undefined ? [] : [name];
  journal.append((ledger): Event[] => {
    const isMissing = ({ id }: Loop): boolean => !ledger.loops.some((loop) => loop.id === id && loop.ended !== "moved");
    const loops = other.ledger.loops
      .filter((loop) => (wanted.includes(loop) || comesAlong(loop)) && isMissing(loop))
      .map((loop) => ({ ...loop, formerBranches: [...loop.formerBranches, ...former] }));
    const findings = withFreeIds(
      loops.flatMap((loop) => findingsOf(other.ledger, loop)),
      ledger,
      other.ledger,
    );
    return loops.length > 0 ? [{ type: "taken-over", loops, findings }] : [];
  });
  for (const kept of neededBy(journal.ledger)) {
    if (existsSync(shelfFolder(other, kept)))
      cpSync(shelfFolder(other, kept), shelfFolder(journal, kept), { recursive: true });
  }
}

function withFreeIds(findings: Entry[], here: Ledger, there: Ledger): Entry[] {
  const taken = new Set(here.findings.map(({ id }) => id));
  let number = Math.max(here.nextNumber, there.nextNumber);
  return findings.map((entry) => (taken.has(entry.id) ? { ...entry, id: `F${number++}` } : entry));
}

/** Another branch's damaged journal is that branch's trouble. */
function readable(store: string, key: string): Journal | undefined {
  try {
    return new Journal(store, key);
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}
