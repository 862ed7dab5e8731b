// The idle contract: what the three witnesses must say before a turn counts as over.
import { Failure } from "../base/failure.ts";
import { self } from "../base/shell.ts";
import type { Streak } from "../base/time.ts";
import { draftMatches, openingOf } from "../codex/input.ts";
import { answerOf, isCompaction, type Turn } from "../codex/log/turn.ts";
import { DELIVERY_MS, hasMoved, notDelivered, SCREEN_ONLY_MS } from "./delivery.ts";
import { exited, interrupted, needsInput, turnFailed } from "./failures.ts";
import type { Sent } from "./tags.ts";
import { DOUBT_MS, draftOf, isAtRest, type View } from "./view.ts";
import type { Testimony } from "./witness.ts";

export interface Evidence extends Testimony {
  /** The latest look that found the pane. */
  view: View;
  /** The process that had the turn has ended. */
  gone: boolean;
  sent?: Sent;
  /** How long the pane has looked as it does now. */
  still: Streak;
}

/** Undefined while the turn goes on, or while it is too early to say. */
export type Judgement = "done" | Failure | undefined;

export const IDENTICAL_CAPTURES = 3;
/** Codex logs the end of a turn before it shows Ready. If this long passes, it is not going to. */
const UNLOGGED_END_MS = 10_000;

export function judge(evidence: Evidence): Judgement {
  const { view, turn, gone, intruded, provisional } = evidence;
  if (intruded) return interrupted("Somebody else typed into our turn, so its answer is not to our message alone.");
  if (gone && (!turn || turn.state === "running" || provisional)) return exited(view);
  if (turn && turn.state !== "running") return judgeEnded(evidence, turn);

  const { activity } = view;
  // What holds up a running turn says so in the title. Drawing a huge message hides the cursor for seconds.
  const doubtMs = turn ? UNLOGGED_END_MS : DOUBT_MS;
  if (activity.state === "needs-input" && heldStill(evidence, activity.doubtful ? doubtMs : 0)) {
    return needsInput(view, activity.dialog, "Codex is asking for a decision.");
  }
  if (activity.state !== "idle") return undefined;
  if (!turn) return judgeByScreen(evidence);
  if (!heldStill(evidence, UNLOGGED_END_MS)) return undefined;
  return new Failure("no-log", "Codex is idle, but its log has no end for the turn.", {
    next: self("capture", view.pane.id),
  });
}

/** Why a turn that has ended has no answer, going by the log and by the screen if that still shows the turn. */
export function failureOf(view: View, turn: Turn, onScreen: boolean): Failure | undefined {
  if (turn.state === "cut") return exited(view);
  if (turn.state === "aborted") return interrupted();
  if (turn.error) return turnFailed(view, turn.error);
  if (isCompaction(turn)) return undefined;
  const answered = answerOf(turn) !== undefined;
  // Old versions log a failed turn like one with no last message, and show the cause only on the screen.
  const isInDoubt = !(answered && (turn.lastMessage || turn.native));
  if (onScreen && isInDoubt && view.ending.kind === "error") return turnFailed(view, view.ending);
  return answered ? undefined : noAnswer();
}

function judgeEnded(evidence: Evidence, turn: Turn): Judgement {
  const { view, gone, overtaken, provisional } = evidence;
  const { activity } = view;
  if (!gone && !overtaken && !(isAtRest(view) && heldStill(evidence, provisional ? SCREEN_ONLY_MS : 0)))
    return undefined;

  const failure = failureOf(view, turn, !gone && !overtaken);
  if (provisional && !failure && activity.state === "needs-input") {
    return needsInput(view, activity.dialog, "Codex is asking for a decision.");
  }
  return failure ?? "done";
}

/** The pane is idle, and the log knows of no turn of ours. */
function judgeByScreen(evidence: Evidence): Judgement {
  const { view, sent, silent, overtaken } = evidence;
  if (view.pane.tags.baseline === "") return heldStill(evidence, view.thread ? 0 : SCREEN_ONLY_MS) ? "done" : undefined;
  if (!heldStill(evidence, SCREEN_ONLY_MS)) return undefined;
  if (sent?.kind === "command") return "done";
  if (overtaken) return interrupted("Somebody else's message took the place of ours.");

  if (sent && (silent || !hasMoved(view, sent) || draftMatches(draftOf(view), sent.sketch))) {
    // Old versions put the message back into the composer when its turn is stopped early.
    if (!silent && hasMoved(view, sent)) return interrupted();
    return Date.now() - sent.at > DELIVERY_MS ? notDelivered(view, sent) : undefined;
  }
  const { ending } = view;
  if (ending.kind === "error") return turnFailed(view, ending);
  const isToAnother = ending.kind === "answer" && sent?.opening?.startsWith(openingOf(ending.to ?? "")) === false;
  if (ending.kind === "unseen" || isToAnother) {
    return new Failure("no-answer", "Codex is idle, but the screen shows no answer to our message.", {
      next: self("capture", view.pane.id),
    });
  }
  return ending.kind === "answer" ? "done" : noAnswer();
}

function heldStill({ still }: Evidence, ms: number): boolean {
  return still.length >= IDENTICAL_CAPTURES && still.ms >= ms;
}

function noAnswer(): Failure {
  return new Failure("no-answer", "The turn ended without an answer.", { next: "repeat the call" });
}
