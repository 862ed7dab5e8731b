// Gives each problem its error code, message and advice. Problems with turns, reviews and safety have their own files
// in this folder.
import type { GeneralProblem, LaunchProblem, Problem } from "../../base/problems.ts";
import { quote } from "../../base/shell.ts";
import { OLDEST_GIT } from "../../git/checkout.ts";
import { REVIEWERS } from "../../reviewer/registry.ts";
import { OLDEST_TMUX } from "../../tmux/run.ts";
import { RETRYABLE, type Wording, type Wordings } from "./codes.ts";
import { wordForeignHook } from "./foreign-hook.ts";
import { REVIEW_WORDINGS } from "./review-problems.ts";
import { SAFETY_WORDINGS } from "./safety-problems.ts";
import { TURN_WORDINGS } from "./turn-problems.ts";
import { repoFlag, type Voice, withComment } from "./voice.ts";

const INSTALL: Record<string, string> = {
  git: `install git ${OLDEST_GIT} or later`,
  tmux: `install tmux ${OLDEST_TMUX} or later (apt install tmux, or brew install tmux)`,
  ...Object.fromEntries([...REVIEWERS].map(([name, { install }]) => [name, install])),
};

/** Pairs patterns in the system's or git's error messages with the advice to give for them. */
const CURES: [RegExp, string][] = [
  [/ENOSPC|EDQUOT|No space left|quota exceeded/i, "free some space on that disk, then repeat the call"],
  [
    /EROFS|EACCES|EPERM|Read-only file system|Permission denied/i,
    "let this process write there (in Claude Code's sandbox, see sandbox.excludedCommands), then repeat the call",
  ],
  [/EMFILE|ENFILE|Too many open files/i, "raise the limit with ulimit -n, then repeat the call"],
  [/dubious ownership/, "run the git config command above, if the checkout is yours"],
  [/\.lock\b/, "wait for the other git process, or remove its lock file, then repeat the call"],
];

const GENERAL_WORDINGS: Wordings<GeneralProblem> = {
  usage: ({ message }) => usage(message),
  "unreadable-file"({ name, why }) {
    if (why === "too-large")
      return usage(
        `${name} is over 4 MB, and so over 1,000,000 characters; name a file for the reviewer to read instead`,
      );
    return usage(
      why === "not-utf-8" ? `${name} is not UTF-8 text; save it as UTF-8` : `cannot read ${name}: ${why.quote}`,
    );
  },
  "unusable-message": ({ why }) =>
    usage(
      why === "empty"
        ? "the message is empty"
        : "the message is over 1,000,000 characters; name a file for Codex to read instead",
    ),
  "no-such-folder": ({ folder }) => usage(`${folder} is not a folder; --repo takes a checkout that exists`),
  "inside-reviewer": () =>
    usage("this call comes from inside the reviewer's own pane, and a reviewer cannot start a review"),
  "missing-program": ({ program }) => ({
    code: REVIEWERS.has(program) ? "launch-failed" : "environment",
    message: `${program} is not on PATH.`,
    next: INSTALL[program],
  }),
  "old-program": ({ program, version, oldest }) => ({
    code: "environment",
    message:
      program === "tmux"
        ? `tmux ${version} is too old.`
        : `${program === "git" ? "git" : "Codex"} ${version} is too old: the oldest that works is ${oldest}.`,
    next: INSTALL[program],
  }),
  "git-failed": (problem) => ({
    code: "environment",
    message: `git ${problem.command} failed in ${problem.folder}.`,
    next:
      cureFor(problem.quote) ??
      withComment(`git -C ${quote(problem.folder)} status`, "fix what git reports, then repeat the call"),
  }),
  "no-copy": ({ scratch }) => ({
    code: "environment",
    message: `The checkout could not be copied into ${scratch}, so the command did not run.`,
    next: withComment(`df ${quote(scratch)}`, "that folder must be writable, and have room for the checkout"),
  }),
  "proof-files-refused": ({ reason }) => ({
    code: "usage",
    message: `The command did not run, because ${reason}.`,
    next: "correct the files in $CODEX_PANE_PROOFS, and run the command again",
  }),
  "tmux-failed": (problem, { call }) => ({
    code: "environment",
    message: "tmux refused a command.",
    next: /protocol version/.test(problem.quote)
      ? "restart the tmux server, which runs a different version"
      : (cureFor(problem.quote) ?? call("doctor")),
  }),
  "tmux-forbidden": () => ({
    code: "environment",
    message: "tmux's socket is forbidden to this process.",
    next: `in Claude Code's sandbox, add "${process.argv0} *" to sandbox.excludedCommands in its settings. If it is there, make the call by itself, since a pipe, a here-document or a chain puts it back into the sandbox; --file PATH takes a long text. Elsewhere, check who owns the socket's folder`,
  }),
  "unparsable-settings": ({ file }) => ({
    code: "environment",
    message: `Cannot parse ${file}, so nothing was changed.`,
    next: "fix the file, and run this again",
  }),
  "foreign-hook": wordForeignHook,
  "hooks-off": () => ({
    code: "environment",
    message: "core.hooksPath turns git's hooks off, so the pre-push hook was not written.",
    next: "unset core.hooksPath, and run this again",
  }),
  "checks-failed": ({ names }) => ({ code: "environment", message: `Failed: ${names.join(", ")}.` }),
  "not-delegation": ({ target }) => usage(`--continue takes a delegation, and ${target} is not one`),
  "delegation-outside-git": ({ root }) =>
    usage(`${root} is not in a git repository, and delegate needs one for its worktree`),
  "state-inside-checkout": ({ folder }) => ({
    code: "environment",
    message: `${folder} is inside the checkout.`,
    next: "set XDG_STATE_HOME to a folder outside it",
  }),
  system: (problem) => ({ code: "environment", message: problem.quote, quote: "", next: cureFor(problem.quote) }),
  bug: (problem) => ({
    code: "internal",
    message: `unexpected error: ${problem.quote}`,
    quote: "",
    next: "run it again with CODEX_PANE_DEBUG=1, and report what that prints",
  }),
};

