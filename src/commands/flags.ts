// The flags that several commands share, and how their values are read.
import { relative, resolve } from "node:path";
import type { ParsedArgs } from "citty";
import { Failure } from "../base/failure.ts";
import { readText } from "../base/files.ts";
import { EFFORTS, SANDBOXES } from "../codex/launch.ts";
import { isThreadId } from "../codex/log/files.ts";
import type { Checkout } from "../git/checkout.ts";
import type { LaunchRequest } from "../pane/launch.ts";
import { SEVERITIES, type Severity } from "../review/finding.ts";

export const REPO = {
  repo: { type: "string", valueHint: "DIR", description: "The checkout (default: the current one)" },
} as const;

export const FILE = {
  file: { type: "string", valueHint: "PATH", description: "Read the text from a file, or from stdin with -" },
} as const;

export const MODEL = {
  model: { type: "string", valueHint: "M", description: "The model (default: CODEX_MODEL, else Codex's own)" },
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

export function secondsFrom({ timeout }: { timeout: string }): number {
  if (!/^\d+(\.\d+)?$/.test(timeout))
    throw new Failure("usage", `--timeout takes a number of seconds, not "${timeout}"`);
  return Number(timeout);
}

export function wholeNumber(flag: string, value: string): number {
  if (!/^\d+$/.test(value)) throw new Failure("usage", `--${flag} takes a whole number, not "${value}"`);
  return Number(value);
}

export function atMostOne(flags: Record<string, unknown>, ...names: string[]): void {
  const given = names.filter((name) => flags[name]).map((name) => `--${name}`);
  if (given.length > 1) throw new Failure("usage", `${given.join(" and ")} exclude each other`);
}

export function launchFrom(flags: Partial<ParsedArgs<typeof LAUNCH>>): Omit<LaunchRequest, "root"> {
  const { CODEX_MODEL, CODEX_EFFORT, CODEX_PANE_SANDBOX } = process.env;
  const { model, effort, resume, fresh = false } = flags;
  atMostOne(flags, "fresh", "resume");
  if (resume && !isThreadId(resume)) throw new Failure("usage", `--resume takes a whole thread id, not "${resume}"`);
  const sandbox = flags.sandbox
    ? oneOf("--sandbox", flags.sandbox, SANDBOXES)
    : oneOf("CODEX_PANE_SANDBOX", CODEX_PANE_SANDBOX || "read-only", SANDBOXES);
  const defaultEffort = effort
    ? oneOf("--effort", effort, EFFORTS)
    : oneOf("CODEX_EFFORT", CODEX_EFFORT || "high", EFFORTS);
  const defaults = { model: CODEX_MODEL || undefined, effort: defaultEffort };
  return { sandbox, chosen: { model, effort }, defaults, fresh, resume };
}

/** The words joined by spaces, or the content of `--file`. */
export async function textFrom(words: string[], file: string | undefined): Promise<string> {
  if (file && words.length > 0) throw new Failure("usage", "give the text as words or by --file, not both");
  const text = file ? await readText(file) : words.join(" ");
  if (!/[^\s\p{Cc}]/u.test(text))
    throw new Failure("usage", file ? `the message in ${file} is empty` : "the message is empty");
  return text;
}

/** For the commands whose JSON says how the wait ended. */
export function addOutcome(failure: Failure): void {
  if (failure.outcome) failure.with({ outcome: failure.outcome, source: null, dialog: null, ...failure.facts });
}

function oneOf<T extends string>(name: string, value: string, choices: readonly T[]): T {
  const choice = choices.find((each) => each === value);
  if (!choice) throw new Failure("usage", `${name} takes ${choices.join(", ")}, not "${value}"`);
  return choice;
}

export const FAIL_ON = {
  "fail-on": {
    type: "string",
    valueHint: "P1",
    description: "Exit 6 if a finding this bad or worse blocks a clean verdict",
  },
} as const;

export function failOnFrom({ "fail-on": value }: { "fail-on"?: string }): Severity | undefined {
  return severityFrom("--fail-on", value);
}

export function severityFrom(flag: string, value: string | undefined): Severity | undefined {
  return value ? oneOf(flag, value.toUpperCase(), SEVERITIES) : undefined;
}

/** As git reads them in the current folder, spelt from the checkout's root, since a loop may go on from elsewhere. */
export function pathspecsFrom(values: string[] = [], { root }: Checkout): string[] {
  const here = `${process.cwd()}/`.startsWith(`${root}/`) ? process.cwd() : root;
  return values.map((value) => {
    const [, magic = "", pattern = ""] = /^(:\([^)]*\)|:[/!^]*)?(.*)$/s.exec(value) ?? [];
    if (/top|\//.test(magic)) return value;
    const inside = relative(root, resolve(here, pattern));
    if (inside === ".." || inside.startsWith("../"))
      throw new Failure("usage", `${value} is outside the checkout ${root}`);
    return magic + (inside || ".");
  });
}
