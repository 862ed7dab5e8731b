// The ledger is a fold over a branch's events. It reads no disk and no clock, and changes only the ledger it is given.

import type { Event, EventOf } from "./events.ts";
import { type Finding, isAtLeast, numberOf } from "./finding.ts";
import { isBinding } from "./proof.ts";
import type { Entry, Ledger, Loop, Round } from "./records.ts";
import { findingsOf, isListed, isOpen, loopById, standingStatus } from "./standing.ts";

/** How many ended loops are remembered for what they saw. */
const RECENT_LOOPS = 2;
const REMEMBERED_STOPS = 50;

export function emptyLedger(): Ledger {
  return { loops: [], findings: [], nextNumber: 1, heldFor: [] };
}

export function applyEvent(ledger: Ledger, event: Event): void {
  switch (event.type) {
    case "first-seen":
      ledger.firstSeen = { commit: event.commit };
      break;
    case "taken-over":
      takeOver(ledger, event);
      break;
    case "claimed":
      noteClaim(ledger, event);
      break;
    case "began":
      beginRound(ledger, event);
      break;
    case "proved":
      noteProof(ledger, event);
      break;
    case "reminded":
      ledger.reminder = event.reminder;
      break;
    case "held-stop":
      ledger.heldFor = [...ledger.heldFor.slice(-REMEMBERED_STOPS), event.content];
      break;
    default: {
      const loop = loopById(ledger, event.loop);
      if (loop) applyToLoop(ledger, loop, event);
    }
  }
}

/** The open loops and the latest ended ones, newest first. Only these can spare a reviewer some reading. */
export function recentLoops(ledger: Ledger): Loop[] {
  let ended = 0;
  return ledger.loops.toReversed().filter((loop) => isOpen(ledger, loop) || ended++ < RECENT_LOOPS);
}

/** The ledger without what only a report needs. */
export function withoutOldLoops(ledger: Ledger): Ledger {
  const recent = new Set(recentLoops(ledger).map(({ id }) => id));
  const findings = ledger.findings.filter(
    ({ loop, status }) => recent.has(loop) || !["fixed", "withdrawn"].includes(status),
  );
  const needed = new Set(findings.map(({ loop }) => loop));
  const loops = ledger.loops.flatMap((loop): Loop[] => {
    if (recent.has(loop.id)) return [loop];
    if (!needed.has(loop.id)) return [];
    const ended = loop.ended ?? "replaced";
    return [{ ...loop, ended, judgement: undefined, seen: { changes: [], hunks: [] }, turns: [], olderBranches: [] }];
  });
  return { ...ledger, loops, findings };
}

function applyToLoop(
  ledger: Ledger,
  loop: Loop,
  event: EventOf<"asked" | "answered" | "failed" | "concluded" | "rejudged" | "ended">,
): void {
  const round = "round" in event ? loop.pending.find(({ id }) => id === event.round) : undefined;
  if (event.type === "asked" && round) {
    round.requests[event.request.turn] = event.request;
    loop.place = event.request.place;
  } else if (event.type === "answered") noteAnswer(ledger, loop, round, event);
  else if (event.type === "failed" && round) round.failure = event.failure;
  else if (event.type === "concluded" && round) concludeRound(ledger, loop, round, event);
  else if (event.type === "ended") endLoop(ledger, loop, event.why);
  else if (event.type === "rejudged" && loop.judgement) {
    Object.assign(loop.judgement, { verdict: event.verdict, noProofs: event.noProofs, isStale: event.isStale });
    loop.briefing.until = event.until;
  }
}

function takeOver(ledger: Ledger, { loops, findings }: EventOf<"taken-over">): void {
  const ids = new Set(loops.map(({ id }) => id));
  ledger.loops = [...ledger.loops.filter(({ id }) => !ids.has(id)), ...loops];
  ledger.findings = [...ledger.findings.filter(({ loop }) => !ids.has(loop)), ...findings];
  for (const { id } of findings) ledger.nextNumber = Math.max(ledger.nextNumber, numberOf(id) + 1);
}

function noteClaim(ledger: Ledger, { id, as, note }: EventOf<"claimed">): void {
  const entry = ledger.findings.find((each) => each.id === id);
  if (!entry) return;
  entry.note = note || null;
  entry.isClaimNew = as !== "accepted";
  if (as === "accepted") entry.status = "accepted";
  else entry.claim = as;
  // A claim on an accepted finding takes the acceptance back.
  if (as !== "accepted" && entry.status === "accepted") entry.status = "open";
  remember(ledger, entry, { event: as === "fixed" ? "claimed-fixed" : as, note: note || undefined });
}

function beginRound(ledger: Ledger, { loop: id, scope, briefing, olderBranches, round }: EventOf<"began">): void {
  const seen = { changes: [], hunks: [] };
  const fresh: Loop = {
    id,
    scope,
    briefing,
    rounds: 0,
    pending: [],
    seen,
    turns: [],
    olderBranches,
    formerBranches: [],
  };
  const known = loopById(ledger, id);
  const loop = known ?? fresh;
  if (known?.ended) {
    for (const entry of findingsOf(ledger, known)) if (entry.status === "abandoned") reopen(ledger, entry);
  }
  const progress = { requests: [], answers: [], listed: [], closed: [], unchecked: [], seenHunks: [], isBlind: false };
  loop.pending = [...loop.pending.filter(({ failure }) => !failure), { ...round, ...progress }];
  loop.scope = scope;
  loop.briefing = briefing;
  loop.ended = undefined;
  ledger.loops = [...ledger.loops.filter((each) => each !== loop), loop];
}

