// Makes a receipt, and judges a change by one. No verdict of this clone's counts for the latter.
import { Failure } from "../../base/failure.ts";
import { digestOf } from "../change/digest.ts";
import { isProse } from "../change/skip.ts";
import { takeSnapshot } from "../change/snapshot.ts";
import type { Workspace } from "../change/workspace.ts";
import { lastReceiptIn, type Receipt } from "../core/receipt.ts";
import { excludedFiles, type Gate, type GateRequest, type GateView, judgeGate, scopeToJudge } from "./gate.ts";

export interface Receipted {
  gate: Gate;
  receipt: Receipt;
  /** The files of the digest that differ from HEAD. */
  uncommitted: string[];
}

/** The result and the digest come from one snapshot, so no edit can fall between them. */
export async function gateWithReceipt(workspace: Workspace, request: GateRequest): Promise<Receipted> {
  let digest: string | null = null;
  let uncommitted: string[] = [];
  const gate = await judgeGate(workspace, request, async ({ scratch, patches }) => {
    const code = patches.filter((patch) => !isProse(patch));
    digest = await digestOf(scratch, code);
    uncommitted = code.map(({ path }) => path).filter((path) => workspace.status.dirty.has(path));
  });
  const receipt: Receipt = {
    gate: gate.isPassed ? "passed" : "shut",
    digest,
    noProofs: gate.noProofs.length > 0,
    excluded: gate.skipped.some(({ reason }) => reason === "excluded"),
    uncommitted: uncommitted.length > 0,
  };
  return { gate, receipt, uncommitted };
}

/** Throws unless the text's receipt passes this change. `file` holds the text: if untracked, it is no part of the change. */
export async function passByReceipt(
  workspace: Workspace,
  request: GateRequest,
  { text, file }: { text: string; file: string },
): Promise<Pick<GateView, "covered" | "skipped"> & { receipt: Receipt }> {
  const receipt = lastReceiptIn(text);
  if (typeof receipt === "string") throw new Failure({ cause: "receipt-refused", why: receipt });
  if (receipt.gate !== "passed") throw new Failure({ cause: "receipt-refused", why: "shut" });

  const scope = await scopeToJudge(workspace, request);
  if (!scope) throw new Failure({ cause: "no-base" });
  using snapshot = await takeSnapshot(workspace, scope, { unlimited: true });
  const isUntracked = workspace.status.dirty.get(file)?.present.is === "untracked";
  const patches = snapshot.patches.filter(({ path }) => !(isUntracked && path === file));
  const code = patches.filter((patch) => !isProse(patch));
  if (receipt.digest !== (await digestOf(snapshot.scratch, code))) {
    const { excluded, uncommitted } = receipt;
    throw new Failure({ cause: "receipt-refused", why: "other-change", excluded, uncommitted });
  }
  const prose = patches.filter(isProse).map(({ path }) => ({ path, reason: "prose" }));
  const skipped = [...snapshot.skipped, ...prose, ...(await excludedFiles(workspace, scope))];
  return { covered: code.map(({ path }) => path), skipped, receipt };
}
