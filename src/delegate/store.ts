// A delegation lives on disk, apart from its pane, so its work outlasts the tmux server:
//   <state>/codex-pane/delegations/<id>/{delegation.json, changes.patch, tree/<checkout's name>/}
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { Failure } from "../base/failure.ts";
import { readOwnJson, stateFolder, writeAtomically } from "../base/files.ts";
import { asObject, asString } from "../base/json.ts";
import { log } from "../base/output.ts";
import type { Checkout } from "../git/checkout.ts";
import { addWorktree, filledSubmodules, writePatch } from "../git/worktree.ts";

const RECORD = "delegation.json";

export interface Delegation {
  worktree: string;
  /** The caller's checkout. */
  source: string;
  /** The commit that holds the caller's files as they were. */
  base: string;
  patch: string;
}

export async function createDelegation({ root, git }: Checkout): Promise<Delegation> {
  if (!git) throw new Failure("usage", `${root} is not in a git repository, and delegate needs one for its worktree`);
  const store = join(stateFolder(), "delegations");
  if (store.startsWith(`${root}/`)) {
    throw new Failure("environment", `${store} is inside the checkout.`, {
      next: "set XDG_STATE_HOME to a folder outside it",
    });
  }
  mkdirSync(store, { recursive: true });
  const folder = realpathSync(mkdtempSync(join(store, `${new Date().toISOString().slice(0, 10)}-`)));
  const worktree = join(folder, "tree", basename(root));
  const base = await addWorktree(root, worktree).catch((error: unknown) => {
    rmSync(folder, { recursive: true, force: true });
    throw error;
  });
  writeAtomically(join(folder, RECORD), JSON.stringify({ v: 1, worktree, source: root, base }));
  return { worktree, source: root, base, patch: patchOf(worktree) };
}

/** The delegation whose worktree this folder is, if any. */
export function delegationAt(worktree: string): Delegation | undefined {
  const record = asObject(readOwnJson(join(worktree, "../..", RECORD)));
  const [source, base] = [asString(record.source), asString(record.base)];
  return record.worktree === worktree && source && base
    ? { worktree, source, base, patch: patchOf(worktree) }
    : undefined;
}

/** Writes the patch anew. It is whole unless something was written in a submodule's folder. */
export async function collectPatch({
  worktree,
  base,
  patch,
}: Delegation): Promise<{ diffstat: string; isWhole: boolean }> {
  const [diffstat, left] = await Promise.all([writePatch(worktree, base, patch), filledSubmodules(worktree, base)]);
  if (left.length > 0) log.warn(`The patch lacks what was written in these submodules: ${left.join(", ")}`);
  return { diffstat, isWhole: left.length === 0 };
}

function patchOf(worktree: string): string {
  return join(worktree, "../../changes.patch");
}
