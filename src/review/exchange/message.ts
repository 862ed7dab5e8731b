// Gets a reviewer ready for a round's next message. Nothing is sent, since a request must be on record first.
import { checksum } from "../../base/text.ts";
import type { AnswerLocation, ConversationChoice, Prompt, Reviewer } from "../../reviewer/index.ts";
import type { Request } from "../core/records.ts";
import type { FollowUp } from "../core/round.ts";
import { type Brief, type FollowUpInput, followUp, roundBrief } from "./brief.ts";
import type { Page } from "./patch.ts";
import type { PlannedRound } from "./prepare-round.ts";

export interface PreparedMessage {
  prompt: Prompt;
  /** What the ledger keeps of it. */
  request: Request;
}

/** A second look has a new conversation, in which repeated calls go on until it has seen all. */
export function conversationFor({ name }: Reviewer, { work, loop, round }: PlannedRound): ConversationChoice {
  if (!round.isSecondLook)
    return { is: "of-work", earlier: loop?.place ?? work.loops.findLast(({ place }) => place)?.place };
  const begun = loop?.secondLook?.place;
  return begun?.reviewer === name ? { is: "of-work", earlier: begun } : { is: "new" };
}

/** Undefined if the reviewer was busy, since all may have changed during the wait. */
export async function prepareBrief(
  reviewer: Reviewer,
  planned: PlannedRound,
  conversation: ConversationChoice,
): Promise<(PreparedMessage & { pages: Page[] }) | undefined> {
  const { briefed, native, images, folder, scope, root } = planned;
  const isShort = briefed !== undefined && conversation.is === "of-work";
  const brief = roundBrief(planned, isShort ? "short" : "whole");
  const proofs = { round: planned.round.id, files: planned.proofFiles };
  const prompt = { text: brief.text, native, images, folder, start: scope.start, proofs };
  const { place, hasWaited } = await reviewer.prepare(prompt, conversation);
  if (hasWaited) return undefined;

  const briefs = briefedAs(place, brief);
  // The conversation has turned out to be another, or its instructions have changed.
  if (isShort && briefs !== briefed) {
    return prepareBrief(reviewer, { ...planned, briefed: undefined }, { is: "of-work", earlier: place });
  }
  const remembers = !native && place.conversation !== "";
  const { shown, pages } = brief;
  return {
    prompt,
    pages,
    request: { turn: 0, purpose: "brief", place, root, shown, briefs: remembers ? briefs : undefined },
  };
}

/** Undefined if the reviewer was busy. */
export async function prepareFollowUp(
  reviewer: Reviewer,
  question: FollowUp,
  input: FollowUpInput,
  root: string,
): Promise<PreparedMessage | undefined> {
  const { round, folder } = input;
  const { text, shown } = followUp(question, input);
  const prompt = { text, folder, start: round.subject.start };
  const { place, hasWaited } = await reviewer.prepare(prompt, { is: "of-work", earlier: round.requests[0]?.place });
  if (hasWaited) return undefined;
  return { prompt, request: { turn: round.answers.length, purpose: question.purpose, place, root, shown } };
}

/** Equal for two briefs with the same instructions, in the same conversation. */
function briefedAs({ reviewer, conversation }: AnswerLocation, { instructions }: Brief): string {
  return checksum(JSON.stringify([reviewer, conversation, instructions]));
}
