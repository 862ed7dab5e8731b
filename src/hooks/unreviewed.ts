// How much is unreviewed. The gate says which files are; this says whether they are worth speaking of.
import type { Context } from "../base/context.ts";
import { checksum } from "../base/text.ts";
import { findCheckout } from "../git/checkout.ts";
import {
  changesSince,
  type Gate,
  type Hunk,
  judgeGate,
  noteFirstSight,
  type Workspace,
  workspaceToJudge,
} from "../review/index.ts";
import { isMinor, isSensitive } from "./paths.ts";

const MANY_LINES = 100;
const SEVERAL_FILES = 3;
/** Several files count only with this much in them, so that scratch files do not. */
const SOME_LINES = 20;

export interface Unreviewed {
  workspace: Workspace;
  gate: Gate;
  /** Each file's lines since a reviewer last had it, white space aside. */
  sizes: Map<string, number>;
  /** Changes when any unreviewed content does. */
  digest: string;
}

/** Why a change is substantial. */
export type Reason =
  { is: "sensitive"; path: string } | { is: "size"; files: number; lines: number } | { is: "too-large" };

/** Stands for all the files of a scope that is too large to measure. */
const TOO_LARGE = "";

/** Undefined outside git, and in mid-merge or the like, when the files are not yet the branch's. */
export async function measureUnreviewed(context: Context, folder: string): Promise<Unreviewed | undefined> {
  const checkout = await findCheckout(folder);
  if (!checkout.git) return undefined;
  const workspace = await workspaceToJudge(context, checkout, undefined);
  if (workspace.unfinished) return undefined;
  await noteFirstSight(workspace);

  const sizes = new Map<string, number>();
  let digest = "";
  const gate = await judgeGate(workspace, { excludes: [], likeReview: true }, async (snapshot, unreviewed, seen) => {
    const patches = unreviewed.filter(({ path }) => !isMinor(path));
    const since = await changesSince({ ...snapshot, patches }, seen);
    for (const { path, hunks } of patches) sizes.set(path, linesIn(since.get(path)?.hunks ?? hunks));
    digest = checksum(JSON.stringify(patches.map(({ path, patchId }) => [path, patchId])));
  });
  if (gate.obstacle?.cause === "too-large") sizes.set(TOO_LARGE, 1);
  return { workspace, gate, sizes, digest };
}

export function reasonToSpeak(sizes: Iterable<[path: string, lines: number]>): Reason | undefined {
  const changed = [...sizes].filter(([, lines]) => lines > 0);
  if (changed.some(([path]) => path === TOO_LARGE)) return { is: "too-large" };
  const [sensitive] = changed.find(([path]) => isSensitive(path)) ?? [];
  if (sensitive) return { is: "sensitive", path: sensitive };
  const files = changed.length;
  const lines = changed.reduce((total, [, count]) => total + count, 0);
  return lines >= MANY_LINES || (files >= SEVERAL_FILES && lines >= SOME_LINES)
    ? { is: "size", files, lines }
    : undefined;
}

/** Lines added and removed. Those that only moved, or changed in white space, offset each other. */
function linesIn(hunks: Hunk[]): number {
  const balance = new Map<string, number>();
  for (const line of hunks.flatMap(({ body }) => body.split("\n"))) {
    const text = line.slice(1).replace(/\s+/g, "");
    const step = { "+": 1, "-": -1 }[line.charAt(0)];
    if (step && text) balance.set(text, (balance.get(text) ?? 0) + step);
  }
  return balance.values().reduce((total, difference) => total + Math.abs(difference), 0);
}
