// The words that the reviewer gets.
import { toJson } from "../../base/json.ts";
import { count, fill, indent, oneLine, shorten } from "../../base/text.ts";
import { PROOF_MS } from "../../base/timings.ts";
import { modeOf, PLAIN } from "../../git/versions.ts";
import { wayIn } from "../../reviewer/index.ts";
import BLOCK from "../briefs/block.md" with { type: "text" };
import CHANGE from "../briefs/change.md" with { type: "text" };
import EARLIER from "../briefs/earlier.md" with { type: "text" };
import NATIVE from "../briefs/native.md" with { type: "text" };
import NO_SHELL from "../briefs/no-shell.md" with { type: "text" };
import PLAN from "../briefs/plan.md" with { type: "text" };
import READING from "../briefs/reading.md" with { type: "text" };
import REPAIR from "../briefs/repair.md" with { type: "text" };
import ROUND from "../briefs/round.md" with { type: "text" };
import SANDBOX from "../briefs/sandbox.md" with { type: "text" };
import SILENCE from "../briefs/silence.md" with { type: "text" };
import UNSEEN from "../briefs/unseen.md" with { type: "text" };
import type { FilePatch } from "../change/hunks.ts";
import type { Snapshot } from "../change/snapshot.ts";
import { FORMAT } from "../compat/stored.ts";
import { bySeverity, locationOf } from "../core/finding.ts";
import { isBinding, reasonOf } from "../core/proof.ts";
import type { Briefing, Loop, Proof, Renaming, RoundPlan, Scope, TrackedFinding } from "../core/records.ts";
import type { FollowUp } from "../core/round.ts";
import { namesIn, type Work } from "../core/select.ts";
import { stands } from "../core/standing.ts";
import { inBatches, type Pages, pageFiles, toPatch } from "./pages.ts";

export interface BriefInput {
  work: Work;
  nextNumber: number;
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
const MESSAGE_BYTES = 80_000;

export function roundBrief(input: BriefInput): string {
  const { work, loop, scope, briefing, round, snapshot, tested, native } = input;
  const isPlan = scope.kind === "plan";
  const secrets = snapshot.skipped.filter(({ reason }) => reason === "secret");
  const others = snapshot.skipped.filter(({ reason }) => reason !== "secret");
  const [mayClose, mustAddress] = [new Set(round.mayClose), new Set(round.mustAddress)];
  const findings = named(work, work.findings);
  const mentioned = findings.filter(({ key }) => mayClose.has(key) && !mustAddress.has(key));
  const ofPlan = new Set(work.loops.filter((each) => !isPlan && each.scope.kind === "plan").map(({ id }) => id));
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
    sandbox: describeSandbox(input),
    renamed: describeRenamed((loop ?? work.loops.at(-1))?.renamed ?? []),
    earlier: describeEarlier(
      findings.filter(({ key }) => mustAddress.has(key)),
      round,
      loop,
    ),
    accepted: describeFindings(findings.filter(({ status }) => status === "accepted").slice(-MOST_LISTED)),
    abandoned: describeFindings(mentioned.filter((finding) => stands(finding) && !ofPlan.has(finding.loop))),
    ofPlan: describeFindings(mentioned.filter((finding) => ofPlan.has(finding.loop))),
    undone: describeFindings(mentioned.filter(({ status }) => status === "fixed")),
    format: native ? NATIVE.trim() : blockFormat(input),
  });
  return withRecord(brief, round.id, 0);
}

export interface FollowUpInput extends Pick<BriefInput, "work" | "nextNumber" | "round" | "folder"> {
  loop: Loop;
  turn: number;
}

/** A round's later message, and the ids of the hunks that it holds. */
export function followUp(question: FollowUp, input: FollowUpInput): { text: string; shown: string[] } {
  const { work, loop, round, turn, folder } = input;
  const format = [describeRenamed(loop.renamed), blockFormat(input)].filter(Boolean).join("\n\n");
  const message = (text: string, shown: string[] = []): ReturnType<typeof followUp> => ({
    text: withRecord(text, round.id, turn),
    shown,
  });
  if (question.purpose === "repair") return message(fill(REPAIR, { reason: question.reason, format }));
  if (question.purpose === "silence")
    return message(fill(SILENCE, { findings: describeFindings(named(work, question.findings)), format }));
  const [hunks = [], ...rest] = inBatches(question.hunks, MESSAGE_BYTES);
  const text = fill(UNSEEN, {
    scope: round.subject.label,
    more: rest.length > 0 ? count(rest.length, "message") : undefined,
    folder,
    mark: `DATA-${round.id}`,
    patch: toPatch(hunks).replaceAll("\r\n", "\n"),
    format,
  });
  return message(
    text,
    hunks.map(({ id }) => id),
  );
}

/** The same findings, each with the name that the reviewer is to call it by as its id. */
export function named(work: Work, findings: TrackedFinding[]): TrackedFinding[] {
  const nameOf = namesIn(work);
  return findings.map((finding) => ({ ...finding, id: nameOf(finding).toUpperCase() }));
}

function describeRenamed(renamed: Renaming[]): string {
  const pairs = renamed.slice(0, MOST_LISTED).map(({ from, to }) => `your ${from} is ${to}`);
  return pairs.length > 0 ? `Some ids of your last answer could not be kept. From now on, ${pairs.join(", ")}.` : "";
}

/** A reviewer with no shell is told only how its proofs will be run. */
function describeSandbox({ hasShell }: BriefInput): string {
  const seconds = String(PROOF_MS / 1000);
  return fill(SANDBOX, hasShell ? { seconds, wayIn: wayIn() } : { seconds, noShell: NO_SHELL.trim() });
}

/** The last line makes each message one of a kind, so that its answer can be found again. */
function withRecord(text: string, round: string, turn: number): string {
  return `${text}\n\n<!-- codex-pane:review ${toJson({ v: FORMAT, round, turn })} -->`;
}

function describeFiles(patches: FilePatch[], loop: Loop | undefined): string {
  const present = new Set(patches.flatMap(({ path, renamedFrom }) => [path, renamedFrom]));
  const reverted = loop?.record?.subject.changes.filter(({ path }) => !present.has(path)) ?? [];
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

function describeEarlier(findings: TrackedFinding[], { claimedFixed }: RoundPlan, loop: Loop | undefined): string {
  const claimed = new Set(claimedFixed);
  const rest = findings.filter(({ key }) => !claimed.has(key));
  return fill(EARLIER, {
    round: loop?.rounds ? String(loop.rounds + 1) : undefined,
    fixed: describeFindings(findings.filter(({ key }) => claimed.has(key))),
    held: describeFindings(rest.filter(({ claim }) => claim === "held")),
    open: describeFindings(rest.filter(({ claim }) => claim !== "held")),
  });
}

/** Enough of each for a reviewer that remembers nothing. */
function describeFindings(findings: TrackedFinding[]): string {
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

function blockFormat({ nextNumber }: { nextNumber: number }): string {
  return fill(BLOCK, { nextId: `F${nextNumber}` });
}
