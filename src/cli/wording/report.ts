// Writes the body of a pull request. It starts with what the change does, what was checked and which risks remain.
// The history of the review is folded away.
import { count, listSome } from "../../base/text.ts";
import { type FindingView, locationOf, type Story, withReceipt } from "../../review/index.ts";
import { asText, bullets, code, paragraphs, within } from "./markdown.ts";
import { closingNoteOf, describeLoop, isClosed } from "./report-history.ts";

/**
 * Size limits in bytes. A pull request's body may have 65,536 characters, and the whole report stays under 60,000 even
 * after `withReceipt` has added to it.
 */
const ROOM = { whole: 50_000, gate: 6000, risks: 20_000, unchecked: 10_000 };

const NO_RECORD =
  "This clone has no record of a review of this work. If it was reviewed in another clone, check that clone's report with `codex-pane gate --receipt FILE`.";

export function toMarkdown(story: Story): string {
  const { loops, current, gate, receipt } = story;
  const all = [...current.flatMap(({ findings }) => findings), ...(gate?.findings ?? [])];
  const findings = [...new Map(all.map((each) => [`${each.loop}/${each.id}`, each])).values()];
  const risks = bullets(findings.toSorted((a, b) => a.severity.localeCompare(b.severity)).map(describeRisk));
  const front = paragraphs(
    ...describeChange(story),
    "## Review",
    ...describeGate(story),
    loops.length === 0 ? NO_RECORD : countFindings(story, findings),
    ...section("Risks that remain", within(ROOM.risks, risks)),
    ...section("Not checked", within(ROOM.unchecked, bullets(leftUnchecked(story)))),
  );
  // The loops about code come first, so that a plan's loop is the one left out if space runs short.
  const ordered = [...new Set([...current, ...loops])];
  const details = within(ROOM.whole - Buffer.byteLength(front), ordered.flatMap(describeLoop), "\n\n");
  const folded =
    details && paragraphs("<details>\n<summary>The history of the review</summary>", details, "</details>");
  return withReceipt(`${paragraphs(front, folded)}\n`, receipt && { ...receipt, risks: risks.length });
}

function describeChange({ current }: Story): string[] {
  const latest = (key: "intent" | "nonGoals" | "tested"): string =>
    asText(current.findLast((loop) => loop[key])?.[key] ?? "");
  const [intent, nonGoals, tested] = [latest("intent"), latest("nonGoals"), latest("tested")];
  // A label keeps the author's words from starting a line, where they could become a heading or a list.
  return [
    intent && `**Purpose:** ${intent}`,
    nonGoals && `**Not in this change:** ${nonGoals}`,
    tested && `**Tested, by the author's account:** ${tested}`,
  ];
}

function describeGate({ gate, branch, commit, receipt, uncommitted = [] }: Story): string[] {
  if (!gate) return [];
  const { covered, unreviewed, findings, undone } = gate;
  const place = [branch && `on ${code(branch)}`, commit && `at ${commit}`].filter(Boolean).join(" ");
  const verdict = gate.isPassed
    ? `**The gate passes** ${place}: a clean verdict covers the ${count(covered.length, "changed file")}.`
    : `**The gate is shut** ${place}.`;
  const ofHead = receipt?.head && ` Without them, the gate ${receipt.head.gate === "passed" ? "passes" : "is shut"}.`;
  const items = [
    uncommitted.length > 0 && `That includes uncommitted changes to ${pathList(uncommitted)}.${ofHead ?? ""}`,
    gate.obstacle && "The change could not be judged as it is; `codex-pane gate` says why.",
    findings.length > 0 && `Blocking: ${asText(listSome(findings.map(({ name }) => name)))}`,
    gate.awaited !== undefined && "An answer has not been collected yet.",
    unreviewed.length > 0 && `Unreviewed: ${pathList(unreviewed)}`,
    undone.length > 0 && `A fix is left out or put back: ${pathList(undone)}`,
  ];
  return [verdict, within(ROOM.gate, bullets(items))];
}

function countFindings({ current, loops }: Story, findings: FindingView[]): string {
  if (current.length === 0) return "";
  const reviewers = asText([...new Set(current.flatMap(({ reviewers }) => reviewers))].join(" and "));
  const rounds = count(
    current.reduce((total, { round }) => total + round, 0),
    "round",
  );
  const byStatus = Map.groupBy(findings, ({ status }) => (status === "abandoned" ? "open" : status));
  const outcomes = [...byStatus].map(([status, group]) => `${group.length} ${status}`).join(", ");
  const found = findings.length > 0 ? `${count(findings.length, "finding")}: ${outcomes}` : "no findings";
  const ofPlan = loops.some((loop) => loop.plan && !current.includes(loop)) ? " Its plan was reviewed separately." : "";
  return `Reviewed${reviewers && ` by ${reviewers}`} in ${rounds}, with ${found}.${ofPlan}`;
}

function describeRisk(finding: FindingView): string | undefined {
  const { name, severity, title, failure, note } = finding;
  const why = whyItRemains(finding);
  if (!why) return undefined;
  const closing = closingNoteOf(finding);
  const place = finding.file ? ` (${code(locationOf(finding), 80)})` : "";
  const details = bullets([
    failure && `${isClosed(finding) ? "The fault was" : "The fault"}: ${asText(failure, 500)}`,
    note && `Author: ${asText(note, 300)}`,
    closing && `Reviewer: ${asText(closing, 300)}`,
  ]);
  return [`**${asText(name)} ${severity}: ${asText(title, 120)}**${place}. *${why}.*`, ...details].join("\n  ");
}

function whyItRemains({ status, claim, proof, otherProofs }: FindingView): string | undefined {
  const proofs = [proof, ...otherProofs];
  if (status === "accepted") return "Accepted by the author";
  if (status === "fixed")
    return proofs.some((each) => each?.isRisk) ? "Fixed in another way, so its proof still fails" : undefined;
  if (status !== "withdrawn") return claim === "held" ? "Disputed by the author" : "Still open";
  const fails = proofs.some((each) => each?.status === "reproduced" || each?.status === "still-fails");
  return fails ? "Withdrawn by the reviewer, though its proof still fails" : undefined;
}

function leftUnchecked({ current, gate }: Story): unknown[] {
  const { noProofs = [], skipped = [] } = gate ?? {};
  const byReason = Map.groupBy(skipped, ({ reason }) => reason);
  const ofLoops = current.flatMap(({ unseen, until, unchecked }) => [
    unseen === null && "There was no way to tell what the reviewer saw.",
    until && `With ${code(`--until ${until}`)}, milder findings did not block.`,
    ...unchecked.map((text) => `From the reviewer: ${asText(text, 500)}`),
  ]);
  return [
    ...new Set(ofLoops),
    noProofs.length > 0
      ? `Approved with ${code("--no-proofs")}: ${pathList(noProofs)}`
      : current.at(-1)?.noProofs && `The last verdict was given with ${code("--no-proofs")}.`,
    ...[...byReason].map(([reason, files]) => `Skipped (${reason}): ${pathList(files.map(({ path }) => path))}`),
  ];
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
