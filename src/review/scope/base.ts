// Chooses the base branch that the work is measured against when no flag names one.
import { Failure } from "../../base/failure.ts";
import {
  type Branch,
  commitsMadeOn,
  formerTips,
  isUnused,
  LOCAL,
  madeFrom,
  REMOTE,
  shortName,
} from "../../git/branches.ts";
import { countCommits, forkPoint } from "../../git/history.ts";
import type { Workspace } from "./workspace.ts";

const USUAL_NAMES = ["main", "master", "develop", "trunk"];
/** `dev` names a topic branch as often as a base, so it counts only if no branch has one of the usual names. */
const LAST_RESORT = "dev";

export interface Base {
  ref: string;
  fork: string;
}

interface Measured extends Base {
  /** The number of commits that are in HEAD's history but not in the base's. */
  ahead: number;
  /** Whether a remote branch points to the same commit as the base. */
  isPushed: boolean;
}

export interface BaseOptions {
  onlyRemote?: boolean;
  /** Leaves out the base that `review --base` has named for this branch. */
  ignoresNamedBase?: boolean;
}

/** Finds the candidate base whose fork point is nearest to HEAD. */
export async function nearestBase(
  workspace: Workspace,
  { onlyRemote, ignoresNamedBase }: BaseOptions = {},
): Promise<Base | undefined> {
  const { checkout, status } = workspace;
  const { root } = checkout;
  const { head } = status;
  const named = ignoresNamedBase || onlyRemote ? undefined : namedBase(workspace);
  const found = [...(await candidateBases(workspace)), ...(named ? [named] : [])].filter(
    ({ ref }) => !onlyRemote || ref.startsWith(REMOTE),
  );
  const candidates = found.filter((each, index) => found.findIndex(({ commit }) => commit === each.commit) === index);
  if (!head || !candidates[0]) return undefined;

  const measured = await Promise.all(
    candidates.map(async ({ ref, commit }): Promise<Measured[]> => {
      const mustMeasure = candidates.length > 1 && commit !== head;
      const [fork, ahead] = await Promise.all([
        forkPoint(root, commit, head),
        mustMeasure ? countCommits(root, head, `^${commit}`) : 0,
      ]);
      const isPushed = found.some((each) => each.commit === commit && each.ref.startsWith(REMOTE));
      return fork ? [{ ref, fork, ahead, isPushed }] : [];
    }),
  );
  const nearest = await nearestOf(workspace, measured.flat());
  if (!nearest && checkout.git?.shallow) {
    throw new Failure({ cause: "no-shared-history", ref: shortName(candidates[0].ref), shallow: true });
  }
  return nearest;
}

/**
 * Picks the nearest of the measured bases. A pushed base that contains HEAD always wins. A base that contains HEAD only
 * locally may have had the work merged into it, so it loses to a base that does not contain HEAD. It still wins if it
 * has no remote copy and no commit has been made on the current branch yet.
 */
async function nearestOf({ checkout, branch }: Workspace, measured: Measured[]): Promise<Base | undefined> {
  const containingHead = measured.filter(({ ahead }) => ahead === 0);
  const [other] = measured.filter(({ ahead }) => ahead > 0).sort((a, b) => a.ahead - b.ahead);
  const mergedInto = containingHead.find(({ isPushed }) => isPushed) ?? containingHead[0];
  if (!mergedInto || !other || mergedInto.isPushed) return mergedInto ?? other;
  const hasCopy = measured.some(({ ref }) => ref.startsWith(REMOTE) && LOCAL + nameOnRemote(ref) === mergedInto.ref);
  return !hasCopy && branch && (await isUnused(checkout.root, branch)) ? mergedInto : other;
}

/** Returns the branch that `review --base` last named for this one, unless it is this branch's own remote copy. */
export function namedBase({ store, label, branch, branches }: Workspace): Branch | undefined {
  const named = branches.get(store.ledger.notes[label]?.base ?? "");
  return named && branch && !isCopyOf(branches, branch, named.ref) ? named : undefined;
}

/** Finds the pushed branch that is nearest to HEAD among `commits`, which are HEAD's ancestors, newest first. */
export function nearerPushedBranch({ branch, branches }: Workspace, commits: string[]): string | undefined {
  const remote = [...branches.values()].filter(
    ({ ref, target }) => ref.startsWith(REMOTE) && !target && !isCopyOf(branches, branch ?? "", ref),
  );
  const nearest = commits.flatMap((commit) => remote.filter((each) => each.commit === commit))[0];
  return nearest && shortName(nearest.ref);
}

