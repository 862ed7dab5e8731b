// Applies events to a single finding, which can be raised, listed again, claimed and proved.
import { withCancellations } from "./cancel.ts";
import type { EventOf } from "./events.ts";
import { type Finding, isAtLeast } from "./finding.ts";
import { isFailing, isSameRepro, proofsOf, withLeadFirst } from "./proof.ts";
import type { Ledger, Loop } from "./records.ts";
import { loopById, standingStatus } from "./standing.ts";
import type { TrackedFinding } from "./tracked-finding.ts";

type Happening = Omit<TrackedFinding["history"][number], "round">;

export function raised(
  loop: Loop,
  finding: Finding,
  { round, reviewer, onFixLines }: EventOf<"answered">,
): TrackedFinding {
  const { id, title, severity } = finding;
  return {
    ...finding,
    key: id,
    loop: loop.id,
    raisedIn: round,
    origin: onFixLines?.includes(id) ? "fix" : "change",
    foundBy: reviewer,
    status: "open",
    claim: null,
    note: null,
    isClaimNew: false,
    isAboutChange: false,
    proof: null,
    history: [{ round: loop.rounds + 1, event: "raised", title, severity }],
  };
}

export function listedAgain(
  ledger: Ledger,
  loop: Loop,
  old: TrackedFinding,
  listed: Finding,
  isRepeat: boolean,
): TrackedFinding {
  // A hold or an acceptance covers only the severity that the author knew of. If that rises, the author decides again.
  const hasWorsened = !isAtLeast(old.severity, listed.severity);
  if (old.status === "accepted" && !hasWorsened) return old;
  const wasClosed = old.status === "fixed" || old.status === "withdrawn";
  const { claim, note } = wasClosed || (hasWorsened && old.claim !== "fixed") ? { claim: null, note: null } : old;
  const repro = listed.repro ?? old.repro;
  // A proof that has reproduced still counts alongside a new proof. Any other proof is replaced.
  const kept = proofsOf(old).filter((proof) => proof.hasReproduced || (repro && isSameRepro(proof, repro)));
  const { proof = null, otherProofs } = withLeadFirst(kept) ?? {};
  const failure =
    (isRepeat && old.history.length === 1 ? listed.failure : old.failure) ?? listed.failure ?? old.failure;
  const reply = listed.failure && listed.failure !== failure ? listed.failure : undefined;
  const words = { ...listed, failure, reply, fix: listed.fix ?? old.fix };
  const status = standingStatus({ claim });
  const finding = { ...old, ...words, id: old.id, loop: loop.id, claim, note, repro, proof, otherProofs, status };
  const { title, severity } = listed;
  return isRepeat ? finding : withHistoryEntry(ledger, finding, { event: "listed-again", title, severity });
}

export function afterClaim(ledger: Ledger, old: TrackedFinding, { as, note }: EventOf<"claimed">): TrackedFinding {
  // Any other claim on an accepted finding takes the acceptance back.
  const status = old.status === "accepted" ? "open" : old.status;
  const claimed: TrackedFinding =
    as === "accepted" ? { ...old, status: as, isClaimNew: false } : { ...old, status, claim: as, isClaimNew: true };
  const event = as === "fixed" ? "claimed-fixed" : as;
  return withHistoryEntry(ledger, { ...claimed, note: note || null }, { event, note: note || undefined });
}

export function afterProof(ledger: Ledger, old: TrackedFinding, event: EventOf<"proved">): TrackedFinding {
  const { loop = old.loop, isResultOnly } = event;
  // If two callers ran a new proof at the same time, the result in which it reproduced takes precedence.
  const earlier = proofsOf(old).filter(({ hasReproduced }) => hasReproduced);
  const given = proofsOf(event).filter(
    (proof) => proof.hasReproduced || !earlier.some((each) => isSameRepro(each, proof)),
  );
  const untouched = earlier.filter((proof) => !given.some((each) => isSameRepro(each, proof)));
  const { proof = event.proof, otherProofs } = withLeadFirst([...given, ...untouched]) ?? {};
  const proved = { ...old, proof, otherProofs };
  const failsAgain = proofsOf(event).some((each) => isFailing(each) && earlier.some((was) => isSameRepro(was, each)));
  if (!failsAgain || isResultOnly || old.status === "accepted" || old.status === "withdrawn") return proved;
  const finding = afterFailingProof(ledger, { ...proved, loop, claim: old.claim === "held" ? null : old.claim });
  const itsLoop = loopById(ledger, loop);
  const round = itsLoop?.pending.at(-1)?.id;
  return itsLoop ? withCancellations(ledger, itsLoop, finding, { round }) : finding;
}

function afterFailingProof(ledger: Ledger, finding: TrackedFinding): TrackedFinding {
  if (finding.status !== "open") return reopened(ledger, { ...finding, isClaimNew: false });
  const isRefuted = finding.claim === "fixed" && finding.isClaimNew;
  return isRefuted ? withHistoryEntry(ledger, { ...finding, isClaimNew: false }, { event: "refuted" }) : finding;
}

export function reopened(ledger: Ledger, finding: TrackedFinding): TrackedFinding {
  return withHistoryEntry(ledger, { ...finding, status: standingStatus(finding) }, { event: "reopened" });
}

/**
 * Adds an entry to a finding's history. Anything that happens between two verdicts belongs to the round of the second.
 */
export function withHistoryEntry(ledger: Ledger, finding: TrackedFinding, happening: Happening): TrackedFinding {
  const round = (loopById(ledger, finding.loop)?.rounds ?? 0) + 1;
  return { ...finding, history: [...finding.history, { round, ...happening }] };
}
