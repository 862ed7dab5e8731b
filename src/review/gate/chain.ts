// Which of a snapshot's changes a clean verdict has covered, alone or as a chain of several.
import type { Version } from "../../git/versions.ts";
import { type FilePatch, patchesOfKept } from "../change/hunks.ts";
import type { Snapshot } from "../change/snapshot.ts";
import type { Change } from "../core/records.ts";
import type { Covers } from "../store/approvals.ts";

/** A file in one state. */
interface State {
  path: string;
  version: Version | null;
}

/** How many earlier states of a file are tried as the end of a rebased change. */
const MOST_LINKS_TRIED = 5;

/** `noProofs` are those of the covered ones that rest on a verdict given with `--no-proofs`. */
export async function coverageOf(
  snapshot: Snapshot,
  covers: Covers,
): Promise<Record<"covered" | "uncovered" | "noProofs", FilePatch[]>> {
  const covered = await coveredBy(snapshot, covers);
  const proved = covers.hasMetNoProofs ? await coveredBy(snapshot, covers.withProofs()) : covered;
  return {
    covered: [...covered],
    uncovered: snapshot.patches.filter((patch) => !covered.has(patch)),
    noProofs: [...covered.difference(proved)],
  };
}

async function coveredBy(snapshot: Snapshot, covers: Covers): Promise<Set<FilePatch>> {
  const { patches } = snapshot;
  const covered = new Set([...byChain(patches, covers), ...patches.filter((patch) => isRebased(patch, covers))]);
  const rest = patches.filter((patch) => !covered.has(patch));
  const continued = await continuedAfterRebase(snapshot, rest, covers);
  return new Set(patches.filter((patch) => covered.has(patch) || continued.has(patch.path)));
}

/** Git may see a rename where the reviewer saw a deletion and a new file, or the reverse, so both halves are traced. */
function byChain(patches: FilePatch[], covers: Covers): FilePatch[] {
  const removedPath = ({ path, renamedFrom, after }: Change): string | undefined =>
    renamedFrom ?? (after ? undefined : path);
  const removed = new Map(patches.flatMap((patch) => (removedPath(patch) ? [[removedPath(patch), patch.before]] : [])));
  const movedAway = new Set<string>();

  const isContentCovered = ({ path, renamedFrom, before, after }: Change): boolean => {
    const isNew = renamedFrom !== undefined || before === null;
    for (const origin of originsOf({ path, version: after }, covers)) {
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

  return patches
    .filter((patch) => patch.after === null || isContentCovered(patch))
    .filter((patch) => {
      const path = removedPath(patch);
      return path === undefined || isRemovalCovered(path, patch.before);
    });
}

/** The same lines in the same context, on another version of the file. On the same version, they would be elsewhere. */
function isRebased({ path, before, patchId }: Change, covers: Covers): boolean {
  const alike = covers.withPatch(path, patchId);
  return alike.length > 0 && alike.every((cover) => cover.before !== before);
}

/** The paths whose change is a covered one that was rebased, followed by a chain that was covered since. */
async function continuedAfterRebase({ scratch }: Snapshot, patches: FilePatch[], covers: Covers): Promise<Set<string>> {
  const pairs = patches
    .filter(({ before, renamedFrom }) => before !== null && renamedFrom === undefined)
    .flatMap(({ path, before, after }) =>
      originsOf({ path, version: after }, covers)
        .filter((origin) => origin.path === path && origin.version !== null)
        .take(MOST_LINKS_TRIED)
        .map(({ version }) => ({ path, before, after: version }))
        .toArray(),
    );
  const links = await patchesOfKept(scratch, pairs, "after");
  return new Set(links.filter((link) => isRebased(link, covers)).map(({ path }) => path));
}

/** Every state from which covered changes lead to this one, nearest first. */
function* originsOf(end: State, covers: Covers): Generator<State> {
  const states = new Map([[JSON.stringify(end), end]]);
  for (const { path, version } of states.values()) {
    for (const { renamedFrom, before } of covers.endingIn(path, version)) {
      const origin = { path: renamedFrom ?? path, version: before };
      if (states.has(JSON.stringify(origin))) continue;
      states.set(JSON.stringify(origin), origin);
      yield origin;
    }
  }
}
