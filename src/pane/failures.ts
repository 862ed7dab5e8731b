// The failures that several commands share, each with what to do next.
import { Failure, type FailureCode } from "../base/failure.ts";
import { advise, self } from "../base/shell.ts";
import { lastLines } from "../base/text.ts";
import type { Dialog } from "../codex/dialog.ts";
import { classifyError, type TurnError } from "../codex/errors.ts";
import { attachCommand } from "../tmux/panes.ts";
import type { View } from "./view.ts";

export function needsInput({ pane }: View, dialog: Dialog, message: string): Failure {
  const next =
    dialog.options.length > 0
      ? advise(self("answer", pane.id, "--option", "N"), `or --cancel, or have the user decide: ${attachCommand(pane)}`)
      : advise(self("answer", pane.id, "--cancel"), `or have the user look: ${attachCommand(pane)}`);
  return new Failure("needs-input", message, { quote: dialog.text, next }).with({ pane: pane.id, dialog });
}

export function busy({ pane }: View): Failure {
  const message = "Codex is in the middle of a turn, so nothing was sent or relaunched.";
  return new Failure("busy", message, { next: self("wait", pane.id) }).with({ pane: pane.id });
}

/** `view` is the latest look at the pane, which may have gone since. */
export function exited(view: View, message = "Codex exited before it answered."): Failure {
  const quote = view.activity.state === "exited" ? lastLines(view.text) : undefined;
  const next = advise(ensureCommand(view), "then repeat the call");
  return new Failure("exited", message, { quote, next }).with({ pane: view.pane.id });
}

export function noLog(view: View): Failure {
  const { id } = view.pane;
  const cause = view.launch ? "its session log cannot be found or read" : "codex-pane.sh launched it";
  return new Failure("no-log", `The exact text of pane ${id} is out of reach: ${cause}.`, {
    next: advise(ensureCommand(view, "--fresh"), "or make do with send, wait and capture"),
  }).with({ pane: id });
}

export function interrupted(message = "The turn was interrupted."): Failure {
  return new Failure("interrupted", message, { next: "repeat the call, unless a person meant to stop it" });
}

export function turnFailed(view: View, error: TurnError): Failure {
  const { code, retryable } = classifyError(error);
  if (code === "interrupted") return interrupted();
  const advice: Partial<Record<FailureCode, [string, string]>> = {
    "usage-limit": ["Codex has reached its usage limit.", "tell the user, and go on without a second review"],
    auth: ["Codex is not signed in, or its key was refused.", "have the user run: codex login"],
    "context-full": [
      "The conversation no longer fits the model.",
      advise(ensureCommand(view, "--fresh"), "then brief Codex again"),
    ],
  };
  const [message, next] = advice[code] ?? [
    "The model's request failed.",
    retryable ? "repeat the call, once or twice" : advise(self("doctor"), "it may show the cause"),
  ];
  return new Failure(code, message, { quote: error.message, next, retryable });
}

export function ensureCommand({ repo }: View, ...flags: string[]): string {
  return self("ensure", ...(repo && repo !== process.cwd() ? ["--repo", repo] : []), ...flags);
}
