// Writes the collapsed part of a report, which describes each loop and each finding in full.
import { count } from "../../base/text.ts";
import { type FindingView, isClean, isUnresolved, type LoopStory, locationOf } from "../../review/index.ts";
import { asText, bullets, code, paragraphs } from "./markdown.ts";

export function describeLoop(loop: LoopStory): string[] {
  const { verdict, intent, summary, reviewers, tokens } = loop;
  const cost = tokens ? `, ${tokens.input} tokens in (${tokens.cached} cached) and ${tokens.output} out` : "";
  const facts = [
    intent && `Intent: ${asText(intent)}`,
    summary && `Summary: ${asText(summary)}`,
    `Size: ${count(loop.files.length, "file")}, ${count(loop.lines, "line")}`,
    `Cost: ${count(loop.round, "round")}, ${count(loop.turns, "model turn")}${cost}`,
    loop.hasHadSecondLook && "A new conversation took a second look at the whole change.",
    reviewers.length > 0 && `Reviewed by: ${asText(reviewers.join(", "))}`,
    loop.noProofs && `The verdict was given with ${code("--no-proofs")}, so no proof has checked it.`,
  ];
  const heading = `### ${verdict ?? "no verdict"}${caveatOn(loop)}: ${asText(loop.scope ?? "")}`;
  return [paragraphs(heading, bullets(facts).join("\n")), ...loop.findings.map(describeFinding)];
}

/**
 * Returns the note that follows a loop's verdict. A clean verdict ends its loop, so a loop that is still open is stale.
 * Any other verdict leaves the loop open, so a loop that has ended was abandoned.
 */
function caveatOn({ verdict, isOpen }: LoopStory): string {
  if (isClean(verdict)) return isOpen ? " (stale)" : "";
  return isOpen ? "" : " (abandoned)";
}

function describeFinding(finding: FindingView): string {
  const { name, severity, status, title, failure, fix, note, reply, proof, foundBy, history } = finding;
  const [first] = history;
  const closing = closingNoteOf(finding);
  const refusals = history.filter(({ event }) => event === "refuted").length;
  const isChanged = first && (first.title !== title || first.severity !== severity);
  const details = [
    `Found by ${asText(foundBy)} in round ${first?.round ?? 1}${finding.file ? `, at ${code(locationOf(finding))}` : ""}`,
    isChanged && `First as: ${first.severity} ${asText(first.title ?? "")}`,
    failure && `Fails: ${asText(failure)}`,
    fix && status !== "fixed" && `Suggested: ${asText(fix)}`,
    proof && `Proof (${proof.status})${proof.command.includes("\n") ? "" : `: ${code(proof.command)}`}`,
    proof?.reason && `Why ${proof.status}: ${asText(proof.reason)}`,
    refusals > 0 && `The proof refuted a claimed fix ${refusals === 1 ? "once" : `${refusals} times`}`,
    reply && !isUnresolved(finding) && `Reviewer's earlier reply: ${asText(reply)}`,
    note && `Author: ${asText(note)}`,
    reply && isUnresolved(finding) && `Reviewer's reply: ${asText(reply)}`,
    closing && closing !== note && `Reviewer: ${asText(closing)}`,
  ];
  return paragraphs(`**${asText(name)} ${severity}, ${status}:** ${asText(title)}`, bullets(details).join("\n"));
}

/** Returns the reason that the reviewer gave for closing the finding, if it is closed. */
export function closingNoteOf(finding: FindingView): string | undefined {
  return isClosed(finding) ? finding.history.findLast(({ event }) => event === finding.status)?.note : undefined;
}

export function isClosed({ status }: FindingView): boolean {
  return status === "fixed" || status === "withdrawn";
}
