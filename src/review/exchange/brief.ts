// Builds the text of the messages that are sent to the reviewer.
import { isWithin } from "../../base/files.ts";
import { toJson } from "../../base/json.ts";
import { checksum, count, fill, indent, listSome, oneLine, shorten, showControls } from "../../base/text.ts";
import type { ProofFile } from "../../reviewer/index.ts";
import EARLIER from "../briefs/earlier.md" with { type: "text" };
import INSTRUCTED from "../briefs/instructed.md" with { type: "text" };
import NATIVE from "../briefs/native.md" with { type: "text" };
import OUTDATED from "../briefs/outdated.md" with { type: "text" };
import REMINDER from "../briefs/reminder.md" with { type: "text" };
import REPAIR from "../briefs/repair.md" with { type: "text" };
import ROUND from "../briefs/round.md" with { type: "text" };
import SILENCE from "../briefs/silence.md" with { type: "text" };
import UNSEEN from "../briefs/unseen.md" with { type: "text" };
import { bySeverity, locationOf } from "../core/finding.ts";
import { namesIn } from "../core/names.ts";
import { isBinding, isFailing, proofsOf, reasonOf } from "../core/proof.ts";
import type { Briefing, Loop, Renaming, Round, RoundPlan, Scope } from "../core/records.ts";
import type { FollowUp } from "../core/round.ts";
import type { Work } from "../core/select.ts";
import { stands } from "../core/standing.ts";
import type { Proof, TrackedFinding } from "../core/tracked-finding.ts";
import type { Rule } from "../diff/rules.ts";
import type { Snapshot } from "../diff/snapshot.ts";
import { FORMAT } from "../store/files.ts";
import { answerFormat, instructionsForBrief } from "./instructions.ts";
import { asData, batchesBeside, type Page, type PatchInput, withPatch } from "./patch.ts";

export interface BriefInput extends Omit<PatchInput, "patches"> {
  root: string;
  work: Work;
  nextNumber: number;
  scope: Scope;
  briefing: Briefing;
  snapshot: Snapshot;
  rules: Rule[];
  native: boolean;
  canRunCommands: boolean;
  /** Whether the reviewer already has the method and the format, as its standing instructions. */
  isInstructed: boolean;
  /** The newest version of each of the work's proof files. */
  proofFiles: ProofFile[];
}

/** The limit for lists of file names, and for lists of findings that the reviewer need not address. */
const MOST_LISTED = 100;
const MOST_WITHDRAWN = 20;
/** A finding whose proof passes needs only a reminder of what it was. */
const LONGEST_IF_PASSING = 240;

export interface Brief {
  text: string;
  /** The ids of the hunks that the brief contains. */
  shown: string[];
  pages: Page[];
  /** A digest of the instructions that a short brief leaves out. */
  instructions: string;
}

/**
 * Builds the brief that opens a round. A short brief is for a conversation that has already received the same
 * instructions.
 */