const LAUNCH_WORDINGS: Wordings<LaunchProblem> = {
  "no-pane": ({ target, repo }, { call }) => ({
    code: "no-pane",
    message: target ? `There is no pane ${target}${repo ? ` for ${repo}` : ""}.` : "This checkout has no Codex pane.",
    next: call("ensure", ...repoFlag(repo)),
  }),
  "not-ours": ({ target }, { call }) => ({
    code: "not-ours",
    message: `Pane ${target} was not launched by codex-pane, so it was left alone.`,
    next: call("ensure"),
  }),
  "no-such-conversation": ({ thread, home }) =>
    usage(`there is no conversation ${thread} in ${home}, so the pane was left as it is`),
  "sandbox-needs-fresh": ({ repo }, { call }) => ({
    ...usage("--sandbox config takes effect only in a new conversation"),
    next: call("ensure", ...repoFlag(repo), "--sandbox", "config", "--fresh"),
  }),
  "pane-not-kept": (_, { call }) => ({
    code: "launch-failed",
    message: "tmux did not keep the new pane.",
    next: call("doctor"),
  }),
  "launch-failed"({ pane, why, config }, { call }) {
    const failed = (message: string, next: string): Wording => ({ code: "launch-failed", message, next });
    if (why === "closed")
      return failed("The pane was closed while Codex started.", call("ensure", ...repoFlag(pane.repo)));
    if (why === "guard")
      return failed(
        "tmux kept refusing to relaunch the pane.",
        withComment(call("cleanup", "--repo", pane.repo), "then repeat the call"),
      );
    if (why === "not-found")
      return failed(
        "The login shell does not find Codex.",
        `${INSTALL.codex}, and put it on PATH in the shell's rc file`,
      );
    return config
      ? failed("Codex rejects its config.", `mend ${config}`)
      : failed("Codex exited as it started.", call("doctor"));
  },
  "not-ready"({ pane, seconds, isShellPrompt }) {
    if (isShellPrompt) {
      const next = `have the user answer it (${pane.attach}), or keep the rc file from asking and repeat the call with --fresh`;
      return {
        code: "timeout",
        message: "The shell's start-up is waiting at a prompt, so Codex has not started.",
        next,
      };
    }
    return {
      code: "timeout",
      message: `Codex is not taking input ${seconds === undefined ? "yet" : `after ${seconds} s`}; nothing was sent.`,
      next: "repeat the call to go on waiting, or with --fresh once you have fixed what blocks the pane",
    };
  },
};

const WORDINGS: Wordings<Problem> = {
  ...GENERAL_WORDINGS,
  ...SAFETY_WORDINGS,
  ...LAUNCH_WORDINGS,
  ...TURN_WORDINGS,
  ...REVIEW_WORDINGS,
};

export function wordProblem(problem: Problem, voice: Voice): Wording & { retryable: boolean } {
  if ("obstacle" in problem && problem.obstacle) return { ...wordProblem(problem.obstacle, voice), code: "unreviewed" };
  const word = WORDINGS[problem.cause] as (problem: Problem, voice: Voice) => Wording;
  const wording = word(problem, voice);
  const theirWords = wording.quote ?? ("quote" in problem ? problem.quote : undefined);
  return {
    ...wording,
    quote: theirWords || undefined,
    retryable: wording.retryable ?? RETRYABLE.includes(wording.code),
  };
}

function usage(message: string): Wording {
  return { code: "usage", message };
}

function cureFor(words: string): string | undefined {
  return CURES.find(([pattern]) => pattern.test(words))?.[1];
}
