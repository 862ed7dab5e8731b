// What `ensure` does next, from one observation.
import type { Dialog } from "../../base/problems.ts";
import { DELIVERY_PER_SKILL_MS, DIALOG_PATIENCE_MS, DOUBT_MS, TITLE_PATIENCE_MS } from "../../base/timings.ts";
import { type StartUpDialog, startUpDialogOf } from "../../codex/dialog.ts";
import { readTitle } from "../../codex/title.ts";
import { currentThread } from "../observe/conversation.ts";
import { hasBeenStill, type Observation, sentToThisProcess } from "../observe/observation.ts";
import { holdsTurn, occupancy } from "../observe/occupancy.ts";
import { asksForSignIn } from "../observe/problems.ts";
import { launchOf } from "../observe/tags.ts";
import type { LaunchRequest } from "./launch.ts";

export type StartupStep =
  | { is: "ready" }
  | { is: "wait" }
  | { is: "relaunch" }
  /** It exited before it was ready. */
  | { is: "failed" }
  /** It would have to be relaunched, and has a turn. */
  | { is: "busy"; dialog?: Dialog }
  | { is: "accept"; dialog: Dialog; known: StartUpDialog }
  | { is: "blocked"; dialog: Dialog }
  /** An rc file is waiting for an answer. */
  | { is: "shell-prompt" }
  /** A composer has stood for long with no title to vouch for it. */
  | { is: "ready-without-title" };

/** What the call has seen of the pane's present launch. */
export interface LaunchSeen {
  /** It was made during this call, by us or by another caller. */
  isNew: boolean;
  wasStarting: boolean;
  /** Whether its sandbox protects less than it must now. */
  isOutdated?: boolean;
  /** How many skills the checkout has. */
  skills?: number;
}

const PROMPT_END = /[?:\]>$#%)❯] *$/;

export function startupStep(observation: Observation, request: LaunchRequest, seen: LaunchSeen): StartupStep {
  const state = occupancy(observation);
  if (state.is === "exited") return { is: seen.isNew || seen.wasStarting ? "failed" : "relaunch" };

  const isStarting = observation.activity.state === "starting";
  const isOfScript = observation.origin.by === "script";
  const hasOtherSettings = wantsOtherSettings(observation, request) && !isStarting;
  if (isOfScript || hasOtherSettings || wantsOtherConversation(observation, request, seen)) {
    if (holdsTurn(state)) return { is: "busy", dialog: state.is === "blocked" ? state.dialog : undefined };
    return { is: state.is === "unsure" && (observation.sent || isOfScript) ? "wait" : "relaunch" };
  }
  if (observation.origin.by !== "us") return { is: "ready" };
  // The user may have signed in since the dialog appeared.
  if (state.is === "blocked" && !seen.isNew && asksForSignIn(observation, state.dialog)) return { is: "relaunch" };
  if (state.is === "blocked") return stepForDialog(observation, state.dialog);
  if (observation.activity.state === "needs-input") return { is: state.is === "busy" ? "ready" : "wait" };
  // A turn is not ended for a new secret. Whoever sends the next message comes here again.
  if (!isStarting && (seen.isOutdated || isStuck(observation)) && state.is !== "busy")
    return { is: state.is === "free" ? "relaunch" : "wait" };
  if (!isStarting) return { is: "ready" };

  // Codex reads the checkout's skills before it names its thread in the title.
  const titlePatienceMs = TITLE_PATIENCE_MS + (seen.skills ?? 0) * DELIVERY_PER_SKILL_MS;
  if (!hasBeenStill(observation, observation.looksReady ? titlePatienceMs : DOUBT_MS)) return { is: "wait" };
  if (observation.looksReady) return { is: "ready-without-title" };
  const isInRcFile = observation.home === undefined && observation.pane.cursor.x > 0;
  return { is: isInRcFile && PROMPT_END.test(observation.text) ? "shell-prompt" : "wait" };
}

/** A Codex whose title says that it works, though its turn is over, would queue our message for ever. */
function isStuck({ activity, pane }: Observation): boolean {
  return activity.state === "idle" && readTitle(pane.title).state === "working";
}

export function wantsOtherSettings({ origin }: Observation, { sandbox, chosen }: LaunchRequest): boolean {
  const launch = launchOf(origin);
  if (!launch) return false;
  const differs = (key: "model" | "effort"): boolean => chosen[key] !== undefined && chosen[key] !== launch[key];
  return launch.sandbox !== sandbox || differs("model") || differs("effort");
}

function wantsOtherConversation(
  observation: Observation,
  { fresh, resume }: LaunchRequest,
  { isNew }: LaunchSeen,
): boolean {
  if (fresh) return !isNew || launchOf(observation.origin)?.thread !== undefined;
  const thread = currentThread(observation);
  return resume !== undefined && !(thread && resume.startsWith(thread));
}

function stepForDialog(observation: Observation, dialog: Dialog): StartupStep {
  const isAtStartUp = !observation.thread && !sentToThisProcess(observation);
  const known = isAtStartUp ? startUpDialogOf(dialog) : undefined;
  if (!known) return { is: "blocked", dialog };
  // The stage tag keeps any caller from pressing Enter twice.
  if (observation.stage === "") return { is: "accept", dialog, known };
  return hasBeenStill(observation, DIALOG_PATIENCE_MS) ? { is: "blocked", dialog } : { is: "wait" };
}