export function roundBrief(input: BriefInput, length: "whole" | "short"): Brief {
  const isShort = length === "short";
  const { work, loop, scope, briefing, round, snapshot, native } = input;
  const isPlan = scope.kind === "plan";
  // The built-in reviewer replaces our instructions with its own.
  const isInstructed = input.isInstructed && !native;
  const nextId = `F${input.nextNumber}`;
  const reminder = (isInstructed && INSTRUCTED) || (isShort && REMINDER);
  const secrets = snapshot.skipped.filter(({ reason }) => reason === "secret");
  const others = snapshot.skipped.filter(({ reason }) => reason !== "secret");
  const [mayClose, mustAddress] = [new Set(round.mayClose), new Set(round.mustAddress)];
  const findings = named(work, work.findings);
  const mentioned = findings.filter(({ key }) => mayClose.has(key) && !mustAddress.has(key));
  const { start } = round.subject;
  const ofPlan = new Set(work.loops.filter((each) => !isPlan && each.scope.kind === "plan").map(({ id }) => id));
  const instructions = {
    ...(!isInstructed && instructionsForBrief(isPlan, input.canRunCommands)),
    skipped: bullets(others.map(({ path, reason }) => `${toJson(path)} (${reason})`)),
    rules: input.rules.map(({ path, text }) => `From ${toJson(path)}:\n${indent(asLines(text))}`).join("\n"),
  };
  const quote = (text = ""): string => indent(asLines(text)).trimStart();
  const cancellers = (round.cancellers ?? []).flatMap(
    ({ key }) => [...work.cancellers, ...findings].find((finding) => finding.key === key) ?? [],
  );
  const withdrawn = findings.filter(({ status }) => status === "withdrawn").slice(-MOST_WITHDRAWN);
  const values = {
    ...(!isShort && instructions),
    task: isPlan ? describePlan(input) : `Review ${round.subject.label}.`,
    intent: quote(briefing.intent),
    focus: quote(briefing.focus),
    nonGoals: quote(briefing.nonGoals),
    tested: quote(round.tested),
    secrets: bullets(secrets.map(({ path }) => toJson(path))),
    partlyStaged: bullets(snapshot.partlyStaged.map(toJson)),
    renamed: describeRenamed((loop ?? work.loops.at(-1))?.renamed ?? []),
    earlier: describeEarlier(
      findings.filter(({ key }) => mustAddress.has(key)),
      round,
      loop,
    ),
    accepted: describeFindings(findings.filter(({ status }) => status === "accepted").slice(-MOST_LISTED)),
    withdrawn: describeFindings(withdrawn),
    abandoned: describeFindings(mentioned.filter((finding) => stands(finding) && !ofPlan.has(finding.loop))),
    ofPlan: describeFindings(mentioned.filter((finding) => ofPlan.has(finding.loop))),
    undone: describeFindings(mentioned.filter(({ status }) => status === "fixed")),
    cancellers: describeFindings(cancellers),
    outdated: ruleOnOutdated(findings.filter(({ key }) => mayClose.has(key))),
    proofFiles: input.canRunCommands ? listSome(input.proofFiles.map(({ path }) => toJson(path))) : "",
    start: input.canRunCommands && !isPlan && !isShort ? start?.slice(0, 12) : undefined,
    format: native ? NATIVE.trim() : (reminder && fill(reminder, { nextId })) || answerFormat(nextId, isPlan),
  };
  const around = (patch: string): string => withRecord(fill(ROUND, { ...values, patch }), round.id, 0);
  const brief = withPatch({ ...input, patches: snapshot.patches }, isShort, around);
  return { ...brief, instructions: checksum(JSON.stringify([instructions, answerFormat("F1", isPlan)])) };
}

/**
 * Describes the task of reviewing a plan. The sandbox hides a plan that lies outside the checkout, so the reviewer is
 * then directed to the round's patch files, which contain its whole text.
 */
function describePlan({ scope, root, folder }: BriefInput): string {
  const task = `Challenge the plan in the file ${toJson(scope.name)}.`;
  const elsewhere = `You cannot open that file, so its whole text is in ${folder}/whole-*.patch.`;
  return isWithin(root, scope.name) ? task : `${task} ${elsewhere}`;
}

function asLines(text: string): string {
  return showControls(text.replaceAll("\r\n", "\n"));
}

export interface FollowUpInput extends Pick<BriefInput, "work" | "nextNumber" | "folder"> {
  loop: Loop;
  round: Round;
}

/** Builds a follow-up message for a round. Returns its text and the ids of the hunks that it contains. */
export function followUp(question: FollowUp, input: FollowUpInput): { text: string; shown: string[] } {
  const { work, loop, round, folder } = input;
  const block = answerFormat(`F${input.nextNumber}`, loop.scope.kind === "plan");
  const format = [describeRenamed(loop.renamed), block].filter(Boolean).join("\n\n");
  const message = (text: string, shown: string[] = []): ReturnType<typeof followUp> => ({
    text: withRecord(text, round.id, round.answers.length),
    shown,
  });
  if (question.purpose === "repair") return message(fill(REPAIR, { reason: question.reason, format }));
  if (question.purpose === "silence") {
    const findings = describeFindings(named(work, question.findings));
    return message(fill(SILENCE, { findings, outdated: ruleOnOutdated(question.findings), format }));
  }
  const [hunks = [], ...rest] = batchesBeside(UNSEEN + folder + format, question.hunks);
  const text = fill(UNSEEN, {
    scope: round.subject.label,
    more: rest.length > 0 ? count(rest.length, "message") : undefined,
    folder,
    data: asData(hunks, round.id),
    format,
  });
  return message(
    text,
    hunks.map(({ id }) => id),
  );
}

