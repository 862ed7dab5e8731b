// Lists every reviewer. To add one, write a module that implements `ReviewerProgram`, and add an entry here.
import { Failure } from "../base/failure.ts";
import { signInCommand } from "../codex/sign-in.ts";
import type { ReviewerProgram } from "./program.ts";

/** Describes a reviewer to the front ends, so that they need not load its code. */
export interface ReviewerEntry {
  /** The reviewer's name as it is written in a sentence. */
  title: string;
  /** `install` tells a person how to install the reviewer, and `signIn` returns the command for signing in. */
  install: string;
  signIn(): string;
  /** The values of `--effort` that the reviewer accepts, if it does not accept all of them. */
  efforts?: string[];
  /** Whether the reviewer can only read files. It then takes no `--sandbox`, and is told that it cannot run commands. */
  onlyReads?: boolean;
  /**
   * Whether the reviewer, when it runs read-only, is started with the standing instructions of a review. A brief then
   * leaves those instructions out.
   */
  takesInstructions?: boolean;
  load(): Promise<ReviewerProgram>;
}

export const DEFAULT_REVIEWER = "codex";

export const REVIEWERS: ReadonlyMap<string, ReviewerEntry> = new Map<string, ReviewerEntry>([
  [
    "codex",
    {
      title: "Codex",
      install: "npm install -g @openai/codex",
      signIn: signInCommand,
      takesInstructions: true,
      load: async () => (await import("./codex-program.ts")).codex,
    },
  ],
  [
    "claude",
    {
      title: "Claude",
      install: "npm install -g @anthropic-ai/claude-code, and put it on PATH in the shell's rc file",
      signIn: () => "claude auth login",
      efforts: ["low", "medium", "high", "xhigh", "max"],
      onlyReads: true,
      load: async () => (await import("./claude-program.ts")).claude,
    },
  ],
]);

/** Looks up a reviewer, or throws a usage error. A stored loop may name a reviewer that only a newer release has. */
export function reviewerNamed(name = DEFAULT_REVIEWER): ReviewerEntry {
  const entry = REVIEWERS.get(name);
  if (!entry) throw new Failure({ cause: "usage", message: `this release has no reviewer "${name}"; pass --reviewer` });
  return entry;
}

/** Returns a reviewer's title for use in messages. Falls back on the name, because wording a message must not fail. */
export function titleOf(name = DEFAULT_REVIEWER): string {
  return REVIEWERS.get(name)?.title ?? name;
}
