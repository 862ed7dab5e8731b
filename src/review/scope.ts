import { realpathSync } from "node:fs";
import { Failure } from "../base/failure.ts";
import { readText } from "../base/files.ts";
import { pathsSince, type Status } from "../git/changes.ts";
import { defaultBase, emptyTree, forkPoint, pathsBetween, resolveCommit } from "../git/history.ts";
import type { Scope } from "./record.ts";

export interface ScopeFlags {
  uncommitted?: boolean;
  base?: string;
  commit?: string;
  plan?: string;
}

/** What a scope covers now. */
export interface Extent extends Partial<Pick<Status, "partlyStaged" | "submodules">> {
  /** Empty if there is nothing to review. */
  paths: string[];
  /** What the change is measured from; undefined for a plan, and before the first commit. */
  from?: string;
}

/** The scope that the flags name, if they name one. `status` is undefined outside git. */
export async function namedScope(
  root: string,
  status: Status | undefined,
  flags: ScopeFlags,
): Promise<Scope | undefined> {
  if (flags.plan === "-") throw new Failure("usage", "--plan takes a file that Codex can open, not stdin");
  if (flags.plan) return readText(flags.plan).then(() => ({ kind: "plan", file: realpathSync(flags.plan ?? "") }));
  if (flags.uncommitted) return { kind: "uncommitted" };
  if (flags.base) return { kind: "base", ref: flags.base };
  if (!flags.commit) return undefined;
  if (!status) throw outsideGit(root);
  return { kind: "commit", sha: await requireCommit(root, "--commit", flags.commit) };
}

/** The uncommitted changes if there are any, else the branch against its base. */
export async function defaultScope(root: string, status: Status | undefined): Promise<Scope> {
  if (!status) throw outsideGit(root);
  if (status.dirty.length > 0 || !status.head) return { kind: "uncommitted" };
  const ref = await defaultBase(root);
  if (ref) return { kind: "base", ref };
  throw new Failure("usage", "nothing is uncommitted and no base branch was found; give --base REF or --commit SHA");
}

export async function extentOf(root: string, status: Status | undefined, scope: Scope): Promise<Extent> {
  if (scope.kind === "plan") return { paths: (await readText(scope.file)).trim() === "" ? [] : [scope.file] };
  if (!status) throw outsideGit(root);
  if (scope.kind === "uncommitted") return { ...status, paths: status.dirty, from: status.head };
  if (scope.kind === "commit") {
    const from = (await resolveCommit(root, `${scope.sha}^`)) ?? (await emptyTree(root));
    return { paths: await pathsBetween(root, from, scope.sha), from };
  }
  const from = await forkPoint(root, await requireCommit(root, "--base", scope.ref));
  if (!from)
    throw new Failure(
      "usage",
      `HEAD shares no history with ${scope.ref}; give another --base, or deepen a shallow clone`,
    );
  return { ...status, paths: await pathsSince(root, from, status), from };
}

export function describeScope(scope: Scope): string {
  if (scope.kind === "base") return `the branch against ${scope.ref}`;
  if (scope.kind === "commit") return `commit ${scope.sha.slice(0, 12)}`;
  return scope.kind === "plan" ? `the plan ${scope.file}` : "the uncommitted changes";
}

async function requireCommit(root: string, flag: string, ref: string): Promise<string> {
  const sha = await resolveCommit(root, ref);
  if (!sha) throw new Failure("usage", `${flag} "${ref}" names no commit in this repository`);
  return sha;
}

function outsideGit(root: string): Failure {
  return new Failure("usage", `${root} is not in a git repository, so only --plan FILE can be reviewed there`);
}
