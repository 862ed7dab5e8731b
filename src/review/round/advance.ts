// Moves a pending round on, a step at a time. Any caller may do so, so a round outlives the call that began it.
import { relative, resolve } from "node:path";
import { Failure } from "../../base/failure.ts";
import { isWithin } from "../../base/files.ts";
import type { Deadline } from "../../base/time.ts";
import type { Answer, Prompt, Reviewer, RunConfined } from "../../reviewer/index.ts";
import type { Workspace } from "../change/workspace.ts";
import type { Event } from "../core/events.ts";
import type { Finding } from "../core/finding.ts";
import { identifyFindings } from "../core/identify.ts";
import type { Ledger, Request, RoundFailure } from "../core/records.ts";
import { findingsOf, findPending, loopById, type RoundId } from "../core/standing.ts";
import { readAnswer } from "../exchange/answer.ts";
import { followUp } from "../exchange/brief.ts";
import { readNativeAnswer } from "../exchange/native.ts";
import { keptReading } from "../exchange/pages.ts";
import { shelfFolder } from "../store/snapshots.ts";
import { concludeRound } from "./conclude.ts";
import { hunksReceived, type Reading } from "./reading.ts";
import { nextStep, type Question } from "./steps.ts";

/** Whoever does the work of a round. */
export interface Helpers {
  /** The reviewer of that name, or with none the default one. */
  reviewer(name: string | undefined): Reviewer;
  runConfined: RunConfined;
  /** When the call's time is up. With none, each proof has all of its own. */
  deadline?: Deadline;
  /** The call's word on proofs, which prevails over that of the call that began a round. */
  runsProofs?: boolean;
}

/**
 * `over`: it has a verdict or a failure on record, or a later round has overtaken it. `running`: the reviewer is at it.
 * `stuck`: it needs a message that this call may not send. `void`: it cannot go on, and must be begun again.
 */
export type Progress = "over" | "running" | "stuck" | "void";

const QUOTED_CHARACTERS = 4000;

export async function advanceRound(
  workspace: Workspace,
  helpers: Helpers,
  id: RoundId,
  { wait, mayAsk }: { wait: boolean; mayAsk: boolean },
): Promise<Progress> {
  const { journal } = workspace;
  const reading = keptReading(shelfFolder(journal, id.round));
  /** The turn that this call has sent itself. */
  let sent: number | undefined;
  for (;;) {
    const found = findPending(journal.read(), id);
    if (!found || found.round.failure) return "over";
    if (!reading) return "void";
    const { loop, round } = found;
    const step = nextStep(journal.ledger, loop, round, reading);
    if (step.is === "conclude") await concludeRound(workspace, helpers, id, reading);
    else if (step.is === "fail") recordFailure(workspace, id, step.failure);
    else {
      const state = step.is === "collect" ? await collect(workspace, helpers, id, step.request, reading, wait) : "lost";
      if (state === "running") return state;
      if (state === "recorded") continue;
      const turn = round.answers.length;
      if (sent === turn) throw new Failure({ cause: "round-unfinished" });
      if (!step.question || step.question.purpose === "brief") return "void";
      if (!mayAsk) return "stuck";
      const result = await askFollowUp(workspace, helpers, id, step.question);
      if (result === "void") return result;
      if (result === "sent") sent = turn;
    }
  }
}

/** Records the answer to a request, or why there is none. Its findings count even if the round is over by then. */
export async function collect(
  workspace: Workspace,
  helpers: Helpers,
  id: RoundId,
  request: Request,
  reading: Reading,
  wait: boolean,
): Promise<"recorded" | "running" | "lost"> {
  const outcome = await helpers.reviewer(request.place.reviewer).collect(request.place, { wait });
  if (outcome.is === "running" || outcome.is === "lost") return outcome.is;
  if (outcome.is === "failed") recordFailure(workspace, id, { is: "turn", ...outcome.failure }, request.turn);
  else {
    const { received } = outcome.answer;
    const seenHunks = received ? [...request.shown, ...hunksReceived(reading, received)] : null;
    workspace.journal.append((ledger) => answerEvents(workspace, ledger, id, request, outcome.answer, seenHunks));
  }
  return "recorded";
}

/** `turn` is the one that failed. If another caller has had an answer to it meanwhile, that stands. */
function recordFailure({ journal }: Workspace, id: RoundId, failure: RoundFailure, turn?: number): void {
  journal.append((ledger) => {
    const round = findPending(ledger, id)?.round;
    const isNews = round && !round.failure && (turn === undefined || turn === round.answers.length);
    return isNews ? [{ type: "failed", ...id, failure }] : [];
  });
}

async function askFollowUp(
  workspace: Workspace,
  helpers: Helpers,
  id: RoundId,
  question: Exclude<Question, { purpose: "brief" }>,
): Promise<"sent" | "overtaken" | "void"> {
  const { journal } = workspace;
  const round = findPending(journal.ledger, id)?.round;
  const first = round?.requests[0]?.place;
  if (!round || !first) return "void";
  const turn = round.answers.length;
  const folder = shelfFolder(journal, id.round);
  const prompt: Prompt = { text: followUp(question, { ledger: journal.ledger, round, turn, folder }), folder };
  const reviewer = helpers.reviewer(first.reviewer);
  const { place, hasWaited } = await reviewer.prepare(prompt, { is: "present", earlier: first });
  // A follow-up makes sense only to a model that has had the brief.
  if (place.conversation !== first.conversation) return "void";
  if (hasWaited) return "overtaken";

  const shown = question.purpose === "unseen" ? question.hunks.map((hunk) => hunk.id) : [];
  const request = { turn, purpose: question.purpose, place, shown };
  const isOurs = journal.append((ledger) =>
    findPending(ledger, id)?.round.answers.length === turn ? [{ type: "asked", ...id, request }] : [],
  );
  return isOurs && (await reviewer.send(prompt, place)) ? "sent" : "overtaken";
}

function answerEvents(
  { checkout }: Workspace,
  ledger: Ledger,
  id: RoundId,
  request: Request,
  answer: Answer,
  seenHunks: string[] | null,
): Event[] {
  const loop = loopById(ledger, id.loop);
  if (!loop || loop.turns.some(({ reply }) => reply === answer.id)) return [];
  const own = new Set(findingsOf(ledger, loop));
  const standing = ledger.findings.filter(
    (entry) => own.has(entry) || ["abandoned", "accepted"].includes(entry.status),
  );
  const previous = findPending(ledger, id)?.round.answers[request.turn - 1];
  const saved = new Set(request.purpose === "repair" ? previous?.listed : []);
  const salvaged = standing.filter(({ id, history }) => saved.has(id) && history.length === 1);

  const read = answer.native ? readNativeAnswer(answer.native, standing) : readAnswer(answer.text, standing);
  const listed = read.findings.map((finding) => fromRoot(checkout.root, finding));
  const findings = identifyFindings(listed, { standing, salvaged, nextNumber: ledger.nextNumber });
  return [
    {
      type: "answered",
      ...id,
      turn: request.turn,
      reply: answer.id,
      assessment: { ...read, findings },
      quote: read.kind === "unreadable" ? answer.text.slice(-QUOTED_CHARACTERS) : "",
      seenHunks,
      reviewer: request.place.reviewer,
      model: answer.model ?? null,
      tokens: answer.tokens ?? null,
    },
  ];
}

/** A file inside the checkout goes by its path from the root, however the reviewer spelt it. */
export function fromRoot(root: string, finding: Finding): Finding {
  if (finding.file === null || !isWithin(root, finding.file)) return finding;
  return { ...finding, file: relative(root, resolve(root, finding.file)) || "." };
}
