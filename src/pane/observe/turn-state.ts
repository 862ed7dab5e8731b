// What became of our message. This is the only place that decides it, and it reads no disk and no clock.
import type { Dialog, Source, TurnFailure } from "../../base/problems.ts";
import { lastLines } from "../../base/text.ts";
import { DOUBT_MS, FLICKER_MS, MID_TURN_DOUBT_MS, REACTION_MS, SCREEN_ONLY_MS } from "../../base/timings.ts";
import { classifyError, type TurnError } from "../../codex/errors.ts";
import { draftMatches, firstLettersOf } from "../../codex/input.ts";
import { answerOf, isCompaction, type Turn } from "../../codex/log/turn.ts";
import { baselineOf, draftOf, hasBeenStill, mayYetStart, type Observation, sentToThisProcess } from "./observation.ts";

export type TurnState =
  /** Nothing has been sent, and the pane is at rest. */
  | { is: "none" }
  /** Our Enter has been pressed, and nothing shows yet that a turn has started. */
  | { is: "delivering" }
  | { is: "lost" }
  | { is: "running"; step?: string }
  /** The log has no end for it, though Codex has long been idle. Only `interrupt` frees the pane. */
  | { is: "unended" }
  | { is: "blocked"; dialog: Dialog }
  /** It looks over, but the screen has not been still for long enough. */
  | { is: "settling" }
  | { is: "answered"; source: Source; turn?: Turn }
  | { is: "failed"; failure: TurnFailure };

const SETTLING: TurnState = { is: "settling" };
const DELIVERING: TurnState = { is: "delivering" };

export function turnState(observation: Observation): TurnState {
  const { activity, pane } = observation;
  const { turn, intruded, provisional } = observation.logged;
  const isOpen = !turn || turn.state === "running";
  if (intruded) return failed({ code: "interrupted", detail: "typed-into" });
  if (isOpen && wasGivenUp(observation)) return failed({ code: "interrupted" });
  if (isProcessGone(observation) && (isOpen || provisional)) {
    return failed({ code: "exited", quote: activity.state === "exited" ? lastLines(observation.text) : undefined });
  }
  if (turn && !isOpen) return stateOfEnded(observation, turn);

  const dialog = certainDialog(observation);
  if (dialog) return { is: "blocked", dialog };
  if (activity.state === "working") return { is: "running", step: turn?.step };
  if (turn) {
    const isUnended = activity.state === "idle" && hasBeenStill(observation, MID_TURN_DOUBT_MS);
    if (!isUnended) return { is: "running", step: turn.step };
    // If nothing was ever sent, the pane is free, and `interrupt` has nothing to do.
    return pane.tags.baseline === "" ? failed({ code: "no-answer" }) : { is: "unended" };
  }
  if (activity.state === "idle") return stateByScreen(observation);
  return mayYetStart(observation) ? DELIVERING : SETTLING;
}

/** The dialog that is showing, once it has stood for too long to be a redraw. */
export function certainDialog(observation: Observation): Dialog | undefined {
  const { activity, logged } = observation;
  if (activity.state !== "needs-input") return undefined;
  // What holds up a running turn says so in the title.
  const isMidTurn = logged.turn
    ? logged.turn.state === "running" && !isProcessGone(observation)
    : isTextOnItsWay(observation);
  const doubtMs = isMidTurn ? MID_TURN_DOUBT_MS : DOUBT_MS;
  return hasBeenStill(observation, activity.doubtful ? doubtMs : FLICKER_MS) ? activity.dialog : undefined;
}

/** Why a turn that has ended has no answer. */
export function failureOfTurn(turn: Turn): TurnFailure | undefined {
  if (turn.messages.length > 1) return { code: "interrupted", detail: "typed-into" };
  if (turn.state === "cut") return { code: "exited" };
  if (turn.state === "aborted") return { code: "interrupted" };
  if (turn.error) return failureOfError(turn.error, turn);
  if (isCompaction(turn)) return undefined;
  return answerOf(turn) === undefined ? { code: "no-answer" } : undefined;
}