/**
 * Checks whether `ref` is the remote copy of `branch`. Being the upstream is not enough, because a branch that was
 * created from a remote branch has that one as its upstream. The names must match too.
 */
function isCopyOf(branches: Map<string, Branch>, branch: string, ref: string): boolean {
  const isUpstream = branches.get(LOCAL + branch)?.upstream?.ref === ref;
  return ref.startsWith(REMOTE) && (nameOnRemote(ref) === branch || (isUpstream && ref.endsWith(`/${branch}`)));
}

/** Lists the usual bases in order of preference. */
async function candidateBases(workspace: Workspace): Promise<Branch[]> {
  const { branches, branch } = workspace;
  const originHead = branches.get(`${REMOTE}origin/HEAD`)?.target;
  const names = baseNames(branches);
  const upstream = branches.get(LOCAL + branch)?.upstream;
  const rank = names.indexOf(branch ?? "");
  const ownCopy = branches.get(upstream?.ref ?? "") ?? branches.get(`${REMOTE}origin/${branch}`);
  // In a forked repository, the fork's remote copy lags behind what has been pulled from the original project.
  const ofProject = branches.get(`${REMOTE}upstream/${branch}`);
  if (rank >= 0 && ownCopy) return ofProject ? [ownCopy, ofProject] : [ownCopy];

  // With no upstream, develop is measured against main, but main not against develop.
  const bases = rank >= 0 ? names.slice(0, rank) : names;
  const remote = [...branches.keys()].filter((ref) => ref.startsWith(REMOTE));
  const refs = [
    await trackedBase(workspace, names),
    rank === 0 ? undefined : originHead,
    ...bases.map((name) => LOCAL + name),
    ...bases.flatMap((name) => remote.filter((ref) => nameOnRemote(ref) === name)),
  ];
  return refs.flatMap((ref) => branches.get(ref ?? "") ?? []);
}

/**
 * Returns the branch's upstream as a base. If the upstream is where the branch itself is pushed, returns the remote
 * branch that it was created from instead.
 */
async function trackedBase({ checkout, branches, branch }: Workspace, names: string[]): Promise<string | undefined> {
  const upstream = branches.get(LOCAL + branch)?.upstream;
  if (!branch || !upstream) return undefined;
  const isBase = async (other: typeof upstream): Promise<boolean> =>
    other.name !== branch && (names.includes(other.name) || !(await isOwnCopy(checkout.root, branch, other)));
  if (await isBase(upstream)) return upstream.ref;
  const source = branches.get(REMOTE + shortName((await madeFrom(checkout.root, branch)) ?? ""));
  return source && !source.target && (await isBase({ ref: source.ref, name: nameOnRemote(source.ref) }))
    ? source.ref
    : undefined;
}

/** Lists the names of the branches that work is merged into, in order of preference. */
export function baseNames(branches: Map<string, Branch>): string[] {
  const originHead = branches.get(`${REMOTE}origin/HEAD`)?.target;
  if (originHead) return [...new Set([nameOnRemote(originHead), ...USUAL_NAMES])];
  const hasUsual = branches
    .keys()
    .some((ref) => isUsualBase(ref.startsWith(REMOTE) ? nameOnRemote(ref) : shortName(ref)));
  return hasUsual ? USUAL_NAMES : [LAST_RESORT];
}

/** Checks whether the branch is pushed to this upstream, as after `git push -u origin work:me/work`. */
async function isOwnCopy(
  root: string,
  branch: string,
  { ref, name }: NonNullable<Branch["upstream"]>,
): Promise<boolean> {
  if (!ref.startsWith(REMOTE)) return false;
  if (`/${name}`.endsWith(`/${branch}`)) return true;
  const [made, tips] = await Promise.all([commitsMadeOn(root, branch), formerTips(root, ref)]);
  return !new Set(made).isDisjointFrom(new Set(tips));
}

export function isUsualBase(branch: string | undefined): boolean {
  return USUAL_NAMES.includes(branch ?? "");
}

function nameOnRemote(ref: string): string {
  return shortName(ref).replace(/^[^/]+\//, "");
}