/** An answer's findings count even if its round can give no verdict any more. */
function noteAnswer(ledger: Ledger, loop: Loop, round: Round | undefined, event: EventOf<"answered">): void {
  const { assessment, reply, quote, seenHunks, reviewer, model, tokens } = event;
  const listed = assessment.findings.map(({ id }) => id);
  const entries = new Map(ledger.findings.map((entry) => [entry.id, entry]));
  const paths = new Set(round?.subject.changes.map(({ path }) => path));
  const listedEarlier = new Set(round?.listed);
  for (const finding of assessment.findings) {
    const entry = entries.get(finding.id) ?? raise(ledger, loop, finding, reviewer);
    if (entries.has(finding.id)) listAgain(ledger, loop, entry, finding, listedEarlier.has(finding.id));
    entry.isAboutChange = entry.file !== null && paths.has(entry.file);
    if (loop.ended && isListed(entry)) entry.status = "abandoned";
  }
  loop.turns.push({ round: event.round, reply, reviewer, model, tokens });
  if (!round) return;

  round.listed = [...new Set([...round.listed, ...listed])];
  if (round.answers.length !== event.turn) return;
  const isUnreadable = assessment.kind === "unreadable";
  const text = isUnreadable ? assessment.reason : assessment.summary;
  round.answers.push({ kind: assessment.kind, listed, text, findsFault: isUnreadable && assessment.findsFault, quote });
  round.seenHunks = [...round.seenHunks, ...(seenHunks ?? [])];
  round.isBlind ||= seenHunks === null;
  if (assessment.kind !== "findings") return;
  round.closed = [...round.closed, ...assessment.closed];
  round.unchecked = [...new Set([...round.unchecked, ...assessment.unchecked])];
}

function raise(ledger: Ledger, loop: Loop, finding: Finding, foundBy: string): Entry {
  const entry: Entry = {
    ...finding,
    loop: loop.id,
    foundBy,
    status: "open",
    claim: null,
    note: null,
    isClaimNew: false,
    isAboutChange: false,
    proof: null,
    history: [{ round: loop.rounds + 1, event: "raised", title: finding.title, severity: finding.severity }],
  };
  ledger.findings.push(entry);
  ledger.nextNumber = Math.max(ledger.nextNumber, numberOf(finding.id) + 1);
  return entry;
}

function listAgain(ledger: Ledger, loop: Loop, entry: Entry, finding: Finding, isSameRound: boolean): void {
  // The author held or accepted what they knew of. One that has got worse is theirs to weigh again.
  const hasWorsened = !isAtLeast(entry.severity, finding.severity);
  if (entry.status === "accepted" && !hasWorsened) return;
  const wasClosed = entry.status === "fixed" || entry.status === "withdrawn";
  if (wasClosed || (hasWorsened && entry.claim !== "fixed")) Object.assign(entry, { claim: null, note: null });

  const isFrozen = isBinding(entry.proof);
  const repro = isFrozen ? entry.repro : (finding.repro ?? entry.repro);
  if (repro?.command !== entry.repro?.command || repro?.shows !== entry.repro?.shows) entry.proof = null;
  Object.assign(entry, finding, { repro, loop: loop.id, status: standingStatus(entry) });
  if (!isSameRound)
    remember(ledger, entry, { event: "listed-again", title: finding.title, severity: finding.severity });
}

function noteProof(ledger: Ledger, { id, proof }: EventOf<"proved">): void {
  const entry = ledger.findings.find((each) => each.id === id);
  if (!entry) return;
  const failsAgain = isBinding(entry.proof) && (proof.status === "reproduced" || proof.status === "still-fails");
  entry.proof = proof;
  if (!failsAgain) return;
  if (entry.claim === "held") entry.claim = null;
  if (entry.status === "fixed" || entry.status === "held") reopen(ledger, entry);
  else if (entry.claim === "fixed" && entry.isClaimNew) {
    entry.isClaimNew = false;
    remember(ledger, entry, { event: "refuted" });
  }
}

function concludeRound(ledger: Ledger, loop: Loop, round: Round, event: EventOf<"concluded">): void {
  const closed = new Map(event.closed.map((closing) => [closing.id, closing]));
  const weighed = new Set([...round.claimedFixed, ...round.mustAddress]);
  for (const entry of ledger.findings) {
    const closing = closed.get(entry.id);
    if (closing) {
      entry.status = closing.as;
      remember(ledger, entry, { event: closing.as, note: closing.why || undefined });
    } else if (weighed.has(entry.id) && isListed(entry)) entry.status = standingStatus(entry);
    if (weighed.has(entry.id)) entry.isClaimNew = false;
  }
  loop.rounds++;
  loop.judgement = event.judgement;
  loop.seen = event.seen;
  // A round that began earlier is about older content, so its verdict must not come after this one.
  loop.pending = loop.pending.slice(loop.pending.indexOf(round) + 1);
  ledger.reminder = undefined;
}

function endLoop(ledger: Ledger, loop: Loop, why: NonNullable<Loop["ended"]>): void {
  loop.ended = why;
  loop.pending = [];
  if (why === "moved") ledger.findings = ledger.findings.filter((entry) => entry.loop !== loop.id);
  for (const entry of findingsOf(ledger, loop).filter(isListed)) {
    entry.status = "abandoned";
    entry.history.push({ round: loop.rounds, event: "abandoned" });
  }
}

function reopen(ledger: Ledger, entry: Entry): void {
  entry.status = standingStatus(entry);
  remember(ledger, entry, { event: "reopened" });
}

/** What happens between two verdicts belongs to the round of the second. */
function remember(ledger: Ledger, entry: Entry, happening: Omit<Entry["history"][number], "round">): void {
  entry.history.push({ round: (loopById(ledger, entry.loop)?.rounds ?? 0) + 1, ...happening });
}
