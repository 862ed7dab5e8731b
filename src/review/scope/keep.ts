// An amend can orphan the commit that a scope is pinned to, and `git gc` then deletes it. So the store keeps a copy.
import { looksSecret } from "../../base/secrets.ts";
import { LOCAL } from "../../git/branches.ts";
import { resolveCommit } from "../../git/history.ts";
import { packObjects } from "../../git/objects.ts";
import { gitLines } from "../../git/run.ts";
import type { Scope } from "../core/records.ts";
import { keepFolder } from "../store/snapshots.ts";
import { repositoryOf, type Workspace } from "./workspace.ts";

/** An amend or a squash rewrites recent commits, so this many commits of a start's history are kept. */
const KEPT_COMMITS = 10;
/** With more objects than this, only commits and trees are kept. The branch still has the blobs of unchanged files. */
const MOST_OBJECTS = 2000;
const MOST_BRANCHES = 200;

export async function keepStart(workspace: Workspace, { kind, name, start, commit }: Scope): Promise<void> {
  const isForkPoint = kind === "branch" && name !== "";
  for (const kept of new Set([isForkPoint ? null : start, commit?.id, commit?.since.head])) {
    if (!kept) continue;
    await keepFolder(workspace.store.snapshotFolder(kept), async (draft) => {
      await packObjects(repositoryOf(workspace), await objectsAtRisk(workspace, kept), draft);
    });
  }
}

/** Lists the objects of a commit that no other branch contains, leaving out the content of secret files. */
async function objectsAtRisk(workspace: Workspace, commit: string): Promise<string[]> {
  const repository = repositoryOf(workspace);
  const others = [...workspace.branches.values()].filter(({ ref }) => ref !== LOCAL + workspace.branch);
  const oldest = await resolveCommit(repository, `${commit}~${KEPT_COMMITS}`);
  const safe = [...(oldest ? [oldest] : []), ...new Set(others.map((branch) => branch.commit))].slice(0, MOST_BRANCHES);
  const list = (filter: string): Promise<string[]> =>
    gitLines(repository, [
      "rev-list",
      "--objects",
      "--missing=allow-any",
      `--filter=${filter}`,
      commit,
      "--not",
      ...safe,
    ]);
  const [structure, all] = await Promise.all([list("blob:none"), list("blob:limit=1m")]);
  const blobs = all.length > MOST_OBJECTS ? [] : all.filter((line) => !looksSecret(line.replace(/^\w+ /, "")));
  return [...structure, ...blobs].map((line) => line.replace(/ .*/, ""));
}
