// Defines the flags that several commands share, and the functions that read their values.
import { statSync } from "node:fs";
import { relative, resolve } from "node:path";
import { isWithin, readText } from "../base/files.ts";
import { EFFORTS, SANDBOXES } from "../codex/launch.ts";
import { isThreadId } from "../codex/log/files.ts";
import type { Checkout } from "../git/checkout.ts";
import type { LaunchRequest, Target } from "../pane/index.ts";
import type { ReviewerProgram } from "../reviewer/program.ts";
import { REVIEWERS, reviewerNamed } from "../reviewer/registry.ts";
import { usageError, type Values } from "./command.ts";

export const REPO = {
  repo: { type: "string", takes: "path", valueHint: "DIR", description: "The checkout (default: the current one)" },
} as const;

export const FILE = {
  file: {
    type: "string",
    takes: "path",
    valueHint: "PATH",
    description: "Read the text from a file, or from stdin with -",
  },
} as const;

export const OUT = {
  out: { type: "string", takes: "path", valueHint: "FILE", description: "Write the output to a file" },
} as const;

export const IMAGE = {
  image: { type: "string", takes: "list", valueHint: "FILE", description: "Attach a screenshot or a diagram" },
} as const;

export const EXCLUDE = {
  exclude: { type: "string", takes: "list", valueHint: "P", description: "Leave out this git pathspec" },
} as const;

export const REVIEWER = {
  reviewer: { type: "enum", valueHint: "NAME", options: [...REVIEWERS.keys()] as string[], description: "Who reviews" },
} as const;

export const MODEL = {
  model: { type: "string", valueHint: "M", description: "The model (default: CODEX_MODEL, else the reviewer's own)" },
  effort: { type: "string", valueHint: "E", description: "Reasoning effort (default: CODEX_EFFORT, else high)" },
} as const;

export const LAUNCH = {
  ...REPO,
  ...MODEL,
  sandbox: { type: "string", valueHint: "S", description: "read-only (default), workspace-write or config" },
  fresh: { type: "boolean", description: "Start a new conversation" },
  resume: { type: "string", valueHint: "THREAD", description: "Go back to an earlier conversation" },
} as const;

export const WAITING = {
  timeout: { type: "string", valueHint: "SECS", default: "600", description: "How long to wait" },
  progress: { type: "boolean", description: "Print a line on stderr for each step" },
} as const;

const IMAGE_FILE = /\.(png|jpe?g|gif|webp)$/i;
const LARGEST_IMAGE = 20_000_000;

export function timeoutMsFrom({ timeout }: { timeout: string }): number {
  if (!/^\d+(\.\d+)?$/.test(timeout)) throw usageError(`--timeout takes a number of seconds, not "${timeout}"`);
  return Number(timeout) * 1000;
}

export function wholeNumber(flag: string, value: string): number {
  if (!/^\d+$/.test(value)) throw usageError(`--${flag} takes a whole number, not "${value}"`);
  return Number(value);
}

export function atMostOne(flags: Record<string, unknown>, ...names: string[]): void {
  const given = names.filter((name) => flags[name]).map((name) => `--${name}`);
  if (given.length > 1) throw usageError(`${given.join(" and ")} exclude each other`);
}

export function oneOf<T extends string>(name: string, value: string, choices: readonly T[]): T {
  const choice = choices.find((each) => each === value);
  if (!choice) throw usageError(`${name} takes ${choices.join(", ")}, not "${value}"`);
  return choice;
}

export function targetFrom([pane]: string[], { repo }: { repo?: string }): Target {
  if (pane?.trim() === "") throw usageError("the pane is empty, which tmux would take for the current one");
  return { pane, repo };
}

export function launchFrom(flags: Partial<Values<typeof LAUNCH>>): Omit<LaunchRequest, "root"> {
  const { CODEX_MODEL, CODEX_EFFORT, CODEX_PANE_SANDBOX } = process.env;
  const { model, effort, resume, fresh = false } = flags;
  atMostOne(flags, "fresh", "resume");
  if (resume && !isThreadId(resume)) throw usageError(`--resume takes a whole thread id, not "${resume}"`);
  const sandbox = flags.sandbox
    ? oneOf("--sandbox", flags.sandbox, SANDBOXES)
    : oneOf("CODEX_PANE_SANDBOX", CODEX_PANE_SANDBOX || "read-only", SANDBOXES);
  const defaultEffort = effort
    ? oneOf("--effort", effort, EFFORTS)
    : oneOf("CODEX_EFFORT", CODEX_EFFORT || "high", EFFORTS);
  return {
    sandbox,
    chosen: { model, effort },
    defaults: { model: CODEX_MODEL || undefined, effort: defaultEffort },
    fresh,
    resume,
  };
}

/** Loads the named reviewer. Throws a usage error for flags that it does not support, before loading its code. */
export function reviewerFor(
  name: string | undefined,
  { sandbox, chosen }: Omit<LaunchRequest, "root">,
): Promise<ReviewerProgram> {
  const { title, efforts, onlyReads, load } = reviewerNamed(name);
  // The variable is a standing setting for Codex, so only a flag that differs from it is refused.
  if (onlyReads && sandbox !== "read-only" && sandbox !== process.env.CODEX_PANE_SANDBOX)
    throw usageError(`--sandbox is for Codex; ${title} only reads`);
  if (efforts && chosen.effort) oneOf(`--effort for ${title}`, chosen.effort, efforts);
  return load();
}

/** Returns the words joined by spaces, or the content of `--file`. */
export async function textFrom(words: string[], file: string | undefined): Promise<string> {
  if (file && words.length > 0) throw usageError("give the text as arguments or with --file, not both");
  const text = file ? await readText(file) : words.join(" ");
  if (!/[^\s\p{Cc}]/u.test(text)) throw usageError(file ? `the message in ${file} is empty` : "the message is empty");
  return text;
}

/**
 * Validates the `--image` files and returns their absolute paths. Each file is decoded here first, because Codex would
 * treat a file that it cannot decode as text.
 */
export async function imagesFrom({ image }: { image: string[] }): Promise<string[]> {
  for (const file of image) {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) throw usageError(`cannot read the image ${file}`);
    if (stats.size > LARGEST_IMAGE) throw usageError(`the image ${file} is over 20 MB`);
    const isImage = IMAGE_FILE.test(file) && (await new Bun.Image(file).metadata().then(Boolean, () => false));
    if (!isImage) throw usageError(`${file} is not a PNG, JPEG, GIF or WebP image`);
  }
  return image.map((file) => resolve(file));
}

/**
 * Resolves pathspecs against the current folder, as git does, and returns them relative to the checkout's root, because
 * a later round of the loop may be run from another folder.
 */
export function pathspecsFrom(values: string[], { root }: Checkout): string[] {
  const here = isWithin(root, process.cwd()) ? process.cwd() : root;
  return values.map((value) => {
    const [, magic = "", pattern = ""] = /^(:\([^)]*\)|:[/!^]*)?(.*)$/s.exec(value) ?? [];
    if (/top|\//.test(magic)) return value;
    const inside = relative(root, resolve(here, pattern));
    if (!isWithin(root, inside)) throw usageError(`${value} is outside the checkout ${root}`);
    return magic + (inside || ".");
  });
}
