import { fill } from "../../base/text.ts";
import { PROOF_MS } from "../../base/timings.ts";
import { wayIn } from "../../reviewer/index.ts";
import NO_SHELL from "./no-shell.md" with { type: "text" };
import SANDBOX from "./sandbox.md" with { type: "text" };

/** What a brief says of running code. A reviewer with no shell is told only how its proofs will be run. */
export function describeSandbox({ hasShell }: { hasShell: boolean }): string {
  const seconds = String(PROOF_MS / 1000);
  return fill(SANDBOX, hasShell ? { seconds, wayIn: wayIn() } : { seconds, noShell: NO_SHELL.trim() });
}
