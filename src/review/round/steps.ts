// What a round does next. This is where `clean` is decided, from the round's record alone.

import type { Hunk } from "../change/hunks.ts";
import type { Closing } from "../core/finding.ts";
import type { Entry, Ledger, Loop, Request, Round, RoundFailure } from "../core/records.ts";
import { blocks, findingsOf, isListed, standingStatus } from "../core/standing.ts";
import { inBatches } from "../exchange/pages.ts";
import { type Reading, unseenHunks } from "./reading.ts";

export type Question =
  | { purpose: "brief" }
  | { purpose: "repair"; reason: string }
  | { purpose: "silence"; findings: Entry[] }
  | { purpose: "unseen"; hunks: Hunk[]; more: number };

export type Step =
  | { is: "ask"; question: Question }
  | { is: "collect"; request: Request; question?: Question }
  | { is: "fail"; failure: RoundFailure }
  | { is: "conclude" };

const MESSAGE_BYTES = 80_000;
const MOST_UNSEEN_MESSAGES = 3;

export function nextStep(ledger: Ledger, loop: Loop, round: Round, reading: Reading): Step {
  const step = afterAnswers(ledger, loop, round, reading);
  const request = round.requests[round.answers.length];
  // The question comes along, for when the request turns out never to have arrived.
  return request ? { is: "collect", request, question: step.is === "ask" ? step.question : undefined } : step;
}

/** The findings that this round closes, if it comes to a verdict. */
export function closingsOf(ledger: Ledger, round: Round): Closing[] {
  const stated = new Map(round.closed.map((closing) => [closing.id, closing]));
  const [mayClose, listed, claimed] = [new Set(round.mayClose), new Set(round.listed), new Set(round.claimedFixed)];
  return ledger.findings
    .filter(
      (entry) => (isListed(entry) || entry.status === "abandoned") && mayClose.has(entry.id) && !listed.has(entry.id),
    )
    .flatMap(({ id }) => stated.get(id) ?? (claimed.has(id) ? { id, as: "fixed" as const, why: "" } : []));
}

/** The loop's findings as they stand once these are closed and the author's holds have been heard. */
export function findingsAfter(ledger: Ledger, loop: Loop, closings: Closing[]): Entry[] {
  const closed = new Map(closings.map(({ id, as }) => [id, as]));
  return findingsOf(ledger, loop).map((entry) => {
    return { ...entry, status: closed.get(entry.id) ?? (isListed(entry) ? standingStatus(entry) : entry.status) };
  });
}

function afterAnswers(ledger: Ledger, loop: Loop, round: Round, reading: Reading): Step {
  const ask = (question: Question): Step => ({ is: "ask", question });
  const purposes = round.answers.map((_, turn) => round.requests[turn]?.purpose);
  const last = round.answers.at(-1);
  if (!last) return ask({ purpose: "brief" });
  if (last.kind === "not-reviewed") return { is: "fail", failure: { is: "not-read", quote: last.text } };

  const repaired = purposes.at(-1) === "repair" ? round.answers.at(-2) : undefined;
  if (last.kind === "unreadable") {
    if (!repaired) return ask({ purpose: "repair", reason: last.text });
    return { is: "fail", failure: { is: "unreadable", reason: last.text, quote: last.quote } };
  }
  if (repaired?.findsFault && last.listed.length === 0) {
    const reason = `${repaired.text}, and its second try lists nothing`;
    return { is: "fail", failure: { is: "unreadable", reason, quote: repaired.quote } };
  }

  const findings = findingsAfter(ledger, loop, closingsOf(ledger, round));
  const unaddressed = new Set(round.mustAddress).difference(new Set(round.listed));
  const silent = findings.filter((entry) => isListed(entry) && unaddressed.has(entry.id));
  if (silent.length > 0 && !purposes.includes("silence")) return ask({ purpose: "silence", findings: silent });
  if (findings.some((entry) => blocks(entry, loop.briefing.until)) || round.isBlind) return { is: "conclude" };

  const unseen = unseenHunks(reading, round.seenHunks);
  const [hunks, ...rest] = inBatches(unseen, MESSAGE_BYTES);
  if (!hunks) return { is: "conclude" };
  if (purposes.filter((purpose) => purpose === "unseen").length < MOST_UNSEEN_MESSAGES) {
    return ask({ purpose: "unseen", hunks, more: rest.length });
  }
  return {
    is: "fail",
    failure: { is: "unseen", paths: pathsOf(unseen), fitting: pathsThatFit(reading, pathsOf(unseen)) },
  };
}

export function pathsOf(hunks: Hunk[]): string[] {
  return [...new Set(hunks.map(({ path }) => path))];
}

/** As many of the paths as a round of their own could be shown in full. */
function pathsThatFit(reading: Reading, paths: string[]): string[] {
  const fitting: string[] = [];
  let hunks: Hunk[] = [];
  for (const file of reading.files.filter(({ path }) => paths.includes(path)).slice(0, 20)) {
    const together = [...hunks, ...unseenHunks({ files: [file] }, [])];
    if (inBatches(together, MESSAGE_BYTES).length > MOST_UNSEEN_MESSAGES) continue;
    fitting.push(file.path);
    hunks = together;
  }
  return fitting;
}
