// Everything that can end a call, as data. `cli/wording/` gives each cause its code, its words and its cure.
// A `quote` is somebody else's words: Codex's, the shell's, git's.

/** Why a turn has no answer. The review store keeps these codes. */
export const TURN_FAILURES = [
  "usage-limit",
  "auth",
  "context-full",
  "interrupted",
  "exited",
  "no-answer",
  "model-error",
] as const;

export interface TurnFailure {
  code: (typeof TURN_FAILURES)[number];
  /** What happened, where the code alone does not say. */
  detail?: "typed-into" | "replaced" | "not-on-screen";
  quote?: string;
  retryable?: boolean;
  /** When a usage limit ends, in seconds since 1970. */
  resetsAt?: number;
}

export interface Dialog {
  /** All of it, options included. */
  text: string;
  options: { number: number; label: string; selected: boolean }[];
}

export interface PaneRef {
  id: string;
  repo: string;
  /** The tmux command by which a person gets to it. */
  attach: string;
}

/** What told how the turn stood. */
export type Source = "log" | "screen";

/** What keeps Codex's sandbox from starting on this machine. */
export type SandboxObstacle = "apparmor" | "container" | "wsl-1" | "no-user-namespaces" | "nested-on-mac" | "unknown";

/** Why a reviewer cannot be run safely. */
export type SafetyProblem =
  | { cause: "no-sandbox"; why: SandboxObstacle; quote: string }
  /** `folders` are those that hold the most. */
  | { cause: "too-many-secrets"; count: number; folders: string[] }
  | { cause: "folder-holds-home"; root: string }
  | { cause: "script-pane"; pane: PaneRef };

export type GeneralProblem =
  /** A mistake in the call, which the front has found itself. */
  | { cause: "usage"; message: string }
  | { cause: "unreadable-file"; name: string; why: "too-large" | "not-utf-8" | { quote: string } }
  | { cause: "unusable-message"; why: "empty" | "too-long" }
  | { cause: "no-such-folder"; folder: string }
  | { cause: "inside-reviewer" }
  /** `program` is git, tmux or a reviewer's name. */
  | { cause: "missing-program"; program: string; quote?: string }
  | { cause: "old-program"; program: "tmux" | "codex" | "git"; version: string; oldest: string }
  | { cause: "git-failed"; command: string; folder: string; quote: string }
  | { cause: "no-copy"; scratch: string; quote: string }
  | { cause: "proof-files-refused"; reason: string }
  | { cause: "tmux-failed"; quote: string }
  | { cause: "tmux-forbidden"; quote: string }
  | { cause: "unparsable-settings"; file: string; quote: string }
  /** `file` is where a call of `executable` belongs. */
  | { cause: "foreign-hook"; file: string; exists: boolean; manager?: "husky" | "lefthook"; executable: string }
  | { cause: "hooks-off" }
  | { cause: "checks-failed"; names: string[] }
  | { cause: "not-delegation"; target: string }
  | { cause: "delegation-outside-git"; root: string }
  | { cause: "state-inside-checkout"; folder: string }
  | { cause: "system"; quote: string }
  | { cause: "bug"; quote: string };

export type LaunchProblem =
  | { cause: "no-pane"; target?: string; repo?: string }
  | { cause: "not-ours"; target: string }
  | { cause: "no-such-conversation"; thread: string; home: string }
  | { cause: "sandbox-needs-fresh"; repo: string }
  | { cause: "pane-not-kept" }
  | { cause: "launch-failed"; pane: PaneRef; quote: string; why?: "closed" | "not-found" | "guard"; config?: string }
  | { cause: "not-ready"; pane: PaneRef; quote: string; seconds?: number; isShellPrompt?: boolean };

