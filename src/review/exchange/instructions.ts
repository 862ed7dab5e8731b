// Builds the standing instructions of a review: its method, its limits and the format of its answer. Codex receives
// them once, in place of its own instructions. Any other reviewer receives them in the brief.
import { fill } from "../../base/text.ts";
import { PROOF_MS } from "../../base/timings.ts";
import { wayIn } from "../../reviewer/index.ts";
import BLOCK from "../briefs/block.md" with { type: "text" };
import CHANGE from "../briefs/change.md" with { type: "text" };
import CONDUCT from "../briefs/conduct.md" with { type: "text" };
import INSTRUCTIONS from "../briefs/instructions.md" with { type: "text" };
import NO_SHELL from "../briefs/no-shell.md" with { type: "text" };
import PLAN from "../briefs/plan.md" with { type: "text" };
import PROOF_FILES from "../briefs/proof-files.md" with { type: "text" };
import PROOFS from "../briefs/proofs.md" with { type: "text" };
import SANDBOX from "../briefs/sandbox.md" with { type: "text" };

const SECONDS = String(PROOF_MS / 1000);
const REPRO_EXAMPLE = ',"repro":{"command":"…","shows":"…"}';
/** Under `--sandbox config`, and in a brief that is pasted elsewhere, there is no proof folder. */
const WITHOUT_FOLDER = "If `$CODEX_PANE_PROOFS` is not set, a `repro` must make the files that it needs.";

export function reviewerInstructions({ root, hasLoopback }: { root: string; hasLoopback: boolean }): string {
  return fill(INSTRUCTIONS, {
    root,
    network: describeNetwork(hasLoopback),
    wayIn: wayIn(),
    change: CHANGE.trim(),
    proofs: fill(PROOFS, { how: PROOF_FILES.trim(), seconds: SECONDS }),
    plan: PLAN.trim(),
    conduct: CONDUCT.trim(),
    format: formatWith({ nextId: "F1", firstId: "the id that the brief gives" }, REPRO_EXAMPLE),
  });
}

/**
 * Returns the standing instructions as sections to include in a brief. For a plan, the section on proofs is left out.
 */
export function instructionsForBrief(isPlan: boolean, canRunCommands: boolean): Record<string, string> {
  const how = canRunCommands ? `${PROOF_FILES.trim()} ${WITHOUT_FOLDER}` : NO_SHELL.trim();
  const network = describeNetwork(process.platform === "linux");
  return {
    method: (isPlan ? PLAN : CHANGE).trim(),
    sandbox: fill(SANDBOX, {
      wayIn: canRunCommands ? wayIn() : undefined,
      proofs: isPlan ? undefined : fill(PROOFS, { how, seconds: SECONDS }),
      network,
    }),
    conduct: CONDUCT.trim(),
  };
}

export function answerFormat(nextId: string, isPlan: boolean): string {
  return formatWith({ nextId, firstId: nextId }, isPlan ? "" : REPRO_EXAMPLE);
}

function formatWith(ids: Record<"nextId" | "firstId", string>, repro: string): string {
  return fill(BLOCK, { ...ids, lastKeys: `"fix":"One short sentence."${repro}` });
}

function describeNetwork(hasLoopback: boolean): string {
  return hasLoopback
    ? "There is no network, but each command has its own loopback, so a server and its client work within one command."
    : "There is no network, not even a loopback.";
}
