// The ledger is a fold over the repository's events. Each event gives a new ledger, and leaves the old one as it was.
import { withCancellations, withRestorations } from "./cancel.ts";
import type { Event, EventOf } from "./events.ts";
import { numberOf } from "./finding.ts";
import { afterClaim, afterProof, listedAgain, raised, reopened, withHistoryEntry } from "./fold-finding.ts";
import type { Ledger, Loop, Round, RoundContent, RoundPlan, Scope } from "./records.ts";
import { approves, findingsOf, isClean, isUnresolved, loopById, standingStatus } from "./standing.ts";
import type { TrackedFinding } from "./tracked-finding.ts";

export const EMPTY_LEDGER: Ledger = { loops: [], findings: [], nextNumber: 1, notes: {} };

export function applyEvent(ledger: Ledger, event: Event): Ledger {
  switch (event.type) {
    case "noted":
      return { ...ledger, notes: { ...ledger.notes, [event.label]: event.notes } };
    case "imported":
      return withFindings(withLatest(ledger, event.loop), event.findings);
    case "claimed":
      return editFinding(ledger, event.id, (finding) => afterClaim(ledger, finding, event));
    case "proved":
      return editFinding(ledger, event.id, (finding) => afterProof(ledger, finding, event));
    case "began":
      return afterBeginning(ledger, event);
  }
  const loop = loopById(ledger, event.loop);
  if (!loop) return ledger;
  switch (event.type) {
    case "asked":
      return withLoop(ledger, afterRequest(loop, event));
    case "answered":
      return afterAnswer(ledger, loop, event);
    case "failed":
      return withLoop(
        ledger,
        editRound(loop, event.round, (round) => ({ ...round, failure: event.failure })),
      );
    case "concluded":
      return afterVerdict(ledger, loop, event);
    case "rejudged": {
      const { verdict, until, noProofs, isStale } = event;
      const record = loop.record && { ...loop.record, verdict, noProofs, isStale };
      return afterApproval(ledger, { ...loop, record, briefing: { ...loop.briefing, until } }, event, []);
    }
    case "ended":
      return afterEnd(ledger, loop, event);
  }
}

export function newLoop(id: string, label: string, scope: Scope): Loop {
  const lists = { branches: [], follows: [], pending: [], contents: [], renamed: [], turns: [] };
  return { id, label, scope, briefing: {}, rounds: 0, seen: { changes: [], hunks: [] }, ...lists };
}

export function contentOf(
  { id, subject, unread, samples, beside }: Pick<RoundPlan, "id" | "subject" | "unread" | "samples" | "beside">,
  scope: Scope,
): RoundContent {
  const { start, head, changes, lines } = subject;
  return { round: id, within: withinOf(scope), start, head, changes, lines, unread, samples, beside, excuses: [] };
}

export function withinOf({ kind, paths, excludes }: Scope): string {
  return JSON.stringify([kind, paths, excludes]);
}

function afterBeginning(ledger: Ledger, event: EventOf<"began">): Ledger {
  const { label, branch, follows, scope, briefing, round } = event;
  const loop = loopById(ledger, event.loop) ?? { ...newLoop(event.loop, label, scope), follows };
  const progress = { requests: [], answers: [], listed: [], closed: [], doubted: [], unchecked: [], seenHunks: [] };
  const order = ledger.loops.reduce((rounds, { contents }) => rounds + contents.length, 1);
  const begun = withLatest(ledger, {
    ...loop,
    label,
    branches: [...new Set([...loop.branches, ...(branch ? [branch] : [])])],
    scope,
    briefing,
    ended: undefined,
    pending: [...loop.pending.filter(mayYetBeAnswered), { ...round, ...progress, isBlind: false }],
    contents: [...loop.contents, { ...contentOf(round, scope), label, order }],
  });
  const abandoned = ledger.findings.filter((finding) => finding.loop === loop.id && finding.status === "abandoned");
  return withFindings(
    begun,
    abandoned.map((finding) => reopened(ledger, finding)),
  );
}

/**
 * Checks whether a round can still get an answer. A lost request counts, because a caller finds a request lost if it
 * looks after another caller has recorded the request but before that caller has sent it.
 */
