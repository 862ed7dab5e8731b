// The words that the reviewer gets.
import { toJson } from "../../base/json.ts";
import { count, fill, indent, oneLine, shorten } from "../../base/text.ts";
import { modeOf, PLAIN } from "../../git/versions.ts";
import BLOCK from "../briefs/block.md" with { type: "text" };
import CHANGE from "../briefs/change.md" with { type: "text" };
import EARLIER from "../briefs/earlier.md" with { type: "text" };
import NATIVE from "../briefs/native.md" with { type: "text" };
import PLAN from "../briefs/plan.md" with { type: "text" };
import READING from "../briefs/reading.md" with { type: "text" };
import REPAIR from "../briefs/repair.md" with { type: "text" };
import ROUND from "../briefs/round.md" with { type: "text" };
import { describeSandbox } from "../briefs/sandbox.ts";
import SILENCE from "../briefs/silence.md" with { type: "text" };
import UNSEEN from "../briefs/unseen.md" with { type: "text" };
import type { FilePatch } from "../change/hunks.ts";
import type { Snapshot } from "../change/snapshot.ts";
import { FORMAT } from "../compat/stored.ts";
import { bySeverity, locationOf } from "../core/finding.ts";
import { isBinding, reasonOf } from "../core/proof.ts";
import type { Briefing, Entry, Ledger, Loop, Proof, RoundPlan, Scope } from "../core/records.ts";
import type { Question } from "../round/steps.ts";
import { type Pages, pageFiles, toPatch } from "./pages.ts";

export interface BriefInput {
  ledger: Ledger;
  /** The loop that it continues. */
  loop?: Loop;
  scope: Scope;
  briefing: Briefing;
  round: RoundPlan;
  snapshot: Snapshot;
  pages: Pages;
  folder: string;
  tested?: string;
  native: boolean;
  hasShell: boolean;
}

/** Of files that are only named, and of findings that the reviewer need not speak of. */
const MOST_LISTED = 100;

export function roundBrief(input: BriefInput): string {
  const { ledger, loop, scope, briefing, round, snapshot, tested, native } = input;
  const isPlan = scope.kind === "plan";
  const secrets = snapshot.skipped.filter(({ reason }) => reason === "secret");
  const others = snapshot.skipped.filter(({ reason }) => reason !== "secret");
  const [mayClose, mustAddress] = [new Set(round.mayClose), new Set(round.mustAddress)];
  const brief = fill(ROUND, {
    task: isPlan ? fill(PLAN, { file: toJson(scope.name) }) : fill(CHANGE, { scope: round.subject.label }),
    files: isPlan ? undefined : describeFiles(snapshot.patches, loop),
    reading: describeReading(input),
    intent: briefing.intent,
    focus: briefing.focus,
    nonGoals: briefing.nonGoals,
    tested,
    secrets: bullets(secrets.map(({ path }) => toJson(path))),
    skipped: bullets(others.map(({ path, reason }) => `${toJson(path)} (${reason})`)),
    partlyStaged: bullets(snapshot.partlyStaged.map(toJson)),
    rules: snapshot.rules.map(({ path, text }) => `From ${toJson(path)}:\n${indent(text)}`).join("\n"),
    earlier: describeEarlier(
      ledger.findings.filter(({ id }) => mustAddress.has(id)),
      round,
      loop,
    ),
    accepted: describeFindings(ledger.findings.filter(({ status }) => status === "accepted").slice(-MOST_LISTED)),
    abandoned: describeFindings(ledger.findings.filter(({ id }) => mayClose.has(id) && !mustAddress.has(id))),
    sandbox: describeSandbox(input),
    format: native ? NATIVE.trim() : blockFormat(ledger),
  });
  return withRecord(brief, round.id, 0);
}

export function followUp(
  question: Exclude<Question, { purpose: "brief" }>,
  { ledger, round, turn, folder }: { ledger: Ledger; round: RoundPlan; turn: number; folder: string },
): string {
  const format = blockFormat(ledger);
  const text = (): string => {
    if (question.purpose === "repair") return fill(REPAIR, { reason: question.reason, format });
    if (question.purpose === "silence") return fill(SILENCE, { findings: describeFindings(question.findings), format });
    return fill(UNSEEN, {
      scope: round.subject.label,
      more: question.more > 0 ? count(question.more, "message") : undefined,
      folder,
      mark: `DATA-${round.id}`,
      patch: toPatch(question.hunks).replaceAll("\r\n", "\n"),
      format,
    });
  };
  return withRecord(text(), round.id, turn);
}

