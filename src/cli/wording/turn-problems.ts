import type { PaneRef, TurnFailure, TurnProblem } from "../../base/problems.ts";
import { signInCommand } from "../../codex/sign-in.ts";
import { REVIEWERS, titleOf } from "../../reviewer/registry.ts";
import type { Wording, Wordings } from "./codes.ts";
import { repoFlag, type Voice, withComment } from "./voice.ts";

const DIALOG_MESSAGES = {
  start: "Codex is asking for a decision; no key was pressed.",
  relaunch: "Codex is asking for a decision, so it was not relaunched.",
  send: "Codex is asking for a decision, so nothing was sent.",
  delivery: "A dialog opened before the turn started; no further key was pressed.",
  turn: "Codex is asking for a decision.",
  answer: "Even Escape may accept this dialog, so no key was pressed.",
};

const EXIT_MESSAGES = {
  send: "Codex has exited, so nothing was sent.",
  delivery: "Codex exited as the message was sent.",
  answer: "Codex has exited, so there is nothing to answer.",
};

const UNDELIVERED_MESSAGES = {
  enter:
    "The message is still in the composer: Enter does not submit it. Under --sandbox config, check tui.keymap in Codex's config.",
  "no-turn": "Codex did not start a turn for the message.",
  typing: "The composer kept changing, so nothing was sent. Is somebody typing there?",
  stopped: "Codex is stopped, so it has not read our last message. That may yet run, once Codex is continued.",
};

const NO_LOG_CAUSES = {
  missing: "its session log cannot be found or read",
  script: "codex-pane.sh launched it",
  "newer-release": "a newer release of codex-pane launched it",
};

const INTERRUPTIONS: Record<NonNullable<TurnFailure["detail"]>, string> = {
  "typed-into": "Somebody else typed into our turn, so the answer may also respond to their input.",
  replaced: "Somebody else's message took the place of ours.",
  "not-on-screen": "Codex is idle, but the screen shows no answer to our message.",
};

export const TURN_WORDINGS: Wordings<TurnProblem> = {
  dialog({ pane, dialog, during, mayCancel, config, isSignIn, isInScriptPane }, { call, hasShell }) {
    if (isSignIn) {
      const next = `have the user run this in a terminal, and then repeat the call: ${signInCommand()}`;
      return { code: "needs-input", message: "Codex is not signed in; no key was pressed.", quote: dialog.text, next };
    }
    const message = config
      ? `Trusting this folder would run the commands configured in ${config}, so the user must decide.`
      : DIALOG_MESSAGES[during];
    const byUser = `have the user decide: ${pane.attach}`;
    const answer = (...words: string[]): string => call("answer", pane.id, ...words, "--repo", pane.repo);
    const picking = withComment(answer("--option", "N"), `or ${mayCancel ? "--cancel, or " : ""}${byUser}`);
    const closing = mayCancel ? withComment(answer("--cancel"), `or ${byUser}`) : byUser;
    const next = dialog.options.length > 0 ? picking : closing;
    return { code: "needs-input", message, quote: dialog.text, next: hasShell && !isInScriptPane ? next : byUser };
  },
  "no-dialog": ({ pane, option }) => ({
    code: "usage",
    message: `${option === undefined ? `no dialog is showing in ${pane.id}` : `the dialog shows no option ${option}`}, so no key was pressed`,
  }),
  "dialog-not-answered": ({ pane, why }, voice) => ({
    code: "not-delivered",
    message: why === "changed" ? "The dialog changed before it was answered." : "The dialog did not react to the key.",
    next: onPane(voice, "status", pane),
  }),
  busy: ({ reviewer, pane }, voice) => ({
    code: "busy",
    message: `${titleOf(reviewer)} is in the middle of a turn, so nothing was sent, relaunched or closed.`,
    next: pane && voice.hasShell ? onPane(voice, "wait", pane) : voice.again(),
  }),
  exited: ({ pane, during }, voice) => ({
    code: "exited",
    message: EXIT_MESSAGES[during],
    next: afterExit(pane, voice),
  }),
  "not-delivered"({ pane, why }, voice) {
    const isStopped = why === "stopped";
    const next = isStopped
      ? withComment(onPane(voice, "cleanup", pane), "to drop it; or continue Codex with kill -CONT, and wait")
      : withComment(onPane(voice, "status", pane), "if Codex is idle, repeat the call");
    return { code: "not-delivered", message: UNDELIVERED_MESSAGES[why], next, retryable: !isStopped };
  },
  "no-log"({ pane, why }, voice) {
    if (why === "unended" && pane) {
      const next = withComment(onPane(voice, "interrupt", pane), "to give the turn up; capture shows the screen");
      return { code: "no-log", message: "Codex is idle, but its log does not show that the turn ended.", next };
    }
    const cause = NO_LOG_CAUSES[why === "unended" ? "missing" : why];
    const next = withComment(
      voice.call("ensure", ...repoFlag(pane?.repo), "--fresh"),
      "or make do with send, wait and capture",
    );
    return {
      code: "no-log",
      message: `The exact text of ${pane ? `pane ${pane.id}` : "the conversation"} is not available: ${cause}.`,
      next,
    };
  },
  "nothing-sent": (_, { call }) => ({
    code: "no-answer",
    message: "Nothing has been sent in this conversation.",
    next: call("ask", "MESSAGE"),
    retryable: false,
  }),
  "turn-running": ({ pane, seconds }, voice) => ({
    code: "timeout",
    message: `The turn is still going${seconds > 0 ? ` after ${seconds} s` : ""}.`,
    next: pane && voice.hasShell ? onPane(voice, "wait", pane) : voice.again(),
  }),
  "turn-failed": ({ reviewer, pane, failure }, voice) => ({
    code: failure.code,
    quote: failure.quote,
    retryable: failure.retryable,
    ...wordFailure(reviewer, failure, pane, voice),
  }),
  "not-stopped": ({ pane }, voice) => ({
    code: "timeout",
    message: "Codex has not stopped the turn.",
    next: withComment(onPane(voice, "interrupt", pane), "or cleanup, to end Codex"),
  }),
};

