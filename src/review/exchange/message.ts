// Prepares a reviewer for a round's next message. Nothing is sent from here, because a request must be recorded first.
import { checksum } from "../../base/text.ts";
import type { AnswerLocation, ConversationChoice, Prompt, Reviewer } from "../../reviewer/index.ts";
import type { Request } from "../core/records.ts";
import type { FollowUp } from "../core/round.ts";
import { type Brief, type FollowUpInput, followUp, roundBrief } from "./brief.ts";
import type { Page } from "./patch.ts";
import type { PlannedRound } from "./prepare-round.ts";

export interface PreparedMessage {
  prompt: Prompt;
  /** The ledger's record of the message. */
  request: Request;
}

/**
 * Chooses the conversation for a round. A second look starts a new conversation, which repeated calls continue until
 * the reviewer has seen the whole change.
 */
export function conversationFor({ name }: Reviewer, { work, loop, round }: PlannedRound): ConversationChoice {
  if (!round.isSecondLook)
    return { is: "of-work", earlier: loop?.place ?? work.loops.findLast(({ place }) => place)?.place };
  const begun = loop?.secondLook?.place;
  return begun?.reviewer === name ? { is: "of-work", earlier: begun } : { is: "new" };
}

/**
 * Prepares a round's brief. Returns undefined if the reviewer was busy, because anything may have changed during the
 * wait.
 */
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
  // A short brief is not enough if the conversation turned out to be a different one, or if its instructions changed.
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

/** Prepares a follow-up message. Returns undefined if the reviewer was busy. */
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

/** Returns a digest that is the same for two briefs with the same instructions in the same conversation. */
function briefedAs({ reviewer, conversation }: AnswerLocation, { instructions }: Brief): string {
  return checksum(JSON.stringify([reviewer, conversation, instructions]));
}