function mayYetBeAnswered({ failure }: Round): boolean {
  return !failure || failure.is === "lost";
}

function afterRequest(loop: Loop, { round: id, request }: EventOf<"asked">): Loop {
  const asked = editRound(loop, id, (round) => ({
    ...round,
    requests: [...round.requests.slice(0, request.turn), request],
    failure: undefined,
  }));
  const { place } = request;
  if (!isSecondLook(loop, id)) return { ...asked, place, secondLook: undefined };
  // A second look by another reviewer does not make that reviewer the loop's own.
  const hunks = loop.secondLook?.place.reviewer === place.reviewer ? loop.secondLook.hunks : [];
  return {
    ...asked,
    place: loop.place?.reviewer === place.reviewer ? place : loop.place,
    secondLook: { place, hunks },
  };
}

function isSecondLook({ pending }: Loop, round: string): boolean {
  return pending.find(({ id }) => id === round)?.isSecondLook === true;
}

/** Applies an answer to the ledger. The answer's findings count even if its round can no longer give a verdict. */
function afterAnswer(ledger: Ledger, loop: Loop, event: EventOf<"answered">): Ledger {
  const { assessment, reply, reviewer, model, tokens, proofFiles } = event;
  const known = new Map(ledger.findings.map((finding) => [finding.key, finding]));
  const listedEarlier = new Set(loop.pending.find(({ id }) => id === event.round)?.listed);
  const paths = new Set(loop.contents.find(({ round }) => round === event.round)?.changes.map(({ path }) => path));
  const findings = assessment.findings.map((listed): TrackedFinding => {
    const old = known.get(listed.id);
    const finding = old
      ? listedAgain(ledger, loop, old, listed, listedEarlier.has(old.key))
      : raised(loop, listed, event);
    const status = loop.ended && isUnresolved(finding) ? "abandoned" : finding.status;
    const { line, version } = event.cited?.[listed.id] ?? {};
    const citedLines = [...new Set([...(finding.citedLines ?? []), ...(line ? [line] : [])])];
    const isAboutChange = finding.file !== null && paths.has(finding.file);
    const found = { ...finding, status, isAboutChange, citedLines };
    return withCancellations(ledger, loop, found, { round: event.round, version });
  });
  const ofSecondLook = isSecondLook(loop, event.round) ? event.seen?.hunks : undefined;
  const answered = {
    ...editRound(loop, event.round, (round) => withAnswer(round, event)),
    seen: event.seen ?? loop.seen,
    briefed: event.briefed ?? loop.briefed,
    secondLook: loop.secondLook && { ...loop.secondLook, hunks: ofSecondLook ?? loop.secondLook.hunks },
    renamed: event.renamed ?? [],
    turns: [...loop.turns, { round: event.round, reply, reviewer, model, tokens, proofFiles }],
  };
  return withFindings(withLoop(ledger, answered), findings);
}

function withAnswer(before: Round, { assessment, turn, quote, seenHunks }: EventOf<"answered">): Round {
  const listed = assessment.findings.map(({ id }) => id);
  const round = { ...before, listed: [...new Set([...before.listed, ...listed])] };
  if (round.answers.length !== turn) return round;
  const isUnreadable = assessment.kind === "unreadable";
  const text = isUnreadable ? assessment.reason : assessment.summary;
  const answer = { kind: assessment.kind, listed, text, findsFault: isUnreadable && assessment.findsFault, quote };
  const { closed = [], doubted = [], unchecked = [] } = assessment.kind === "findings" ? assessment : {};
  return {
    ...round,
    failure: mayYetBeAnswered(round) ? undefined : round.failure,
    answers: [...round.answers, answer],
    closed: [...round.closed.filter(({ id }) => !doubted.includes(id)), ...closed],
    doubted: [...round.doubted, ...doubted],
    unchecked: [...new Set([...round.unchecked, ...unchecked])],
    seenHunks: [...round.seenHunks, ...(seenHunks ?? [])],
    isBlind: round.isBlind || seenHunks === null,
  };
}

