// Implements `gate --receipt`, which judges a change by the receipt at the end of a report.

import { relative } from "node:path";
import { hasCause } from "../base/failure.ts";
import { readText } from "../base/files.ts";
import { count } from "../base/text.ts";
import { type GateRequest, passByReceipt, type Workspace } from "../review/index.ts";
import type { Result } from "./command.ts";
import { describeSkipped } from "./wording/skipped.ts";

const NO_FILES = { covered: [], noProofs: [], unreviewed: [], skipped: [], findings: [] };

export async function gateByReceipt(
  workspace: Workspace,
  request: GateRequest,
  source: string,
  stdin: string | undefined,
): Promise<Result> {
  try {
    const text = (source === "-" ? stdin : undefined) ?? (await readText(source));
    const file = source === "-" ? "" : relative(workspace.checkout.root, source);
    const { covered, skipped, receipt } = await passByReceipt(workspace, request, { text, file });
    const lines = [
      `passed (${count(covered.length, "file")} covered by the receipt)`,
      receipt.noProofs && "Approved with --no-proofs, in part or in whole",
      receipt.risks && `The report lists ${count(receipt.risks, "remaining risk")}.`,
      ...describeSkipped(skipped),
    ];
    // A receipt does not say which files were approved without proofs, so every covered file is listed.
    const noProofs = receipt.noProofs ? covered : [];
    return {
      text: lines.filter(Boolean).join("\n"),
      json: { ...NO_FILES, covered, noProofs, skipped, receipt: "passed", risks: receipt.risks ?? null },
    };
  } catch (error) {
    if (!hasCause(error, "receipt-refused", "unreadable-file", "no-base", "no-shared-history", "missing-history"))
      throw error;
    const cause = error.problem;
    const problem =
      cause.cause === "receipt-refused"
        ? cause
        : ({ cause: "receipt-refused", why: "unchecked", obstacle: cause } as const);
    return { text: "unreviewed (0 files covered)", json: { ...NO_FILES, receipt: problem.why }, problem };
  }
}
