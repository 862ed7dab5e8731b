// The standing instructions of a review: its method, its limits and the format of its answer. Codex gets them once, in
// place of its own. Any other reviewer gets them in the brief.
import { fill } from "../../base/text.ts";
import { PROOF_MS } from "../../base/timings.ts";
import { wayIn } from "../../reviewer/index.ts";
import BLOCK from "../briefs/block.md" with { type: "text" };
import CHANGE from "../briefs/change.md" with { type: "text" };
import CONDUCT from "../briefs/conduct.md" with { type: "text" };
import INSTRUCTIONS from "../briefs/instructions.md" with { type: "text" };
import NO_SHELL from "../briefs/no-shell.md" with { type: "text" };
import PLAN from "../briefs/plan.md" with { type: "text" };
import SANDBOX from "../briefs/sandbox.md" with { type: "text" };

const SECONDS = String(PROOF_MS / 1000);
const TRY_FIRST =
  "That command is also how a `repro` is run, so try each one with it first, and give only the COMMAND.";

export function reviewerInstructions({ root, hasLoopback }: { root: string; hasLoopback: boolean }): string {
  return fill(INSTRUCTIONS, {
    root,
    network: describeNetwork(hasLoopback),
    wayIn: wayIn(),
    change: CHANGE.trim(),
    plan: PLAN.trim(),
    sandbox: fill(SANDBOX, { seconds: SECONDS, tryFirst: TRY_FIRST.replace("That command", "`in-copy`") }),
    conduct: CONDUCT.trim(),
    format: fill(BLOCK, { nextId: "F1", firstId: "the id that the brief gives" }),
  });
}

/** Returns the same instructions as the parts of a brief. A reviewer with no shell is told only how its proofs run. */
export function instructionsForBrief(isPlan: boolean, hasShell: boolean): Record<string, string> {
  const common = { seconds: SECONDS, network: describeNetwork(process.platform === "linux") };
  const running = hasShell ? { wayIn: wayIn(), tryFirst: TRY_FIRST } : { noShell: NO_SHELL.trim() };
  return {
    method: (isPlan ? PLAN : CHANGE).trim(),
    sandbox: fill(SANDBOX, { ...common, ...running }),
    conduct: CONDUCT.trim(),
  };
}

export function answerFormat(nextId: string): string {
  return fill(BLOCK, { nextId, firstId: nextId });
}

function describeNetwork(hasLoopback: boolean): string {
  return hasLoopback
    ? "There is no network, but each command has a loopback of its own, so a server and its client work within one command."
    : "There is no network, not even a loopback.";
}
