// Describes a loop within a size budget, because the caller is a model that pays for each byte in every later request.

import { count, listSome, oneLine, shorten } from "../../base/text.ts";
import { type FindingView, isClean, isUnresolved, type LoopView } from "../../review/index.ts";
import { describeFindings, needsWork } from "./review.ts";
import { describeSkipped } from "./skipped.ts";
import type { Voice } from "./voice.ts";

/** The most findings that the text lists. `findings --json` lists all of them. */
export const MOST_SHOWN = 100;
/** The size limit of a result. Only the findings' headings and our own lines can make a result exceed it. */
const BUDGET_BYTES = 11_900;
/** The bytes reserved for the JSON in which an MCP tool's result wraps the text. */
const WRAPPING_BYTES = 400;
const LONGEST_REMARK = 300;

export interface LoopExtras {
  treeChanged?: string[];
  /** The findings whose fix was claimed and refuted in this call. */
  refuted?: string[];
  /** The `--repo` flag for suggested commands, or an empty list if they do not need it. */
  repo: string[];
}

/** Describes a loop's verdict and findings. The text ends with the `advice` lines, which say what to do next. */
export function describeLoop(state: LoopView, extras: LoopExtras, advice: string[], voice: Voice): string {
  const { summary, findings } = state;
  const { refuted = [], repo } = extras;
  const urgency = (finding: FindingView): number =>
    Number(refuted.includes(finding.id)) + Number(needsWork(finding, state));
  const standing = findings
    .filter((finding) => isUnresolved(finding) || finding.status === "accepted")
    .sort((a, b) => urgency(b) - urgency(a));
  const before = [
    headline(state),
    ...(summary ? [`  ${shorten(oneLine(summary), LONGEST_REMARK)}`] : []),
    ...(refuted.length > 0 ? [`  The proof of ${listSome(refuted)} still fails, so the reviewer was not asked.`] : []),
  ];
  const after = [
    ...(standing.length > MOST_SHOWN ? [`And ${standing.length - MOST_SHOWN} more, which --json lists.`] : []),
    ...remarksOn(state, extras),
    ...advice,
  ];
  const pointer = `To read one or more findings in full: ${voice.call("findings", "ID,ID", ...repo)}`;
  const taken = Buffer.byteLength([...before, pointer, ...after].join("\n")) + (voice.hasShell ? 0 : WRAPPING_BYTES);
  const { lines, isShortened } = describeFindings(standing.slice(0, MOST_SHOWN), state, BUDGET_BYTES - taken);
  return [...before, ...lines, ...(isShortened ? [pointer] : []), ...after].join("\n");
}

function headline({ verdict, round, scope, files, lines }: LoopView): string {
  const size = files.length > 0 ? [count(files.length, "file"), count(lines, "line")] : [];
  const about = [...(round > 0 ? [`round ${round}`] : []), ...(scope ? [oneLine(scope)] : []), ...size].join(", ");
  return `${verdict ?? "no verdict"}${about && ` (${about})`}`;
}

function remarksOn(state: LoopView, { treeChanged = [] }: LoopExtras): string[] {
  const { verdict, findings, overruled, closed, skipped, unchecked, unseen, stale, noProofs } = state;
  const labelled = (label: string, items: string[]): string[] =>
    items.length > 0 ? [oneLine(`${label}: ${listSome(items)}`)] : [];
  const accepted = overruled.filter(({ status }) => status === "accepted");
  const retired = findings.filter(
    ({ name, proof }) => proof?.status === "retired" && closed.some((each) => each.name === name),
  );
  return [
    ...labelled(
      "Accepted earlier",
      accepted.map(({ name, title }) => `${name} ${shorten(title, 60)}`),
    ),
    ...labelled("Closed", verdict === null ? [] : closed.map(({ name, status }) => `${name} ${status}`)),
    ...retired.map(({ id, proof }) => `Proof of ${id} (retired): ${proof?.reason}`),
    ...describeSkipped(skipped),
    ...unchecked.slice(0, MOST_SHOWN).map((text) => `Unchecked: ${shorten(oneLine(text), LONGEST_REMARK)}`),
    ...(unseen === null && isClean(verdict)
      ? ["There was no way to tell what the reviewer saw, so the gate does not count this."]
      : []),
    ...(noProofs && verdict !== null ? ["This verdict was given with --no-proofs, so no proof has checked it."] : []),
    ...labelled("Changed during the review", treeChanged),
    ...(stale && isClean(verdict) ? ["Stale: the files have changed since this verdict."] : []),
    ...describeTrend(state),
  ];
}

function describeTrend({ verdict, trend, lines }: LoopView): string[] {
  if (!trend || verdict === null) return [];
  const { madeByFixes, closed, grownBy } = trend;
  const size =
    grownBy === 0 ? "is the same size as in round 1" : `went from ${lines - grownBy} to ${count(lines, "line")}`;
  return [`Trend: ${trend.new} new (${madeByFixes} made by fixes), ${closed} closed; the change ${size}.`];
}