/** Returns copies of the findings, with each id replaced by the name that the reviewer should use for it. */
export function named(work: Work, findings: TrackedFinding[]): TrackedFinding[] {
  const nameOf = namesIn(work);
  return findings.map((finding) => ({ ...finding, id: nameOf(finding).toUpperCase() }));
}

function ruleOnOutdated(findings: TrackedFinding[]): string {
  return findings.some(({ proof }) => isFailing(proof)) ? OUTDATED.trim() : "";
}

function describeRenamed(renamed: Renaming[]): string {
  const pairs = renamed.slice(0, MOST_LISTED).map(({ from, to }) => `your ${from} is ${to}`);
  return pairs.length > 0 ? `Some ids of your last answer could not be kept. From now on, ${pairs.join(", ")}.` : "";
}

/**
 * Makes control characters visible, so that nothing is dropped on the way to the model, and appends a marker line by
 * which the answer to this message can be found later.
 */
function withRecord(text: string, round: string, turn: number): string {
  return `${showControls(text)}\n\n<!-- codex-pane:review ${toJson({ v: FORMAT, round, turn })} -->`;
}

function describeEarlier(findings: TrackedFinding[], { claimedFixed }: RoundPlan, loop: Loop | undefined): string {
  const claimed = new Set(claimedFixed);
  const rest = findings.filter(({ key, status }) => !claimed.has(key) && status !== "fixed");
  return fill(EARLIER, {
    round: loop?.rounds ? String(loop.rounds + 1) : undefined,
    fixed: describeFindings(findings.filter(({ key }) => claimed.has(key))),
    broken: describeFindings(findings.filter(({ status }) => status === "fixed")),
    held: describeFindings(rest.filter(({ claim }) => claim === "held")),
    open: describeFindings(rest.filter(({ claim }) => claim !== "held")),
  });
}

/** Describes each finding in enough detail for a reviewer that remembers nothing of earlier rounds. */
function describeFindings(findings: TrackedFinding[]): string {
  const longest = findings.length > MOST_LISTED ? 150 : 2000;
  const detail = (label: string, text: string | null | undefined | false, length = longest): string =>
    text ? `\n  ${label}: ${shorten(oneLine(text), length)}` : "";
  const items = findings.toSorted(bySeverity).map((entry) => {
    const { id, severity, kind, title, failure, reply, claim, isClaimNew, status, note, proof } = entry;
    const facts = [severity, kind, locationOf(entry)].filter(Boolean).join(", ");
    const isSettled = status === "accepted" || status === "withdrawn";
    const isFixClaimed = claim === "fixed" && isClaimNew;
    const passes = proof?.status === "passes";
    const shown = isSettled
      ? []
      : proofsOf(entry).filter((each) => (isFailing(proof) ? isFailing(each) : each === proof));
    return [
      `- ${oneLine(`${id} (${shorten(facts, 200)}): ${title}`)}`,
      detail(isFixClaimed ? "Note" : "Reason", (isFixClaimed || claim === "held" || isSettled) && note),
      detail("Fails", !isSettled && failure, passes ? Math.min(longest, LONGEST_IF_PASSING) : longest),
      detail("Your last reply", !isSettled && reply, passes ? Math.min(longest, LONGEST_IF_PASSING) : longest),
      ...shown.map((each) =>
        passes
          ? "\n  Its proof now passes."
          : describeCommand(each, longest) + detail("The proof now", describeResult(each)),
      ),
    ].join("");
  });
  return items.join("\n");
}

/** Formats a proof's command. A multi-line command, such as one with a here-document, is quoted exactly as written. */
function describeCommand({ command }: Proof, longest: number): string {
  const text = shorten(command, longest);
  if (!text.includes("\n")) return `\n  Its proof: ${text}`;
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `\n  Its proof:\n${fence}sh\n${text}\n${fence}`;
}

function describeResult(proof: Proof): string {
  const reason = reasonOf(proof);
  const result = isBinding(proof) ? "still fails" : proof.status;
  return `${result}${reason ? ` (${reason})` : ""}${proof.output && `, with this output: ${proof.output}`}`;
}

function bullets(items: string[]): string {
  const rest = items.length > MOST_LISTED ? [`and ${items.length - MOST_LISTED} more`] : [];
  return [...items.slice(0, MOST_LISTED), ...rest].map((item) => `- ${item}`).join("\n");
}