function afterVerdict(ledger: Ledger, loop: Loop, event: EventOf<"concluded">): Ledger {
  const { round: id, closed, record } = event;
  const round = loop.pending.find((each) => each.id === id);
  if (!round) return ledger;
  const closings = new Map(closed.map((closing) => [closing.id, closing]));
  const weighed = new Set(round.mustAddress);
  const findings = ledger.findings.flatMap((old): TrackedFinding[] => {
    const closing = closings.get(old.key);
    const finding = { ...old, isClaimNew: false };
    if (closing) {
      const happening = { event: closing.as, note: closing.why || undefined };
      return [withHistoryEntry(ledger, { ...finding, status: closing.as, closedIn: id }, happening)];
    }
    if (!weighed.has(old.key)) return [];
    return [{ ...finding, status: isUnresolved(old) ? standingStatus(old) : old.status }];
  });
  const excuses = (isClean(record.verdict) && !record.isStale && round.undone) || [];
  const concluded = {
    ...loop,
    rounds: loop.rounds + 1,
    record,
    unchecked: [...new Set([...(loop.unchecked ?? []), ...record.unchecked])],
    tested: record.tested ?? loop.tested,
    hasHadSecondLook: loop.hasHadSecondLook || record.isSecondLook,
    secondLook: undefined,
    contents: loop.contents.map((content) => (content.round === id ? { ...content, excuses } : content)),
    // A round that began earlier is about older content, so its verdict must not come after this one.
    pending: loop.pending.slice(loop.pending.indexOf(round) + 1),
  };
  return afterApproval(withFindings(ledger, findings), concluded, event, round.mayClose);
}

/**
 * Stores a loop with its new verdict. If the verdict approves the content, this also restores the approvals that were
 * cancelled by the findings that the verdict knew of.
 */
function afterApproval(ledger: Ledger, loop: Loop, event: EventOf<"concluded" | "rejudged">, told: string[]): Ledger {
  const { record } = loop;
  if (!record || !approves(loop, record)) return withLoop(ledger, loop);
  const contents = loop.contents.map((each) => (each.round === record.round ? { ...each, isApproved: true } : each));
  const known = event.knew ?? [...told, ...findingsOf(ledger, loop).map(({ key }) => key)];
  const restored = withRestorations(ledger, known, [...record.subject.changes, ...(event.restored ?? [])]);
  return withFindings(withLoop(ledger, { ...loop, contents }), restored);
}

/** Ends a loop, and marks its unresolved findings as abandoned. If the loop ends as `over`, they no longer block. */
function afterEnd(ledger: Ledger, loop: Loop, { why }: EventOf<"ended">): Ledger {
  const left = ledger.findings.filter((finding) => finding.loop === loop.id && isUnresolved(finding));
  const abandoned = left.map((finding): TrackedFinding => {
    return {
      ...finding,
      status: "abandoned",
      history: [...finding.history, { round: loop.rounds, event: "abandoned" }],
    };
  });
  return withFindings(withLoop(ledger, { ...loop, ended: why, pending: [] }), abandoned);
}

function editRound(loop: Loop, id: string, edit: (round: Round) => Round): Loop {
  return { ...loop, pending: loop.pending.map((round) => (round.id === id ? edit(round) : round)) };
}

function editFinding(ledger: Ledger, key: string, edit: (finding: TrackedFinding) => TrackedFinding): Ledger {
  return { ...ledger, findings: ledger.findings.map((finding) => (finding.key === key ? edit(finding) : finding)) };
}

function withLoop(ledger: Ledger, loop: Loop): Ledger {
  return { ...ledger, loops: ledger.loops.map((each) => (each.id === loop.id ? loop : each)) };
}

function withLatest(ledger: Ledger, loop: Loop): Ledger {
  return { ...ledger, loops: [...ledger.loops.filter(({ id }) => id !== loop.id), loop] };
}

/** Adds findings to the ledger, replacing any that have the same keys. */
function withFindings(ledger: Ledger, findings: TrackedFinding[]): Ledger {
  if (findings.length === 0) return ledger;
  const byKey = new Map([...ledger.findings, ...findings].map((finding) => [finding.key, finding]));
  const nextNumber = findings.reduce((next, { id }) => Math.max(next, numberOf(id) + 1), ledger.nextNumber);
  return { ...ledger, findings: [...byKey.values()], nextNumber };
}
