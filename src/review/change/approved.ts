// Works out which of a snapshot's changes are approved, either by one clean verdict or by a chain of several.
import { Failure } from "../../base/failure.ts";
import { collectingGarbage } from "../../base/memory.ts";
import { emptyFile, type Version } from "../../git/versions.ts";
import type { Change } from "../core/records.ts";
import type { ConcludeStep } from "../core/round.ts";
import { approves } from "../core/standing.ts";
import { changeOf, type FilePatch, patchesOfKept } from "../diff/hunks.ts";
import { type Snapshot, takeSnapshot } from "../diff/snapshot.ts";
import { defaultScope } from "../scope/scope.ts";
import type { Workspace } from "../scope/workspace.ts";
import { Approvals } from "../store/approvals.ts";

/** A file in one state. */
interface State {
  path: string;
  version: Version | null;
}

/** The number of earlier states of a file that are tried as the result of a rebased change. */
const MOST_LINKS_TRIED = 5;

/**
 * Finds the patches that clean verdicts cover. `noProofs` lists the covered patches that depend on a verdict given with
 * `--no-proofs`.
 */
export async function approvedChanges(
  snapshot: Snapshot,
  approvals: Approvals,
): Promise<Record<"covered" | "noProofs", FilePatch[]>> {
  const covered = await coveredBy(snapshot, approvals);
  const proved = approvals.hasMetNoProofs ? await coveredBy(snapshot, approvals.withProofs()) : covered;
  return {
    covered: [...covered],
    noProofs: [...covered.difference(proved)],
  };
}

async function coveredBy(snapshot: Snapshot, approvals: Approvals): Promise<Set<FilePatch>> {
  const { patches } = snapshot;
  const covered = new Set([
    ...byChain(patches, approvals),
    ...collectingGarbage(patches).filter((patch) => isRebased(patch, approvals)),
  ]);
  const rest = patches.filter((patch) => !covered.has(patch));
  const continued = await continuedAfterRebase(snapshot, rest, approvals);
  return new Set(patches.filter((patch) => covered.has(patch) || continued.has(patch.path)));
}

/**
 * Finds the patches that a chain of approved changes covers. Git may see a rename where the reviewer saw a deletion and
 * a new file, or the reverse, so the removal and the new content are traced separately.
 */
function byChain(patches: FilePatch[], approvals: Approvals): FilePatch[] {
  const removedPath = ({ path, renamedFrom, after }: Change): string | undefined =>
    renamedFrom ?? (after ? undefined : path);
  const removed = new Map(patches.flatMap((patch) => (removedPath(patch) ? [[removedPath(patch), patch.before]] : [])));
  const movedAway = new Set<string>();

  const isContentCovered = ({ path, renamedFrom, before, after }: Change): boolean => {
    const isNew = renamedFrom !== undefined || before === null;
    for (const origin of originsOf({ path, version: after }, approvals)) {
      if (isNew ? origin.version === null : origin.path === path && origin.version === before) return true;
      if (isNew && removed.get(origin.path) === origin.version && !movedAway.has(origin.path)) {
        movedAway.add(origin.path);
        return true;
      }
    }
    return false;
  };
  const isRemovalCovered = (path: string, before: Version | null): boolean =>
    movedAway.has(path) || isContentCovered({ path, before, after: null, patchId: "" });

  return collectingGarbage(patches)
    .filter((patch) => patch.after === null || isContentCovered(patch))
    .toArray()
    .filter((patch) => {
      const path = removedPath(patch);
      return path === undefined || isRemovalCovered(path, patch.before);
    });
}

/**
 * Checks whether this patch was approved on a different base. If the same patch on the same base gives a different
 * result, it was applied at another place in the file, so it does not count.
 */
function isRebased({ path, before, patchId }: Change, approvals: Approvals): boolean {
  const alike = approvals.withPatch(path, patchId);
  return alike.length > 0 && alike.every((approval) => approval.before !== before);
}

/**
 * Finds the paths whose change consists of a covered change that was rebased, followed by a chain of changes that were
 * covered afterwards.
 */
async function continuedAfterRebase(
  { scratch }: Snapshot,
  patches: FilePatch[],
  approvals: Approvals,
): Promise<Set<string>> {
  const pairs = patches
    .filter(({ before, renamedFrom }) => before !== null && renamedFrom === undefined)
    .flatMap(({ path, before, after }) =>
      originsOf({ path, version: after }, approvals)
        .filter((origin) => origin.path === path && origin.version !== null)
        .take(MOST_LINKS_TRIED)
        .map(({ version }) => ({ path, before, after: version }))
        .toArray(),
    );
  const links = await patchesOfKept(scratch, pairs);
  return new Set(links.filter((link) => isRebased(link, approvals)).map(({ path }) => path));
}

/** Yields every state from which a chain of covered changes leads to `end`, nearest first. */
function* originsOf(end: State, approvals: Approvals): Generator<State> {
  const states = new Map([[JSON.stringify(end), end]]);
  for (const { path, version } of states.values()) {
    for (const { renamedFrom, before } of approvals.endingIn(path, version)) {
      const origin = { path: renamedFrom ?? path, version: before };
      if (states.has(JSON.stringify(origin))) continue;
      states.set(JSON.stringify(origin), origin);
      yield origin;
    }
  }
}

/**
 * Records the approvals of a verdict. Returns the changes outside the verdict's scope that it approves again: the
 * branch's changes whose approvals were cancelled only by the findings listed in `knew`.
 */
export async function approveVerdict(workspace: Workspace, { loop, record, knew }: ConcludeStep): Promise<Change[]> {
  if (!approves(loop, record)) return [];
  const approvals = new Approvals(workspace.store, { overlooked: knew });
  // Empty files are approved too. The reviewer was told of each, and committing one adds nothing to review.
  const after = emptyFile(workspace.checkout.git?.hash ?? "sha1");
  const empty = record.subject.skipped
    .filter(({ reason }) => reason === "empty")
    .map(({ path }) => ({ path, before: null, after, patchId: "" }));
  approvals.add([...record.subject.changes, ...empty], { noProofs: record.noProofs === true });
  const { kind, paths, excludes } = loop.scope;
  if (kind === "branch" && paths.length + excludes.length === 0) return [];

  // A rebase breaks a chain of approved changes, so the chain is recorded as one change while it is still intact.
  try {
    const whole = await defaultScope(workspace, { paths: [], excludes: [] }, { ignoresNamedBase: true });
    if (!whole) return [];
    using snapshot = await takeSnapshot(workspace, whole);
    const { covered, noProofs } = await approvedChanges(snapshot, approvals);
    approvals.add(noProofs, { noProofs: true });
    approvals.add(
      covered.filter((patch) => !noProofs.includes(patch)),
      { noProofs: false },
    );
    return knew.length > 0 ? covered.map(changeOf) : [];
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return [];
  }
}
