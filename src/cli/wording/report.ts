// The work's reviews as Markdown, for a pull request: first what its reader must know, and the rest folded away.
import { count, listSome } from "../../base/text.ts";
import { type FindingView, isClean, type LoopStory, locationOf, type Story, withReceipt } from "../../review/index.ts";
import { asText, bullets, code, within } from "./markdown.ts";

/** In bytes. A body may have 65,536 characters, and the whole stays under 60,000 even after `withReceipt` has grown it. */
const ROOM = { whole: 50_000, gate: 6000, table: 8000, overruled: 20_000, unchecked: 10_000 };
const MOST_ROWS = 15;

const NO_RECORD =
  "No review to tell of: this clone has no record of one for this work. If it was reviewed in another, check the receipt of that clone's report with `codex-pane gate --receipt FILE`.";

export function toMarkdown(story: Story): string {
  const { branch, loops, current, gate, receipt } = story;
  const all = [...current.flatMap(({ findings }) => findings), ...(gate?.findings ?? [])];
  const findings = [...new Map(all.map((each) => [`${each.loop}/${each.id}`, each])).values()];
  const front = paragraphs(
    `## Review${branch ? ` of ${code(branch)}` : ""}`,
    ...describeGate(story),
    loops.length === 0 ? NO_RECORD : "",
    ...tableOf(findings),
    ...section("Accepted or held", within(ROOM.overruled, bullets(findings.map(describeOverruling)))),
    ...section("Left unchecked", within(ROOM.unchecked, bullets(leftUnchecked(story)))),
  );
  // The loops about code come first, so that it is a plan for which there is no room.
  const ordered = [...new Set([...current, ...loops])];
  const details = within(ROOM.whole - Buffer.byteLength(front), ordered.flatMap(describeLoop), "\n\n");
  const folded =
    details && paragraphs("<details>\n<summary>Each loop and finding in full</summary>", details, "</details>");
  return withReceipt(`${paragraphs(front, folded)}\n`, receipt);
}

function describeGate({ gate, commit, uncommitted = [] }: Story): string[] {
  if (!gate) return [];
  const { covered, unreviewed, findings, undone } = gate;
  const verdict = gate.isPassed
    ? `**The gate passes:** ${count(covered.length, "file")} covered by a clean verdict.`
    : "**The gate is shut.**";
  const items = [
    commit && `Commit: ${commit}`,
    uncommitted.length > 0 && `With uncommitted changes, which the receipt needs too: ${pathList(uncommitted)}`,
    gate.obstacle && "The change could not be judged as it is; `codex-pane gate` says why.",
    findings.length > 0 && `Blocking: ${asText(listSome(findings.map(({ name }) => name)))}`,
    gate.awaited !== undefined && "An answer waits to be collected.",
    unreviewed.length > 0 && `Unreviewed: ${pathList(unreviewed)}`,
    undone.length > 0 && `A fix is left out or put back: ${pathList(undone)}`,
  ];
  return [verdict, within(ROOM.gate, bullets(items))];
}

/** What is not closed comes first. */
function tableOf(findings: FindingView[]): string[] {
  if (findings.length === 0) return [];
  const rows = findings
    .toSorted((a, b) => Number(isClosed(a)) - Number(isClosed(b)) || a.severity.localeCompare(b.severity))
    .slice(0, MOST_ROWS)
    .map((each) => {
      const status = each.status + (each.proof ? ` (proof: ${each.proof.status})` : "");
      const cells = [asText(each.name), each.severity, status, asText(each.title, 120), asText(locationOf(each), 80)];
      return `| ${cells.join(" | ")} |`;
    });
  const head = "| Id | Severity | Status | Finding | Where |\n| --- | --- | --- | --- | --- |";
  const rest = findings.length - rows.length;
  return [within(ROOM.table, [head, ...rows]), rest > 0 ? `And ${count(rest, "more finding")}, folded below.` : ""];
}

