import { Failure } from "../base/failure.ts";
import { log } from "../base/output.ts";
import { self } from "../base/shell.ts";
import { answerOf } from "../codex/log/turn.ts";
import { readStatus } from "../git/changes.ts";
import { findCheckout } from "../git/checkout.ts";
import { conversationOf } from "../pane/conversation.ts";
import { isOccupied } from "../pane/delivery.ts";
import { exited, interrupted } from "../pane/failures.ts";
import { failureOf } from "../pane/judge.ts";
import type { View } from "../pane/view.ts";
import { witnessFor } from "../pane/witness.ts";
import { checkCitations } from "./citations.ts";
import { isOpen, type Ledger, verdictOf } from "./ledger.ts";
import { type Loop, readLoop } from "./loop.ts";
import { describeReport, type Report } from "./report.ts";
import { describeScope, extentOf } from "./scope.ts";
import { noteTree } from "./tree.ts";

/** The ledger as it stands, with nothing sent. */
export async function findings(view: View): Promise<Report> {
  // A brief that was sent a moment ago is not in the log yet, and an older verdict must not pass for its own.
  if (view.sent && isOccupied(view) && witnessFor(view.sent)(view).turn?.messages.length !== 1)
    throw stillRunning(view);
  const loop = readLoop(conversationOf(view));
  if (!loop)
    return { verdict: null, round: 0, scope: null, summary: "No review has run in this conversation.", findings: [] };
  const { scope, tree: reviewed } = loop.ledger.record;
  const checkout = await findCheckout(view.repo);
  const status = checkout.gitDir ? await readStatus(view.repo) : undefined;
  // The ledger stays readable when its base is gone.
  const extent = await extentOf(view.repo, status, scope).catch(() => undefined);
  const report = await conclude(view, loop, extent?.from);
  const tree = noteTree(checkout, status, scope);
  if (tree.digest === reviewed) tree.markReviewed();
  else if (!isOpen(loop.ledger)) log.warn("The files or HEAD have changed since Codex gave this verdict.");
  return report;
}

/** The loop's report. If its latest round gave no verdict, throws why, with the ledger so far attached. */
export async function conclude(view: View, loop: Loop, from: string | undefined): Promise<Report> {
  const report = await reportOf(view.repo, loop.ledger, from);
  if (!loop.ledger.pending) return report;
  const partial = { ...report, verdict: null };
  throw whyPending(view, loop).with(
    { pane: view.pane.id, ...partial },
    report.round > 0 ? describeReport(partial, []) : "",
  );
}

export async function reportOf(root: string, ledger: Ledger, from: string | undefined): Promise<Report> {
  const { round, summary, record } = ledger;
  const checked = await checkCitations(root, ledger.findings, record.scope, from);
  return { verdict: verdictOf(ledger) ?? null, round, scope: describeScope(record.scope), summary, findings: checked };
}

function whyPending(view: View, { ledger: { pending }, turn, isLatest }: Loop): Failure {
  const again = self("review");
  if (pending?.kind === "unreadable") {
    const message = `Codex's answer gives no verdict: ${pending.reason}.`;
    return new Failure("unreadable-verdict", message, { quote: answerOf(turn), next: again });
  }
  if (pending?.kind === "not-reviewed") {
    return new Failure("not-reviewed", "Codex could not read the change.", {
      quote: pending.summary,
      next: self("doctor"),
    });
  }
  if (turn.state === "running") return isOccupied(view) ? stillRunning(view) : exited(view);
  return failureOf(view, turn, isLatest) ?? interrupted("Somebody else typed into the round.");
}

function stillRunning({ pane }: View): Failure {
  return new Failure("timeout", "The round is still going.", { next: collectCommand(pane.id) });
}

export function collectCommand(pane: string): string {
  return `${self("wait", pane)} && ${self("findings", pane)}`;
}