export type TurnProblem =
  | {
      cause: "dialog";
      pane: PaneRef;
      dialog: Dialog;
      /** What we were about to do. */
      during: "start" | "relaunch" | "send" | "delivery" | "turn" | "answer";
      mayCancel: boolean;
      /** The dialog asks for a sign-in, which must not be answered in the pane. */
      isSignIn?: boolean;
      /** We type nothing into this pane, so only a person can answer. */
      isInScriptPane?: boolean;
      /** The folder whose commands trust would run. */
      config?: string;
      source?: Source;
    }
  | { cause: "no-dialog"; pane: PaneRef; option?: number; quote?: string }
  | { cause: "dialog-not-answered"; pane: PaneRef; why: "changed" | "no-reaction" }
  | { cause: "busy"; reviewer?: string; pane?: PaneRef }
  | { cause: "exited"; pane: PaneRef; during: "send" | "delivery" | "answer"; quote?: string }
  | {
      cause: "not-delivered";
      pane: PaneRef;
      why: "enter" | "no-turn" | "typing" | "stopped";
      quote: string;
      source?: Source;
    }
  | { cause: "no-log"; pane?: PaneRef; why: "missing" | "script" | "newer-release" | "unended"; source?: Source }
  | { cause: "nothing-sent"; pane: PaneRef }
  | { cause: "turn-running"; pane?: PaneRef; seconds: number; quote?: string; source?: Source }
  | { cause: "turn-failed"; reviewer: string; pane?: PaneRef; failure: TurnFailure; source?: Source }
  | { cause: "not-stopped"; pane: PaneRef; quote: string };

export type ReviewProblem =
  | { cause: "outside-git"; root: string }
  | { cause: "jj-workspace"; folder: string; root: string }
  | { cause: "git-unfinished"; command: string; root?: string }
  | { cause: "unknown-commit"; flag: string; ref: string; shallow?: boolean }
  | { cause: "no-shared-history"; ref: string; shallow: boolean }
  | { cause: "missing-history"; commit: string; shallow: boolean }
  | { cause: "no-base" }
  | { cause: "too-large"; over: "files" | "bytes"; largest: { path: string; amount: number }[]; exclude: string[] }
  | { cause: "no-native-review"; of: string }
  | { cause: "unknown-finding"; flag?: string; id: string; known: string[] }
  | { cause: "ambiguous-finding"; id: string; names: string[] }
  | { cause: "claims-span-loops"; ids: string[] }
  | { cause: "damaged-store"; file: string; folder: string; isNewer: boolean }
  | { cause: "round-unfinished" }
  | { cause: "unreadable-verdict"; reason: string; quote: string; pane?: PaneRef }
  | { cause: "could-not-read"; quote: string; pane?: PaneRef }
  | { cause: "unseen"; paths: string[]; pane?: PaneRef }
  | { cause: "proof-not-run"; id: string; quote: string }
  /** The call's time ran out before the proof's own. */
  | { cause: "proof-unfinished"; id: string; hasProgressed?: boolean }
  | {
      cause: "receipt-refused";
      why: "missing" | "damaged" | "newer" | "shut" | "other-change" | "unchecked";
      /** How the receipt was made, which may be why it is for another change. */
      excluded?: boolean;
      uncommitted?: boolean;
      /** What kept it from being checked. */
      obstacle?: Problem;
    }
  | { cause: "fail-on"; severity: string; ids: string[] }
  | {
      cause: "gate-shut";
      paths: string[];
      ids: string[];
      review: string[];
      obstacle?: Problem;
      /** The files of fixes that are left out or put back. */
      undone: string[];
      /** The files whose approval was cancelled, each with the findings that did so. */
      cancelled: { path: string; by: string[] }[];
      /** The call that collects an answer that waits. */
      collect?: string[];
      /** An answer could not be read, and only a round can ask for it again. */
      isUnreadable?: boolean;
      /** The git commands that bring the judged commit into the working files, each as its arguments. */
      first?: string[][];
      /** The uncommitted files with which the gate would pass. */
      toCommit: string[];
      /** The ref that a push would have changed. */
      ref?: string;
    };

export type Problem = Readonly<GeneralProblem | SafetyProblem | LaunchProblem | TurnProblem | ReviewProblem>;
