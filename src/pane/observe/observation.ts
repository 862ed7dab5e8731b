// What is known of a pane at one instant. The decisions are pure functions of this.
import type { PaneRef } from "../../base/problems.ts";
import { digest } from "../../base/text.ts";
import {
  DELIVERY_MS,
  DELIVERY_PER_LOG_MEGABYTE_MS,
  DELIVERY_PER_MESSAGE_MEGABYTE_MS,
  DELIVERY_PER_SKILL_MS,
  IDENTICAL_CAPTURES,
  LONGEST_DELIVERY_MS,
} from "../../base/timings.ts";
import type { Activity, Reading } from "../../codex/activity.ts";
import type { Ending } from "../../codex/ending.ts";
import type { Turn } from "../../codex/log/turn.ts";
import { textOf } from "../../codex/rows.ts";
import { attachCommand, type PaneCapture } from "../../tmux/panes.ts";
import { launchOf, type Origin, type SentMessage, type Stage } from "./tags.ts";

/** What tmux shows. */
export interface PaneReading extends Omit<Reading, "activity"> {
  pane: PaneCapture;
  activity: Activity | { state: "exited" };
  /** A composer is up, but no title vouches for it, and start-up has not been seen to end. */
  looksReady: boolean;
  ending: Ending;
  repo: string;
  origin: Origin;
  /** The message whose turn we mean. With none, we mean the latest turn. */
  sent?: SentMessage;
  stage: Stage;
  home?: string;
  /** The title's shortened thread id. */
  thread?: string;
}

/** What the session log says of the turn that we mean. */
export interface LoggedTurn {
  file?: string;
  turn?: Turn;
  /** The turn is only the latest so far, and a newer one may be about to show. */
  provisional?: boolean;
  /** Somebody else's message went into the turn. */
  intruded?: boolean;
  /** Another turn has begun since ours did or, if there is none of ours, since we sent. */
  overtaken?: boolean;
  /** The log is there, and nothing has been added since we sent. */
  silent?: boolean;
}

export interface Observation extends PaneReading {
  logged: LoggedTurn;
  /** For how many captures in a row, and how long, the pane has looked as it does now. */
  still: { captures: number; ms: number };
  /** Since `sent`. */
  ageMs: number;
  /** The pane has been closed. All else is as it was last seen. */
  isClosed: boolean;
  /** Reads on in the log, and remembers what later observations need. No decision uses it. */
  follower: TurnFollower;
  lookedAt: number;
}

export interface TurnFollower {
  /** Once pinned, it keeps to its message, whatever is sent later. */
  isPinned: boolean;
  read(reading: PaneReading): LoggedTurn;
}

export function hasBeenStill({ still }: Observation, ms: number): boolean {
  return still.captures >= IDENTICAL_CAPTURES && still.ms >= ms;
}

/** Whether our message is too young to be given up, if it has started no turn. */
export function mayYetStart({ sent, ageMs }: Observation): boolean {
  const forLog = ((sent?.offset ?? 0) / 1e6) * DELIVERY_PER_LOG_MEGABYTE_MS;
  const forMessage = ((sent?.bytes ?? 0) / 1e6) * DELIVERY_PER_MESSAGE_MEGABYTE_MS;
  const forSkills = (sent?.skills ?? 0) * DELIVERY_PER_SKILL_MS;
  return ageMs <= Math.min(DELIVERY_MS + forLog + forMessage, LONGEST_DELIVERY_MS) + forSkills;
}

/** What has to stay the same for a pane to count as still. Above a dialog, the transcript may go on moving. */
export function appearanceOf({ pane, activity, text }: PaneReading): string {
  return `${pane.pid} ${activity.state} ${activity.state === "needs-input" ? activity.dialog.text : text}`;
}

/** Changes when the conversation on the screen does, and not when somebody types. */
export function baselineOf({ pane, transcript }: PaneReading): string {
  return digest(`${pane.scrolled} ${textOf(transcript)}`);
}

export function draftOf({ activity }: PaneReading): string {
  return "draft" in activity ? activity.draft : "";
}

/** Our last message, if the pane's present process is the one that got it. */
export function sentToThisProcess({
  sent,
  pane,
  origin,
}: Pick<PaneReading, "sent" | "pane" | "origin">): SentMessage | undefined {
  if (pane.pid !== undefined) return sent?.pid === pane.pid ? sent : undefined;
  return sent?.launchedAt === undefined || sent.launchedAt === launchOf(origin)?.at ? sent : undefined;
}

export function hasEnded({ turn, provisional }: LoggedTurn): boolean {
  return turn !== undefined && turn.state !== "running" && !provisional;
}

/** Whether the turn that we mean is the latest in the conversation that the pane is on now. */
export function isLatestTurn({ sent, thread, logged }: Observation): boolean {
  return !logged.overtaken && (sent === undefined || sent.thread === thread);
}

export function refOf({ pane, repo }: PaneReading): PaneRef {
  return { id: pane.id, repo, attach: attachCommand(pane) };
}
