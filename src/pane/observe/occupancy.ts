// Whether we may paste. It follows from the turn's state, so the two cannot disagree.
import type { Dialog } from "../../base/problems.ts";
import { FLICKER_MS, MID_TURN_DOUBT_MS } from "../../base/timings.ts";
import { draftOf, hasBeenStill, hasEnded, isLatestTurn, type Observation, sentToThisProcess } from "./observation.ts";
import { certainDialog, turnState } from "./turn-state.ts";

export type Occupancy =
  | { is: "free" }
  /** A turn is running, or a message is on its way to start one. */
  | { is: "busy" }
  | { is: "blocked"; dialog: Dialog; holdsUpTurn: boolean }
  | { is: "starting" }
  | { is: "exited" }
  /** More looks will tell. */
  | { is: "unsure" };

export function occupancy(observation: Observation): Occupancy {
  const { activity, isClosed, pane, sent, logged } = observation;
  if (isClosed || activity.state === "exited") return { is: "exited" };
  if (activity.state === "working") return { is: hasJustEnded(observation) ? "unsure" : "busy" };
  // A turn that an earlier process left open in the log is over. With no message of ours, the script may have sent one.
  const hasTurn = sent ? sentToThisProcess(observation) !== undefined : pane.tags.baseline !== "";
  const isTurnOpen = hasTurn && logged.turn?.state === "running";
  if (activity.state === "needs-input") {
    const dialog = certainDialog(observation);
    if (dialog) return { is: "blocked", dialog, holdsUpTurn: activity.midTurn || isTurnOpen };
    return { is: isTurnOpen && activity.doubtful ? "busy" : "unsure" };
  }

  const state = hasTurn ? turnState(observation).is : "none";
  if (state === "delivering" || state === "running" || state === "unended") return { is: "busy" };
  if (activity.state === "starting") return { is: "starting" };
  // An end in the log frees the pane at once. The captures that `settling` waits for are for reading the screen.
  if (state === "settling" && !hasEnded(logged)) return { is: "unsure" };
  return { is: draftOf(observation) === "" || hasBeenStill(observation, FLICKER_MS) ? "free" : "unsure" };
}

/** Whether there is a turn that a relaunch would end, and that `interrupt` would stop. */
export function holdsTurn(state: Occupancy): boolean {
  return state.is === "busy" || (state.is === "blocked" && state.holdsUpTurn);
}

/** Whether the pane's latest turn is ours, and has ended in the log. */
export function hasOwnTurnEnded(observation: Observation): boolean {
  return sentToThisProcess(observation) !== undefined && isLatestTurn(observation) && hasEnded(observation.logged);
}

/** The same, so lately that a slow screen may still be showing the turn. */
function hasJustEnded(observation: Observation): boolean {
  const { logged, ageMs } = observation;
  if (!hasOwnTurnEnded(observation)) return false;
  return ageMs - (logged.turn?.durationMs ?? 0) < MID_TURN_DOUBT_MS;
}
