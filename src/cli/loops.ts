// Holds the code that `review` and `findings` share: the services that run a round, and the printing of loops.
import type { Problem } from "../base/problems.ts";
import { runConfined } from "../codex/sandbox.ts";
import type { LaunchRequest } from "../pane/index.ts";
import {
  blocks,
  type Findings,
  isUnresolved,
  type LoopView,
  NO_LOOP,
  type ReviewServices,
  SEVERITIES,
  type Severity,
} from "../review/index.ts";
import type { Reviewer } from "../reviewer/index.ts";
import { DEFAULT_REVIEWER, REVIEWERS } from "../reviewer/registry.ts";
import type { Call, Result } from "./command.ts";
import { oneOf, reviewerFor } from "./flags.ts";
import { adviceOn } from "./wording/advice.ts";
import { describeLoop, type LoopExtras } from "./wording/loop.ts";
import { describeLeftOver } from "./wording/review.ts";
import { onPane } from "./wording/turn-problems.ts";
import type { Voice } from "./wording/voice.ts";

/** Reviews are stored only in the clone that ran them, so this message makes no claim about other clones. */
const NO_RECORD = "This clone has no record of a review of this work.";

export const FAIL_ON = {
  "fail-on": {
    type: "string",
    valueHint: "P1",
    description: "Exit 6 if a finding this severe blocks, ignoring --until, or the verdict is stale",
  },
} as const;

export function severityFrom(flag: string, value: string | undefined): Severity | undefined {
  return value ? oneOf(flag, value.toUpperCase(), SEVERITIES) : undefined;
}

/** Starts loading the named reviewer and returns a proxy for it, so its code loads only when a round needs it. */
function loadedReviewer({ context }: Call<unknown>, name: string, launch: LaunchRequest, timeoutMs: number): Reviewer {
  const loaded = reviewerFor(name, launch).then((program) => program.forRounds(context, launch, timeoutMs));
  return {
    name,
    prepare: async (prompt, conversation) => (await loaded).prepare(prompt, conversation),
    send: async (prompt, place) => (await loaded).send(prompt, place),
    collect: async (place, options) => (await loaded).collect(place, options),
    proofFiles: async (round, root, owned) => (await loaded).proofFiles(round, root, owned),
    history: async (options) => (await loaded).history(options),
  };
}

export function servicesFor(
  call: Call<unknown>,
  launch: LaunchRequest,
  timeoutMs: number,
  preferred = call.defaultReviewer,
): ReviewServices {
  const made = new Map<string, Reviewer>();
  const make = (name: string): Reviewer =>
    call.standIns?.reviewer(name, launch, timeoutMs) ?? loadedReviewer(call, name, launch, timeoutMs);
  return {
    reviewer: (name = preferred ?? DEFAULT_REVIEWER) => made.getOrInsertComputed(name, make),
    canRunCommands: (name) => !REVIEWERS.get(name)?.onlyReads,
    isInstructed: (name) => REVIEWERS.get(name)?.takesInstructions === true && launch.sandbox === "read-only",
    runConfined:
      call.standIns?.sandbox(launch.root) ?? ((command, options) => runConfined(launch.root, command, options)),
  };
}

interface ResultOptions extends LoopExtras {
  json: object;
  /** The arguments, other than `--repo` and `--fail-on`, that the next round must repeat. */
  flags?: string[];
  failOn: Severity | undefined;
  /** Lines that replace the usual advice at the end of the output. */
  advice?: string[];
}

export function loopsResult(
  { context, voice }: Call<unknown>,
  { loops, abandoned, objections, problem }: Findings,
  options: ResultOptions,
): Result {
  const { failOn } = options;
  const flags = [...options.repo, ...(options.flags ?? []), ...(failOn ? ["--fail-on", failOn] : [])];
  const latest = loops.at(-1) ?? { ...NO_LOOP, summary: NO_RECORD };
  const findings = loops.flatMap((loop) => loop.findings);
  const leftOver = objections.filter((each) => !findings.some((own) => own.name === each.name && isUnresolved(own)));
  if (leftOver.length > 0) context.report.warn(describeLeftOver(leftOver));
  const tripping = failOn ? findings.filter((finding) => blocks(finding, failOn)) : [];
  const describe = (loop: LoopView): string => {
    // A problem prints its own `Next:` line, so a loop with no verdict gets no advice here.
    const usual =
      problem && !loop.verdict
        ? []
        : adviceOn(loop, { flags, repo: options.repo, inTheWay: [...leftOver, ...tripping] }, voice);
    return describeLoop(loop, options, options.advice ?? usual, voice);
  };
  const text = (loops.length > 0 ? loops : [latest]).map(describe).join("\n\n");
  const json = { ...latest, ...options.json, abandoned };
  if (problem) return { text: findings.length > 0 || loops.some(({ round }) => round > 0) ? text : "", json, problem };

  const ids = tripping.map(({ name }) => name);
  const isTripped = failOn && (ids.length > 0 || loops.some(({ stale }) => stale));
  return { text, json, problem: isTripped ? { cause: "fail-on", severity: failOn, ids } : undefined };
}

/**
 * Advises `wait` and then `findings` for a round that outlasts its call, because `wait` alone does not collect the
 * round's answer.
 */
export function adviseCollecting(problem: Problem, voice: Voice): Partial<Result> | undefined {
  if (problem.cause !== "turn-running" || !problem.pane || !voice.hasShell) return undefined;
  const { pane } = problem;
  return { next: () => `${onPane(voice, "wait", pane)} && ${voice.call("findings", "--repo", pane.repo)}` };
}