/** Builds a command for a pane. The command also names the checkout, because tmux reuses pane ids after a restart. */
export function onPane({ call, hasShell }: Voice, command: string, { id, repo }: PaneRef): string {
  return call(command, ...(hasShell ? [id] : []), "--repo", repo);
}

export function describeTime(seconds: number): string {
  return `${new Date(seconds * 1000).toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

function wordFailure(
  reviewer: string,
  failure: TurnFailure,
  pane: PaneRef | undefined,
  voice: Voice,
): Pick<Wording, "message" | "next"> {
  const who = titleOf(reviewer);
  const detail = failure.detail && INTERRUPTIONS[failure.detail];
  switch (failure.code) {
    case "usage-limit": {
      const when = failure.resetsAt
        ? describeTime(failure.resetsAt)
        : /(?:try again (?:at|in)|resets) ([^.]+)/i.exec(failure.quote ?? "")?.[1];
      return {
        message: `${who} has reached its usage limit.`,
        next: `tell the user, and go on without a second review${when ? `; come back: ${when}` : ""}`,
      };
    }
    case "auth":
      return {
        message: `${who} is not signed in, or its key was refused.`,
        next: `have the user run: ${REVIEWERS.get(reviewer)?.signIn()}`,
      };
    case "context-full": {
      const fresh =
        pane && voice.hasShell ? voice.call("ensure", ...repoFlag(pane.repo), "--fresh") : voice.again("--fresh");
      return {
        message: "The conversation no longer fits the model.",
        next: withComment(fresh, `${who} then needs the whole brief`),
      };
    }
    case "interrupted":
      return {
        message: detail ?? "The turn was interrupted.",
        next: "repeat the call, unless a person meant to stop it",
      };
    case "exited":
      return { message: `${who} exited before it answered.`, next: afterExit(pane, voice) };
    case "no-answer":
      return {
        message: detail ?? "The turn ended without an answer.",
        next: detail && pane ? onPane(voice, "capture", pane) : "repeat the call",
      };
    case "model-error":
      return { message: "The model's request failed.", next: afterModelError(failure, voice) };
  }
}

function afterModelError({ quote = "", retryable }: TurnFailure, voice: Voice): string {
  if (/cyber|flagged|policy|safety/i.test(quote))
    return "repeat the call with other words: say that this is the author's own code, and ask for a review and not an attack";
  if (/\bmodel\b.*(not (found|supported|available|exist)|retired|deprecated|no longer)|model_not_found/is.test(quote))
    return "repeat the call with another --model, or have the user change the model in their config";
  return retryable ? "repeat the call, once or twice" : withComment(voice.call("doctor"), "it may show the cause");
}

function afterExit(pane: PaneRef | undefined, { call, hasShell }: Voice): string {
  return pane && hasShell
    ? withComment(call("ensure", ...repoFlag(pane.repo)), "then repeat the call")
    : "repeat the call";
}
