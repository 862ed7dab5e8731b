// A delegation lives on disk, apart from its pane, so its work outlasts the tmux server:
//   <state>/codex-pane/delegations/<id>/{delegation.json, changes.patch, tree/<checkout's name>/}
import { existsSync, mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import * as v from "valibot";
import type { Context } from "../base/context.ts";
import { Failure } from "../base/failure.ts";
import { listFolder, readOwnJson, removeFolder, stateFolder, writeAtomically } from "../base/files.ts";
import { isAlive } from "../base/pacer.ts";
import { listSome } from "../base/text.ts";
import type { Checkout } from "../git/checkout.ts";
import {
  addWorktree,
  commitPresentFiles,
  filledSubmodules,
  ignoredFiles,
  removeWorktree,
  writePatch,
} from "../git/worktree.ts";

const RECORD = "delegation.json";
const RecordSchema = v.object({
  worktree: v.string(),
  /** The caller's checkout. */
  source: v.string(),
  /** The commit that holds the caller's files as they were. */
  base: v.string(),
  /** The process that is checking the worktree out, until it has. */
  maker: v.optional(v.number()),
  /** A digest of the task, until a caller has been told how it ended. */
  awaited: v.optional(v.string()),
});

export type Delegation = v.InferOutput<typeof RecordSchema>;

/** The delegation of this task that a call has left unfinished, else a new one. */
export async function delegationFor({ root, git }: Checkout, task: string): Promise<Delegation> {
  if (!git) throw new Failure({ cause: "delegation-outside-git", root });
  const store = join(stateFolder(), "delegations");
  if (store.startsWith(`${root}/`)) throw new Failure({ cause: "state-inside-checkout", folder: store });

  const earlier = listFolder(store)
    .flatMap((name) => readRecord(join(store, name)) ?? [])
    .filter(({ source }) => source === root);
  for (const { maker, worktree } of earlier) if (maker !== undefined && !isAlive(maker)) await discard(root, worktree);
  const unfinished = earlier.find(
    ({ awaited, maker, worktree }) => awaited === task && maker === undefined && existsSync(worktree),
  );
  if (unfinished) return unfinished;

  const base = await commitPresentFiles(root);
  mkdirSync(store, { recursive: true });
  const folder = realpathSync(mkdtempSync(join(store, `${new Date().toISOString().slice(0, 10)}-`)));
  const delegation = { worktree: join(folder, "tree", basename(root)), source: root, base, awaited: task };
  writeRecord({ ...delegation, maker: process.pid });
  try {
    await addWorktree(root, delegation.worktree, base);
  } catch (error) {
    await discard(root, delegation.worktree);
    throw error;
  }
  writeRecord(delegation);
  return delegation;
}

/** The delegation whose worktree this folder is, if any. */
export function delegationAt(worktree: string): Delegation | undefined {
  const record = readRecord(folderOf(worktree));
  return record?.worktree === worktree ? record : undefined;
}

/** From now on, the same task is a new delegation. */
export function noteEnd(delegation: Delegation): void {
  if (delegation.awaited) writeRecord({ ...delegation, awaited: undefined });
}

export function patchOf({ worktree }: Delegation): string {
  return join(folderOf(worktree), "changes.patch");
}

/** Writes the patch anew, and says what it cannot hold. */
export async function collectPatch(
  { report }: Context,
  delegation: Delegation,
): Promise<{ diffstat: string; isWhole: boolean }> {
  const { worktree, base } = delegation;
  const [diffstat, submodules, ignored] = await Promise.all([
    writePatch(worktree, base, patchOf(delegation)),
    filledSubmodules(worktree, base),
    ignoredFiles(worktree),
  ]);
  if (submodules.length > 0)
    report.warn(`The patch lacks what was written in these submodules: ${listSome(submodules)}`);
  if (ignored.length > 0) report.warn(`The patch lacks these files, which git ignores: ${listSome(ignored)}`);
  return { diffstat, isWhole: submodules.length + ignored.length === 0 };
}

async function discard(root: string, worktree: string): Promise<void> {
  await removeWorktree(root, worktree);
  removeFolder(folderOf(worktree));
}

function readRecord(folder: string): Delegation | undefined {
  const record = v.safeParse(RecordSchema, readOwnJson(join(folder, RECORD)));
  return record.success ? record.output : undefined;
}

function writeRecord(delegation: Delegation): void {
  writeAtomically(join(folderOf(delegation.worktree), RECORD), JSON.stringify({ v: 1, ...delegation }));
}

function folderOf(worktree: string): string {
  return join(worktree, "../..");
}