/** The last line makes each message one of a kind, so that its answer can be found again. */
function withRecord(text: string, round: string, turn: number): string {
  return `${text}\n\n<!-- codex-pane:review ${toJson({ v: FORMAT, round, turn })} -->`;
}

function describeFiles(patches: FilePatch[], loop: Loop | undefined): string {
  const present = new Set(patches.flatMap(({ path, renamedFrom }) => [path, renamedFrom]));
  const reverted = loop?.judgement?.subject.changes.filter(({ path }) => !present.has(path)) ?? [];
  const lines = [
    ...patches.map((patch) => `- ${toJson(patch.path)} (${describeChange(patch).join(", ")})`),
    ...reverted.map(({ path }) => `- ${toJson(path)} (no longer part of it)`),
  ];
  return `The files:\n${lines.join("\n")}`;
}

function describeChange({ before, after, renamedFrom, lines }: FilePatch): string[] {
  const [oldMode, newMode] = [before && modeOf(before), after && modeOf(after)];
  const facts = [
    !before && "new",
    !after && "deleted",
    renamedFrom && `renamed from ${toJson(renamedFrom)}`,
    oldMode && newMode && oldMode !== newMode && `mode ${oldMode} to ${newMode}`,
    !oldMode && newMode !== PLAIN && `mode ${newMode}`,
    count(lines, "line"),
  ];
  return facts.filter((fact) => typeof fact === "string");
}

function describeReading({ pages: { whole, since }, folder }: BriefInput): string {
  const list = (kind: keyof Pages, texts: string[]): string =>
    pageFiles(folder, kind, texts)
      .map((file) => `- ${file}`)
      .join("\n");
  if (!since) return fill(READING, { whole: list("whole", whole) });
  const unchanged = since.length === 0 ? "No line of it has changed since it was last reviewed." : undefined;
  return fill(READING, { since: list("since", since), unchanged, folder: `${folder}/whole-*.patch` });
}

function describeEarlier(findings: Entry[], { claimedFixed }: RoundPlan, loop: Loop | undefined): string {
  const claimed = new Set(claimedFixed);
  const rest = findings.filter(({ id }) => !claimed.has(id));
  return fill(EARLIER, {
    round: loop?.rounds ? String(loop.rounds + 1) : undefined,
    fixed: describeFindings(findings.filter(({ id }) => claimed.has(id))),
    held: describeFindings(rest.filter(({ claim }) => claim === "held")),
    open: describeFindings(rest.filter(({ claim }) => claim !== "held")),
  });
}

/** Enough of each for a reviewer that remembers nothing. */
function describeFindings(findings: Entry[]): string {
  const detail = (label: string, text: string | null | undefined | false): string =>
    text ? `\n  ${label}: ${shorten(oneLine(text), findings.length > MOST_LISTED ? 150 : 2000)}` : "";
  const items = findings.toSorted(bySeverity).map((entry) => {
    const { id, severity, kind, title, failure, claim, isClaimNew, status, note, proof } = entry;
    const facts = [severity, kind, locationOf(entry)].filter(Boolean).join(", ");
    const isFixClaimed = claim === "fixed" && isClaimNew;
    return [
      `- ${oneLine(`${id} (${shorten(facts, 200)}): ${title}`)}`,
      detail(isFixClaimed ? "Note" : "Reason", (isFixClaimed || claim === "held" || status === "accepted") && note),
      detail("Fails", status !== "accepted" && failure),
      detail("Its proof", isBinding(proof) && proof?.command),
      detail("The proof now", proof !== null && isBinding(proof) && describeProof(proof)),
    ].join("");
  });
  return items.join("\n");
}

function describeProof(proof: Proof): string {
  if (proof.status === "passes") return "passes";
  const reason = reasonOf(proof);
  return `still fails${reason ? ` (${reason})` : ""}, with this output: ${proof.output}`;
}

function bullets(items: string[]): string {
  const rest = items.length > MOST_LISTED ? [`and ${items.length - MOST_LISTED} more`] : [];
  return [...items.slice(0, MOST_LISTED), ...rest].map((item) => `- ${item}`).join("\n");
}

function blockFormat({ nextNumber }: Ledger): string {
  return fill(BLOCK, { nextId: `F${nextNumber}` });
}