/** Whether our message is still, or again, in the composer. */
export function isInComposer(observation: Observation): boolean {
  return observation.sent !== undefined && draftMatches(draftOf(observation), observation.sent.sketch);
}

function stateOfEnded(observation: Observation, turn: Turn): TurnState {
  const { activity, logged } = observation;
  const isOnScreen = !isProcessGone(observation) && !logged.overtaken;
  const isAtRest = activity.state === "idle" || activity.state === "needs-input";
  const isSettled = isAtRest && hasBeenStill(observation, logged.provisional ? SCREEN_ONLY_MS : 0);
  if (isOnScreen && !isSettled) return SETTLING;

  const failure = failureOfTurn(turn);
  if (failure) return failed(failure);
  if (logged.provisional && activity.state === "needs-input") {
    const dialog = certainDialog(observation);
    return dialog ? { is: "blocked", dialog } : SETTLING;
  }
  return { is: "answered", source: "log", turn };
}

/** The pane is idle, and the log knows of no turn of ours. */
function stateByScreen(observation: Observation): TurnState {
  const { pane, sent, thread, ending, ageMs } = observation;
  const { silent, overtaken } = observation.logged;
  if (pane.tags.baseline === "")
    return hasBeenStill(observation, thread ? 0 : SCREEN_ONLY_MS) ? { is: "none" } : SETTLING;
  const isStill = hasBeenStill(observation, SCREEN_ONLY_MS);
  if (sent?.kind === "command") {
    if (ageMs < REACTION_MS) return DELIVERING;
    return isStill ? { is: "answered", source: "screen" } : SETTLING;
  }
  if (overtaken) return isStill ? failed({ code: "interrupted", detail: "replaced" }) : SETTLING;

  if (sent && (silent || baselineOf(observation) === sent.baseline)) {
    if (mayYetStart(observation)) return DELIVERING;
    return isStill ? { is: "lost" } : SETTLING;
  }
  // A first turn has no log yet, and the screen also moves as start-up draws its notices.
  const isToAnother = ending.kind === "answer" && sent?.opening?.startsWith(firstLettersOf(ending.to ?? "")) === false;
  const showsOutcome =
    ending.kind === "error" || (ending.kind === "answer" && !isToAnother) || isInComposer(observation);
  if (!showsOutcome && mayYetStart(observation)) return DELIVERING;
  if (!isStill) return SETTLING;
  if (isInComposer(observation)) return failed({ code: "interrupted" });
  if (ending.kind === "error") return failed(failureOfError(ending));
  if (showsOutcome) return { is: "answered", source: "screen" };
  return failed({ code: "no-answer", detail: ending.kind === "nothing" ? undefined : "not-on-screen" });
}

function isTextOnItsWay(observation: Observation): boolean {
  const sent = sentToThisProcess(observation);
  return sent !== undefined && sent.kind !== "command" && mayYetStart(observation);
}

/** `interrupt` has ended the turn's process, so the log has no end for it. */
function wasGivenUp(observation: Observation): boolean {
  const { baseline, given_up } = observation.pane.tags;
  const isNoOtherRunning = isProcessGone(observation) || observation.activity.state === "idle";
  return baseline !== "" && given_up === baseline && isNoOtherRunning;
}

/** The process that had the turn has ended. */
function isProcessGone(observation: Observation): boolean {
  const { isClosed, activity, sent } = observation;
  return isClosed || activity.state === "exited" || (sent !== undefined && !sentToThisProcess(observation));
}

function failureOfError(error: TurnError, turn?: Turn): TurnFailure {
  const { code, retryable } = classifyError(error);
  if (code === "interrupted") return { code };
  const spent =
    turn?.limits?.filter(({ usedPercent }) => usedPercent >= 100).map(({ resetsAt }) => resetsAt ?? 0) ?? [];
  return { code, retryable, quote: error.message, resetsAt: Math.max(0, ...spent) || undefined };
}

function failed(failure: TurnFailure): TurnState {
  return { is: "failed", failure };
}
