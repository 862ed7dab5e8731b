// Which branch the work is measured against, when no flag says.
import { Failure } from "../../base/failure.ts";
import { type Branch, LOCAL, REMOTE, shortName } from "../../git/branches.ts";
import { countCommits, forkPoint } from "../../git/history.ts";
import type { Workspace } from "./workspace.ts";

const USUAL_NAMES = ["main", "master", "develop", "trunk"];

export interface Base {
  ref: string;
  fork: string;
}

/** The candidate with the nearest fork point. One that already holds HEAD loses to one that does not. */
export async function nearestBase({ checkout, status, branches, branch }: Workspace): Promise<Base | undefined> {
  const { root } = checkout;
  const { head } = status;
  const candidates = candidateBases(branches, branch);
  if (!head || !candidates[0]) return undefined;

  const measured = await Promise.all(
    candidates.map(async ({ ref, commit }) => {
      const mustMeasure = candidates.length > 1 && commit !== head;
      const [fork, ahead] = await Promise.all([
        forkPoint(root, commit, head),
        mustMeasure ? countCommits(root, head, `^${commit}`) : 0,
      ]);
      return fork ? [{ ref, fork, distance: ahead || Number.MAX_SAFE_INTEGER }] : [];
    }),
  );
  const [nearest] = measured.flat().sort((a, b) => a.distance - b.distance);
  if (!nearest && checkout.git?.shallow) {
    throw new Failure({ cause: "no-shared-history", ref: shortName(candidates[0].ref), shallow: true });
  }
  return nearest;
}

/** In order of preference, and each commit once. */
function candidateBases(branches: Map<string, Branch>, branch: string | undefined): Branch[] {
  const originHead = branches.get(`${REMOTE}origin/HEAD`)?.target;
  const names = [...new Set([...(originHead ? [nameOnRemote(originHead)] : []), ...USUAL_NAMES])];
  const upstream = branches.get(LOCAL + branch)?.upstream;
  const rank = names.indexOf(branch ?? "");
  const ownCopy = branches.get(upstream?.ref ?? "") ?? branches.get(`${REMOTE}origin/${branch}`);
  if (rank >= 0 && ownCopy) return [ownCopy];

  // With no upstream, develop is measured against main, but main not against develop.
  const bases = rank >= 0 ? names.slice(0, rank) : names;
  const remote = [...branches.keys()].filter((ref) => ref.startsWith(REMOTE));
  const refs = [
    upstream?.name === branch ? undefined : upstream?.ref,
    rank === 0 ? undefined : originHead,
    ...bases.map((name) => LOCAL + name),
    ...bases.flatMap((name) => remote.filter((ref) => nameOnRemote(ref) === name)),
  ];
  const found = refs.flatMap((ref) => branches.get(ref ?? "") ?? []);
  return found.filter((each, index) => found.findIndex(({ commit }) => commit === each.commit) === index);
}

export function isUsualBase(branch: string | undefined): boolean {
  return USUAL_NAMES.includes(branch ?? "");
}

function nameOnRemote(ref: string): string {
  return shortName(ref).replace(/^[^/]+\//, "");
}
