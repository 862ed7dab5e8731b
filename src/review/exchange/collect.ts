// Turns a reviewer's answer into ledger events, which record its findings under our ids and the hunks that the reviewer
// has seen.
import { relative, resolve } from "node:path";
import { isWithin } from "../../base/files.ts";
import { differencesBetween } from "../../git/history.ts";
import type { Answer, Reviewer, TurnOutcome } from "../../reviewer/index.ts";
import type { Event } from "../core/events.ts";
import type { Assessment, Finding, Repro } from "../core/finding.ts";
import { identifyFindings } from "../core/identify.ts";
import { isDistinctive, reduceLine, shortenLine } from "../core/lines.ts";
import { type RequiredHunks, seenAfter, seenByLoops } from "../core/reading.ts";
import type { Ledger, Loop, Request, Round, RoundFailure } from "../core/records.ts";
import type { Work } from "../core/select.ts";
import { isPlan, loopById } from "../core/standing.ts";
import { addedRowAt } from "../diff/hunks.ts";
import { repositoryOf, type Workspace } from "../scope/workspace.ts";
import { freezeProofFiles, proofFilesOf } from "../store/proof-files.ts";
import { readAnswer, readNativeAnswer } from "./answer.ts";
import { named } from "./brief.ts";
import { seenHunks } from "./seen-hunks.ts";

/** Describes a request whose turn has ended. `reading` is undefined if the round's folder has been lost. */
export interface Collected {
  loop: string;
  round: string;
  request: Request;
  reading: RequiredHunks | undefined;
  outcome: Exclude<TurnOutcome, { is: "running" }>;
  /** The committed version of each file that the answer cites outside its round's scope. */
  versions?: Map<string, string>;
  /** The reviewer's proof files as they were stored, or the reason why they were refused. */
  proofs?: Pick<Repro, "files" | "refusal">;
}

const QUOTED_CHARACTERS = 4000;

/**
 * Returns the events that record a turn's outcome, or no events if another caller has already recorded it. An answer's
 * findings count even if its round has ended in the meantime.
 */
export function eventsOf(collected: Collected, ledger: Ledger, work: Work, root: string): Event[] {
  const { outcome, request } = collected;
  const loop = loopById(ledger, collected.loop);
  const round = loop?.pending.find(({ id }) => id === collected.round);
  if (outcome.is === "answered") {
    const isNews = loop && !loop.turns.some(({ reply }) => reply === outcome.answer.id);
    return isNews ? [answerEvent(collected, outcome.answer, { ledger, work, loop, round, root })] : [];
  }
  const isAwaited = round && !round.failure && round.answers.length === request.turn;
  const failure: RoundFailure = outcome.is === "lost" ? { is: "lost" } : { is: "turn", ...outcome.failure };
  return isAwaited ? [{ type: "failed", loop: collected.loop, round: round.id, failure }] : [];
}

/** Copies the files from the reviewer's proof folder into the store. */
export async function freezeProofs(
  { store }: Workspace,
  reviewer: Reviewer,
  work: Work,
  round: string,
  root: string,
): Promise<Collected["proofs"]> {
  const owned = proofFilesOf(store, work).map(({ path }) => path);
  const folder = await reviewer.proofFiles(round, root, owned);
  return "refusal" in folder ? folder : { files: freezeProofFiles(store, folder.files) };
}

/** Looks up the version, in the round's commit, of each file that the answer cites outside the round's scope. */
export async function citedVersions(
  workspace: Workspace,
  { loop, round, outcome }: Collected,
  root: string,
): Promise<Map<string, string>> {
  const content = loopById(workspace.store.ledger, loop)?.contents.find((each) => each.round === round);
  if (outcome.is !== "answered" || !content?.head) return new Map();
  const isOutside = (file: string): boolean =>
    isWithin(root, file) && !content.changes.some(({ path }) => path === file);
  const cited = assess(outcome.answer, [], root).findings.flatMap(({ file }) => (file && isOutside(file) ? file : []));
  if (cited.length === 0) return new Map();
  const pathspecs = cited.map((file) => `:(literal)${file}`);
  // The commit may have been rewritten and pruned since.
  const files = await differencesBetween(repositoryOf(workspace), null, content.head, pathspecs).catch(() => []);
  return new Map([...files].flatMap(([path, { after }]) => (after && cited.includes(path) ? [[path, after]] : [])));
}

/**
 * Parses an answer. The path of each cited file inside the checkout is made relative to the root, however the reviewer
 * spelt it.
 */
export function assess(answer: Answer, earlier: Finding[], root: string, hasListed = false): Assessment {
  const { native, text, before } = answer;
  const read = native ? readNativeAnswer(native, earlier, before) : readAnswer(text, earlier, before, hasListed);
  const fromRoot = (finding: Finding): Finding => {
    if (finding.file === null || !isWithin(root, finding.file)) return finding;
    return { ...finding, file: relative(root, resolve(root, finding.file)) || "." };
  };
  return { ...read, findings: read.findings.map(fromRoot) };
}

