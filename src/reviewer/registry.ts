// Every reviewer. A new one is a module that implements `ReviewerProgram`, and an entry here.
import { Failure } from "../base/failure.ts";
import { signInCommand } from "../codex/sign-in.ts";
import type { ReviewerProgram } from "./program.ts";

/** What the fronts know of a reviewer without loading its code. */
export interface ReviewerEntry {
  /** Its name in a sentence. */
  title: string;
  /** How a person installs it, and the command with which they sign in. */
  install: string;
  signIn(): string;
  /** The values of `--effort`, if it does not take them all. */
  efforts?: string[];
  /** It takes no `--sandbox`. */
  onlyReads?: boolean;
  /** When it only reads, it is started with the standing instructions of a review, which a brief then leaves out. */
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

/** A stored loop may name a reviewer that only a newer release has. */
export function reviewerNamed(name = DEFAULT_REVIEWER): ReviewerEntry {
  const entry = REVIEWERS.get(name);
  if (!entry) throw new Failure({ cause: "usage", message: `this release has no reviewer "${name}"; pass --reviewer` });
  return entry;
}

/** For wording, which must not fail. */
export function titleOf(name = DEFAULT_REVIEWER): string {
  return REVIEWERS.get(name)?.title ?? name;
}
