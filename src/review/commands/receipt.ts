// Creates receipts, and judges a change by a receipt. When judging by a receipt, this clone's own verdicts are ignored.
import { Failure } from "../../base/failure.ts";
import { readBlobs } from "../../git/objects.ts";
import type { ScratchRepository } from "../../git/scratch.ts";
import { blobOf } from "../../git/versions.ts";
import { type Judgement, lastReceiptIn, type Receipt } from "../core/receipt.ts";
import type { FilePatch } from "../diff/hunks.ts";
import { isProse } from "../diff/skip.ts";
import { takeSnapshot } from "../diff/snapshot.ts";
import type { Workspace } from "../scope/workspace.ts";
import { excludedFiles, type Gate, type GateRequest, type GateView, judgeGate, scopeToJudge } from "./gate.ts";

export interface Receipted {
  gate: Gate;
  receipt: Receipt;
  /** The files that the digest covers and that differ from HEAD. */
  uncommitted: string[];
}

/** Judges the present files, and also HEAD if they differ from it, since a fresh clone has only what is committed. */
export async function gateWithReceipt(workspace: Workspace, request: GateRequest): Promise<Receipted> {
  const { gate, judgement, paths } = await judgeWithDigest(workspace, request);
  const { status } = workspace;
  const committed = { ...workspace, status: { ...status, dirty: new Map() } };
  const ofHead = status.dirty.size > 0 && status.head ? await judgeWithDigest(committed, request) : undefined;
  const head = ofHead?.judgement.digest === judgement.digest ? undefined : ofHead?.judgement;
  const uncommitted = paths.filter((path) => status.dirty.has(path));
  return { gate, receipt: { ...judgement, uncommitted: uncommitted.length > 0, head }, uncommitted };
}

/**
 * Judges the gate and computes the change's digest from the same snapshot, so that no edit can happen between the two.
 */
async function judgeWithDigest(
  workspace: Workspace,
  request: GateRequest,
): Promise<{ gate: Gate; judgement: Judgement; paths: string[] }> {
  let digest: string | null = null;
  let paths: string[] = [];
  const judged = await judgeGate(workspace, request, async ({ scratch, patches }) => {
    const code = patches.filter((patch) => !isProse(patch));
    digest = await digestOf(scratch, code);
    paths = code.map(({ path }) => path);
  });
  const command = workspace.unfinished;
  const gate: Gate = command ? { ...judged, isPassed: false, obstacle: { cause: "git-unfinished", command } } : judged;
  const judgement: Judgement = {
    gate: gate.isPassed ? "passed" : "shut",
    digest,
    noProofs: gate.noProofs.length > 0,
    excluded: gate.skipped.some(({ reason }) => reason === "excluded"),
  };
  return { gate, judgement, paths };
}

/**
 * Throws unless the receipt in `text` passes this change. `file` is the file that contains the text. If that file is
 * untracked, it is not counted as part of the change.
 */
export async function passByReceipt(
  workspace: Workspace,
  request: GateRequest,
  { text, file }: { text: string; file: string },
): Promise<Pick<GateView, "covered" | "skipped"> & { receipt: Receipt }> {
  const receipt = lastReceiptIn(text);
  if (typeof receipt === "string") throw new Failure({ cause: "receipt-refused", why: receipt });
  const shut = new Failure({ cause: "receipt-refused", why: "shut" });
  if (receipt.gate !== "passed" && receipt.head?.gate !== "passed") throw shut;

  const scope = await scopeToJudge(workspace, request);
  if (!scope) throw new Failure({ cause: "no-base" });
  using snapshot = await takeSnapshot(workspace, scope, { unlimited: true });
  const isUntracked = workspace.status.dirty.get(file)?.present.is === "untracked";
  const patches = snapshot.patches.filter(({ path }) => !(isUntracked && path === file));
  const code = patches.filter((patch) => !isProse(patch));
  const digest = await digestOf(snapshot.scratch, code);
  const judgement = [receipt, receipt.head].find((each) => each?.digest === digest);
  if (judgement?.gate === "shut") throw shut;
  if (!judgement) {
    const { excluded, uncommitted } = receipt;
    throw new Failure({ cause: "receipt-refused", why: "other-change", excluded, uncommitted });
  }
  const prose = patches.filter(isProse).map(({ path }) => ({ path, reason: "prose" }));
  const skipped = [...snapshot.skipped, ...prose, ...(await excludedFiles(workspace, scope))];
  return { covered: code.map(({ path }) => path), skipped, receipt: { ...receipt, ...judgement } };
}

/**
 * Computes a digest of a whole change that stays the same after a commit, a squash or a rebase. Receipts store the
 * digest, so the way in which it is computed, including `patchId`, is part of their format.
 */
async function digestOf(scratch: ScratchRepository, patches: FilePatch[]): Promise<string> {
  const places = await placesOf(scratch, patches);
  const files = patches.map((patch) => JSON.stringify([patch.path, patch.patchId, places.get(patch) ?? []]));
  return Bun.CryptoHasher.hash("sha256", files.sort().join("\n"), "hex");
}

/**
 * Counts, for each hunk, how often its old lines and their context occur earlier in the file. The count distinguishes
 * two places that look alike, and unlike a line number it stays the same when the base gains other lines.
 */
async function placesOf(scratch: ScratchRepository, patches: FilePatch[]): Promise<Map<FilePatch, number[]>> {
  const edits = patches
    .map((patch) => ({ patch, before: blobOf(patch.before), after: blobOf(patch.after), places: [] as number[] }))
    .filter(({ before, after }) => before && after);
  const ids = edits.flatMap(({ before }) => before ?? []);
  const [blobs, diff] = await Promise.all([
    readBlobs(scratch.repository, ids, Number.MAX_SAFE_INTEGER),
    scratch.diff(edits, { findRenames: false }),
  ]);
  let edit: (typeof edits)[number] | undefined;
  let lines: string[] = [];
  for (const { bytes } of diff) {
    const [, index, start, length = 1] =
      /^(?:diff --git a\/(\d+)|@@ -(\d+)(?:,(\d+))?)/.exec(bytes.toString("latin1", 0, 80)) ?? [];
    if (index) {
      edit = edits[Number(index)];
      const old = blobs.get(edit?.before ?? "");
      lines = old?.start.toString("latin1").split("\n") ?? [];
    } else if (start) edit?.places.push(copiesBefore(lines, Number(start) - 1, Number(length)));
  }
  return new Map(edits.map(({ patch, places }) => [patch, places]));
}

function copiesBefore(lines: string[], start: number, length: number): number {
  const wanted = lines.slice(start, start + length);
  let copies = 0;
  for (let at = 0; at < start; at++) {
    if (lines[at] === wanted[0] && wanted.every((line, offset) => lines[at + offset] === line)) copies++;
  }
  return copies;
}
