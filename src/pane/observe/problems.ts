// The problems that several of the pane's jobs share.
import { Failure } from "../../base/failure.ts";
import type { Dialog, Problem, Source } from "../../base/problems.ts";
import { lastLines } from "../../base/text.ts";
import { isSignInDialog, takesEscapeForYes } from "../../codex/dialog.ts";
import { isOurHome } from "../../codex/home.ts";
import { hasSignIn } from "../../codex/sign-in.ts";
import { type Observation, refOf } from "./observation.ts";

type During<Cause> = Extract<Problem, { cause: Cause; during: string }>["during"];

export function dialogFailure(
  observation: Observation,
  dialog: Dialog,
  during: During<"dialog">,
  more: { config?: string; source?: Source } = {},
): Failure {
  return new Failure({
    cause: "dialog",
    pane: refOf(observation),
    dialog,
    during,
    mayCancel: mayCancel(observation, dialog),
    isSignIn: asksForSignIn(observation, dialog),
    isInScriptPane: observation.origin.by === "script",
    ...more,
  });
}

/** The notice that a model is retired comes at start-up, has no rows, and takes any key for a yes. */
export function mayCancel({ origin, thread, stage }: Observation, dialog: Dialog): boolean {
  const isStartUpNotice = dialog.options.length === 0 && origin.by === "us" && !thread && stage !== "ready";
  return !isStartUpNotice && !takesEscapeForYes(dialog);
}

/** A shell waits behind the Codex of such a pane, and would run whatever Codex exited without reading. */
export function refuseScriptPane(observation: Observation): void {
  if (observation.origin.by === "script") throw new Failure({ cause: "script-pane", pane: refOf(observation) });
}

/** Starting a sign-in in a home of ours would revoke the user's own token, to which that home links. */
export function asksForSignIn({ home, thread }: Observation, dialog: Dialog): boolean {
  return !thread && home !== undefined && isOurHome(home) && isSignInDialog(dialog);
}

/** Codex treats a sign-in that has lapsed in either of two ways: it exits, or it asks for one as if there were none. */
export function hasRefusedSignIn(observation: Observation, dialog: Dialog): boolean {
  return asksForSignIn(observation, dialog) && observation.home !== undefined && hasSignIn(observation.home);
}

export function lapsedSignInFailure(observation: Observation, quote = "Codex asks for a new sign-in."): Failure {
  const failure = { code: "auth", quote } as const;
  return new Failure({ cause: "turn-failed", reviewer: "codex", pane: refOf(observation), failure });
}

export function busyFailure(observation: Observation): Failure {
  return new Failure({ cause: "busy", pane: refOf(observation) });
}

export function exitFailure(observation: Observation, during: During<"exited">): Failure {
  const quote = observation.activity.state === "exited" ? lastLines(observation.text) : undefined;
  return new Failure({ cause: "exited", pane: refOf(observation), during, quote });
}

export function noLogFailure(observation: Observation): Failure {
  const { by } = observation.origin;
  return new Failure({ cause: "no-log", pane: refOf(observation), why: by === "us" ? "missing" : by });
}