function describeOverruling({
  name,
  severity,
  status,
  claim,
  title,
  note,
  proof,
  otherProofs,
}: FindingView): string | undefined {
  const isHeld = status === "held" || (status === "abandoned" && claim === "held");
  const how =
    status === "accepted"
      ? status
      : isHeld
        ? "held"
        : [proof, ...otherProofs].some((each) => each?.isRisk) && "its proof retired";
  if (!how) return undefined;
  return `**${asText(name)} ${severity}, ${how}:** ${asText(title, 120)}${note ? ` — ${asText(note, 300)}` : ""}`;
}

function leftUnchecked({ current, gate }: Story): unknown[] {
  const { noProofs = [], skipped = [] } = gate ?? {};
  const byReason = Map.groupBy(skipped, ({ reason }) => reason);
  const ofLoops = current.flatMap(({ unseen, until, tested, unchecked }) => [
    unseen === null && "There was no way to tell what the reviewer saw.",
    until && `With ${code(`--until ${until}`)}, milder findings did not block.`,
    tested && `Tested, by the author's word alone: ${asText(tested, 500)}`,
    ...unchecked.map((text) => `The reviewer could not check: ${asText(text, 500)}`),
  ]);
  return [
    noProofs.length > 0
      ? `Approved with ${code("--no-proofs")}: ${pathList(noProofs)}`
      : current.at(-1)?.noProofs && `The last verdict was given with ${code("--no-proofs")}.`,
    ...[...byReason].map(([reason, files]) => `Skipped (${reason}): ${pathList(files.map(({ path }) => path))}`),
    ...new Set(ofLoops),
  ];
}

function describeLoop(loop: LoopStory): string[] {
  const { verdict, intent, summary, reviewers, tokens } = loop;
  const cost = tokens ? `, ${tokens.input} tokens in (${tokens.cached} cached) and ${tokens.output} out` : "";
  const facts = [
    intent && `Intent: ${asText(intent)}`,
    summary && `Summary: ${asText(summary)}`,
    `Size: ${count(loop.files.length, "file")}, ${count(loop.lines, "line")}`,
    `Cost: ${count(loop.round, "round")}, ${count(loop.turns, "model turn")}${cost}`,
    reviewers.length > 0 && `Reviewed by: ${asText(reviewers.join(", "))}`,
    loop.noProofs && `The verdict was given with ${code("--no-proofs")}, so no proof has checked it.`,
  ];
  const heading = `### ${verdict ?? "no verdict"}${caveatOn(loop)}: ${asText(loop.scope ?? "")}`;
  return [paragraphs(heading, bullets(facts).join("\n")), ...loop.findings.map(describeFinding)];
}

/** A clean verdict ends its loop, unless it is stale. Any other leaves the loop going, unless that was given up. */
function caveatOn({ verdict, isOpen }: LoopStory): string {
  if (isClean(verdict)) return isOpen ? " (stale)" : "";
  return isOpen ? "" : " (abandoned)";
}

function describeFinding(finding: FindingView): string {
  const { name, severity, status, title, failure, fix, note, proof, foundBy, history } = finding;
  const [first] = history;
  const closing = isClosed(finding) && history.findLast(({ event }) => event === status)?.note;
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
    note && `Author: ${asText(note)}`,
    closing && closing !== note && `Reviewer: ${asText(closing)}`,
  ];
  return paragraphs(`**${asText(name)} ${severity}, ${status}:** ${asText(title)}`, bullets(details).join("\n"));
}

function isClosed({ status }: FindingView): boolean {
  return status === "fixed" || status === "withdrawn";
}

function pathList(paths: string[]): string {
  return listSome(
    paths.map((path) => code(path, 100)),
    10,
  );
}

function section(title: string, text: string): string[] {
  return text ? [`### ${title}`, text] : [];
}

function paragraphs(...texts: string[]): string {
  return texts.filter(Boolean).join("\n\n");
}
