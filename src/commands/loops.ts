import { Failure } from "../base/failure.ts";
import { log } from "../base/output.ts";
import { failureOf } from "../cli/wording/problems.ts";
import { describeAbandoned, describeLoop, type LoopExtras } from "../cli/wording/review.ts";
import { commandLine } from "../cli/wording/speech.ts";
import type { LaunchRequest } from "../pane/launch.ts";
import { blocks, type Findings, type Helpers, NO_LOOP, type Severity } from "../review/index.ts";
import { CodexReviewer } from "../reviewer/codex.ts";
import type { Result } from "./command.ts";

export function helpersFor(launch: LaunchRequest, seconds: number): Helpers {
  const codex = new CodexReviewer(launch, seconds);
  return { reviewer: () => codex, runConfined: async () => ({ output: "Proofs are not run yet." }) };
}

export function loopsResult(
  { loops, abandoned, problem }: Findings,
  more: object,
  extras: LoopExtras,
  failOn: Severity | undefined,
): Result {
  const flags = failOn ? [...extras.flags, "--fail-on", failOn] : extras.flags;
  const latest = loops.at(-1) ?? { ...NO_LOOP, summary: "No review has run on this branch." };
  const text = (loops.length > 0 ? loops : [latest])
    .map((loop) => describeLoop(loop, { ...extras, flags }, commandLine))
    .join("\n\n");
  const json = { ...latest, ...more, abandoned };
  if (abandoned.length > 0) log.warn(describeAbandoned(abandoned));
  if (problem) throw failureOf(problem).with(json, latest.round > 0 || latest.findings.length > 0 ? text : "");
  if (!failOn) return { text, json };
  const ids = loops
    .flatMap(({ findings }) => findings.filter((finding) => blocks(finding, failOn)))
    .map(({ id }) => id);
  if (ids.length > 0)
    throw new Failure("fail-on", `--fail-on ${failOn} tripped on ${ids.join(", ")}.`).with(json, text);
  if (loops.some(({ stale }) => stale))
    throw new Failure("fail-on", "--fail-on tripped: the files have changed since the verdict.").with(json, text);
  return { text, json };
}