function answerEvent(
  { request, reading, versions, proofs, ...ids }: Collected,
  answer: Answer,
  { ledger, work, loop, round, root }: { ledger: Ledger; work: Work; loop: Loop; round?: Round; root: string },
): Event {
  const told = new Set(round?.mayClose);
  const known = named(
    work,
    work.findings.filter(
      ({ key, status, loop: its }) =>
        its === loop.id || told.has(key) || status === "abandoned" || status === "accepted",
    ),
  );
  const repaired = request.purpose === "repair" ? round?.answers[request.turn - 1] : undefined;
  const salvaged = known.filter(({ key, history }) => repaired?.listed.includes(key) && history.length === 1);

  const read = assess(answer, known, root, Boolean(round?.listed.length) && request.purpose !== "repair");
  const plans = new Set(work.loops.filter((each) => isPlan(each) && !isPlan(loop)).map(({ id }) => id));
  const { closed = [], doubted = [] } = read.kind === "findings" ? read : {};
  const identified = identifyFindings(read.findings, {
    known: known.map((finding) => ({ ...finding, isOfPlan: plans.has(finding.loop) })),
    salvaged,
    closed: closed.map(({ id }) => id),
    nextNumber: ledger.nextNumber,
  });
  const keyOf = new Map(known.map(({ id, key }) => [id, key]));
  const spokenOf = {
    closed: closed.flatMap((closing) =>
      keyOf.has(closing.id) ? [{ ...closing, id: keyOf.get(closing.id) ?? "" }] : [],
    ),
    doubted: [...doubted.flatMap((id) => keyOf.get(id) ?? []), ...identified.doubted],
  };

  const findings = identified.findings.map((each) =>
    each.repro ? { ...each, repro: { ...each.repro, ...proofs } } : each,
  );
  const shown = reading ? hunksReceived(reading, request, answer) : [];
  // The hunks that a reviewer has read count for later rounds only once everything that it found in them is recorded.
  const isReliable = read.kind === "findings" && !(repaired?.findsFault && read.findings.length === 0);
  const earlier = seenByLoops(
    ledger,
    work.loops.filter((each) => isPlan(each) === isPlan(loop)),
  );
  return {
    type: "answered",
    loop: ids.loop,
    round: ids.round,
    turn: request.turn,
    reply: answer.id,
    assessment: { ...read, findings, ...(read.kind === "findings" && spokenOf) },
    renamed: identified.renamed,
    onFixLines: identified.findings.filter((finding) => isOnFixLine(finding, reading, root)).map(({ id }) => id),
    cited: Object.fromEntries(
      identified.findings.map((each) => [
        each.id,
        { line: citedLine(each, reading), version: versions?.get(each.file ?? "") },
      ]),
    ),
    quote: read.kind === "unreadable" ? answer.text.slice(-QUOTED_CHARACTERS) : "",
    seenHunks: shown,
    seen:
      isReliable && round && reading
        ? seenAfter(earlier, round, reading, [...round.seenHunks, ...(shown ?? [])])
        : undefined,
    briefed: answer.gotPrompt && isReliable ? request.briefs : undefined,
    reviewer: request.place.reviewer,
    model: answer.model ?? null,
    tokens: answer.tokens ?? null,
    proofFiles: findings.some(({ repro }) => repro) ? proofs?.files : undefined,
  };
}

/** Returns the line that a finding cites, if the change adds it and it is long enough to be recognised elsewhere. */
function citedLine({ file, line }: Finding, reading: RequiredHunks | undefined): string | undefined {
  const hunks = reading?.files.find(({ path }) => path === file)?.whole ?? [];
  const reduced = reduceLine(addedRowAt(hunks, line ?? 0) ?? "");
  return isDistinctive(reduced) ? shortenLine(reduced) : undefined;
}

function isOnFixLine({ file, line }: Finding, reading: RequiredHunks | undefined, root: string): boolean {
  const cited = reading?.fixLines?.find(({ path }) => file !== null && resolve(root, path) === resolve(root, file));
  return line !== null && cited?.lines.includes(line) === true;
}

/** Returns the ids of the hunks that the reviewer received in this turn, or null if there is no way to tell. */
function hunksReceived({ files }: RequiredHunks, { shown }: Request, { gotPrompt, received }: Answer): string[] | null {
  if (!received) return null;
  const views = [files.flatMap((file) => file.whole), files.flatMap((file) => file.since ?? [])];
  return [...(gotPrompt ? shown : []), ...views.flatMap((hunks) => seenHunks(hunks, received))];
}
