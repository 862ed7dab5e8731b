// Works out why the gate is shut or a push was refused, and which commands will open the gate.
import { isWithin } from "../base/files.ts";
import type { Problem } from "../base/problems.ts";
import { LOCAL } from "../git/branches.ts";
import { listWorktrees } from "../git/checkout.ts";
import { readStatus } from "../git/status.ts";
import { type Gate, judgeGate, type Workspace, workspaceToJudge } from "../review/index.ts";
import { pathspecsFrom } from "./flags.ts";
import { repoFlag } from "./wording/voice.ts";

interface Judged {
  /** True if the gate judged a commit rather than the working files. */
  isCommit: boolean;
  /** The ref that a push would have changed. */
  ref?: string;
  /** The flags that the current call was given. */
  flags?: { base?: string; exclude: string[]; repo?: string };
}

/** A work tree, and the git commands that make its files match the ones that were judged. */
interface Place {
  root: string;
  first: string[][];
}

/** Unsets the variables that git passes to a hook, because they tie every git command to one work tree. */
const ANY_WORK_TREE = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_IMPLICIT_WORK_TREE: undefined };

export async function whyShut(workspace: Workspace, gate: Gate, { isCommit, ref, flags }: Judged): Promise<Problem> {
  const { checkout } = workspace;
  const ids = gate.findings.map(({ name }) => name);
  const { root, first } = isCommit ? await placeOfCommit(workspace, gate) : { root: checkout.root, first: [] };
  const wouldStash = root === checkout.root && first.length === 1 && first[0]?.includes("stash");
  const isElsewhere = flags?.repo !== undefined || root !== checkout.root || !isWithin(root, process.cwd());
  const repo = isElsewhere ? repoFlag(root) : [];

  // Do not add `--base` when there are findings to claim: a claim goes to its finding's loop, and a different base
  // would end that loop. Otherwise, a detached HEAD needs `--base`, because it has no upstream to take the base from.
  const { kind, name } = gate.scope ?? {};
  const needsBase = ids.length === 0 && (kind === "base" || first.some((args) => args.includes("--detach")));
  const base = flags?.base ?? (needsBase ? name : undefined);
  const isAtRoot = process.cwd() === root && !process.env.GIT_PREFIX;
  const part = ids.length > 0 ? [] : gate.part;
  return {
    cause: "gate-shut",
    ref,
    paths: gate.unreviewed,
    ids,
    undone: gate.undone,
    cancelled: gate.cancelled,
    first,
    toCommit: wouldStash ? await reviewedEdits(workspace, flags) : [],
    collect: gate.awaited === "uncollected" ? ["findings", ...repo] : undefined,
    isUnreadable: gate.awaited === "unreadable",
    review: [
      ...repo,
      ...(base ? ["--base", base] : []),
      ...part.flatMap((path) => ["--path", isAtRoot && /^\w[\w./-]*$/.test(path) ? path : `:(top,literal)${path}`]),
      ...(flags?.exclude ?? []).flatMap((path) => ["--exclude", path]),
    ],
    obstacle: gate.obstacle,
  };
}

/** Lists the uncommitted files if the gate passes with them. They belong in the commit, and must not be set aside. */
async function reviewedEdits({ context, checkout }: Workspace, flags: Judged["flags"]): Promise<string[]> {
  const present = await workspaceToJudge(context, checkout, undefined);
  const gate = await judgeGate(present, { base: flags?.base, excludes: pathspecsFrom(flags?.exclude ?? [], checkout) });
  return gate.isPassed ? gate.covered.filter((path) => present.status.dirty.has(path)) : [];
}

async function placeOfCommit({ checkout, status, branch, branches }: Workspace, gate: Gate): Promise<Place> {
  const head = status.head ?? "";
  const tipOf = branches.get(LOCAL + branch)?.commit === head ? branch : undefined;
  const target = tipOf ? [tipOf] : ["--detach", head.slice(0, 12)];
  const trees = await listWorktrees(checkout.root);
  const holder = trees.find(({ path, ref }) => tipOf && ref === LOCAL + tipOf && path !== checkout.git?.own);
  const root = holder?.path ?? (checkout.root === checkout.git?.own ? trees[0]?.path : checkout.root);
  if (!root) {
    const added = `${checkout.root}-${head.slice(0, 12)}`;
    return { root: added, first: [["-C", checkout.root, "worktree", "add", added, ...target]] };
  }

  const present = await readStatus(root === checkout.root ? root : { root, env: ANY_WORK_TREE });
  const mustSwitch = present.head !== head || (tipOf !== undefined && present.branch !== tipOf);
  // If there are findings, uncommitted edits to the judged files may be their fixes, so they are not in the way.
  const judged = new Set(gate.findings.length > 0 || gate.awaited ? [] : [...gate.unreviewed, ...gate.undone]);
  const inTheWay = [...present.dirty].filter(
    ([path, file]) => judged.has(path) || (present.head !== head && file.present.is !== "untracked"),
  );
  const untracked = inTheWay.some(([, file]) => file.present.is === "untracked") ? ["--include-untracked"] : [];
  const commands = [
    ...(inTheWay.length > 0 ? [["stash", ...untracked]] : []),
    ...(mustSwitch ? [["switch", ...target]] : []),
  ];
  const isHere = root === checkout.root && isWithin(root, process.cwd());
  return { root, first: commands.map((args) => (isHere ? args : ["-C", root, ...args])) };
}
