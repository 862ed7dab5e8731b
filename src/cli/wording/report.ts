// The branch's reviews as Markdown, for a pull request.
import { count, oneLine } from "../../base/text.ts";
import {
  type FindingView,
  type Gate,
  isClean,
  type LoopStory,
  locationOf,
  type Story,
  withReceipt,
} from "../../review/index.ts";

/** It parts a mark from what follows, so that a forge sees no mention, reference or address. */
const BREAK = "\u200b";

const NO_RECORD =
  "No review to tell of: this clone has no record of one for this work. If it was reviewed in another, check the receipt of that clone's report with `codex-pane gate --receipt FILE`.";

export function toMarkdown({ branch, loops, gate, receipt }: Story): string {
  const sections = [
    `## Review${branch ? ` of ${code(branch)}` : ""}`,
    ...(gate ? describeGate(gate) : []),
    ...(loops.length > 0 ? loops.flatMap(describeLoop) : [NO_RECORD]),
  ];
  return withReceipt(`${sections.join("\n\n")}\n`, receipt);
}

/** A model's or an author's words on one line, which no renderer takes for HTML, an image, a link or a mention. */
export function asText(text: string): string {
  return oneLine(text)
    .replace(/[\\`*_~|![\]$]/g, "\\$&")
    .replace(/@|#(?=\d)|:(?=\/\/)|www(?=\.)/gi, `$&${BREAK}`)
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");
}

function describeGate(gate: Gate): string[] {
  const { covered, noProofs, unreviewed, skipped, findings, obstacle } = gate;
  const verdict = gate.isPassed
    ? `**The gate passes:** ${count(covered.length, "file")} covered by a clean verdict.`
    : "**The gate is shut.**";
  const items = [
    obstacle && "The scope could not be worked out, so nothing counts as covered.",
    noProofs.length > 0 && `Approved with ${code("--no-proofs")}: ${noProofs.map(code).join(", ")}`,
    unreviewed.length > 0 && `Unreviewed: ${unreviewed.map(code).join(", ")}`,
    findings.length > 0 && `Blocking: ${findings.map(({ id }) => id).join(", ")}`,
    skipped.length > 0 && `Skipped: ${skipped.map(({ path, reason }) => `${code(path)} (${reason})`).join(", ")}`,
  ];
  return [verdict, ...bullets(items)];
}

function describeLoop(loop: LoopStory): string[] {
  const {
    scope,
    verdict,
    isOpen,
    round,
    turns,
    reviewers,
    tokens,
    intent,
    summary,
    findings,
    unchecked,
    unseen,
    files,
    lines,
  } = loop;
  const cost = tokens ? `, ${tokens.input} tokens in (${tokens.cached} cached) and ${tokens.output} out` : "";
  const facts = [
    intent && `Intent: ${asText(intent)}`,
    summary && `Summary: ${asText(summary)}`,
    `Size: ${count(files.length, "file")}, ${count(lines, "line")}`,
    `Cost: ${count(round, "round")}, ${count(turns, "model turn")}${cost}`,
    reviewers.length > 0 && `Reviewed by: ${asText(reviewers.join(", "))}`,
    loop.noProofs && `The verdict was given with ${code("--no-proofs")}, so no proof has checked it.`,
    unseen === null && "There was no way to tell what the reviewer saw.",
    ...unchecked.map((text) => `Unchecked: ${asText(text)}`),
  ];
  const state = isOpen ? "open" : isClean(verdict) ? "" : "ended";
  const heading = `### ${verdict ?? "no verdict"}${state && ` (${state})`}: ${asText(scope ?? "")}`;
  return [heading, ...bullets(facts), ...findings.flatMap(describeFinding)];
}

function describeFinding(finding: FindingView): string[] {
  const { id, severity, status, title, failure, fix, note, proof, foundBy, history } = finding;
  const [first] = history;
  const isClosed = status === "fixed" || status === "withdrawn";
  const closing = isClosed && history.findLast(({ event }) => event === status)?.note;
  const refusals = history.filter(({ event }) => event === "refuted").length;
  const isChanged = first && (first.title !== title || first.severity !== severity);
  const details = [
    `Found by ${asText(foundBy)} in round ${first?.round ?? 1}${finding.file ? `, at ${code(locationOf(finding))}` : ""}`,
    isChanged && `First as: ${first.severity} ${asText(first.title ?? "")}`,
    failure && `Fails: ${asText(failure)}`,
    fix && status !== "fixed" && `Suggested: ${asText(fix)}`,
    proof && `Proof (${proof.status}): ${code(proof.command)}`,
    proof?.reason && `Why ${proof.status}: ${asText(proof.reason)}`,
    refusals > 0 && `The proof refuted a claimed fix ${refusals === 1 ? "once" : `${refusals} times`}`,
    note && `Author: ${asText(note)}`,
    closing && closing !== note && `Reviewer: ${asText(closing)}`,
  ];
  return [`**${id} ${severity}, ${status}:** ${asText(title)}`, ...bullets(details)];
}

function bullets(items: unknown[]): string[] {
  const lines = items.filter((item) => typeof item === "string" && item !== "").map((item) => `- ${item}`);
  return lines.length > 0 ? [lines.join("\n")] : [];
}

/** Its fence is longer than any run of backticks inside. */
function code(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0);
  const [fence, pad] = ["`".repeat(longest + 1), longest > 0 ? " " : ""];
  return `${fence}${pad}${oneLine(text)}${pad}${fence}`;
}
