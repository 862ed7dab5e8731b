import { resolve } from "node:path";
import { log } from "../base/output.ts";
import { digest } from "../base/text.ts";
import { Streak } from "../base/time.ts";
import { type Activity, type Reading, readScreen } from "../codex/activity.ts";
import { type Ending, readEnding } from "../codex/ending.ts";
import { isCodexProcess } from "../codex/launch.ts";
import { type Row, readRows, textOf } from "../codex/rows.ts";
import { readTitle } from "../codex/title.ts";
import { foregroundProcesses, type Listed, type Pane, type Snapshot, scrollback, snapshot } from "../tmux/panes.ts";
import { decodeTag, type Launch, ROLE, type Sent, type Stage } from "./tags.ts";

/** One look at a pane, and what we make of it. */
export interface View extends Omit<Reading, "activity"> {
  pane: Snapshot;
  activity: Activity | { state: "exited" };
  /** A composer is up, but no title vouches for it, and start-up has not been seen to end. */
  looksReady: boolean;
  ending: Ending;
  repo: string;
  launch?: Launch;
  sent?: Sent;
  stage: Stage;
  home?: string;
  /** The title's shortened thread id. */
  thread?: string;
}

const SHELL = /^-?(sh|bash|zsh|fish|dash|ash|m?ksh|t?csh|nu|elvish|xonsh|pwsh)$/;

/** Longer than the flicker of a redraw, and than the pane's state lags behind Codex. */
const SECOND_LOOK_MS = 30;
/** How long a doubtful view must hold still to count as one. */
export const DOUBT_MS = 2000;

export async function look(target: string): Promise<View | undefined> {
  const pane = await snapshot(target);
  if (!pane) return undefined;
  const launch = decodeTag<Launch>(pane.tags.launch);
  const sent = decodeTag<Sent>(pane.tags.turn);
  const stage = pane.tags.stage as Stage;
  const repo = repoOf(pane);
  const title = readTitle(pane.title);
  const reading = readScreen(pane);

  // A pane of ours begins as the login shell, and Codex draws a composer before it is ready for one.
  const booting = launch !== undefined && !title.thread && stage !== "ready" && sent?.pid !== pane.pid;
  const looksReady = booting && reading.activity.state === "idle";
  let activity: View["activity"] = looksReady ? { state: "starting" } : reading.activity;
  if (pane.dead) activity = { state: "exited" };
  else if (await shellInFront(pane)) activity = { state: booting ? "starting" : "exited" };

  // Scrollback costs a call, which a turn with a log can do without.
  const ending = await endingOf(pane, reading.transcript, activity.state === "idle" && !sent?.file);

  log.debug(`${pane.id} is ${activity.state}: title "${pane.title}", cursor ${JSON.stringify(pane.cursor)}`);
  return {
    ...reading,
    ...{ pane, activity, looksReady, ending, repo, launch, stage, thread: title.thread },
    sent: sent?.baseline === pane.tags.baseline ? sent : undefined,
    home: pane.tags.home ? resolve(repo, pane.tags.home) : undefined,
  };
}

/** If this look shows a dialog or a draft, looks again until it has held: a redraw can fake either. */
export async function confirmed(first: View): Promise<View | undefined> {
  const still = new Streak().see(appearance(first));
  let view = first;
  for (let changes = 0; changes < 10 && (view.activity.state === "needs-input" || draftOf(view) !== ""); ) {
    await Bun.sleep(isDoubtful(view) ? 100 : SECOND_LOOK_MS);
    const again = await look(view.pane.id);
    if (!again) return undefined;
    view = again;
    if (still.see(appearance(view)).length === 1) changes++;
    else if (!isDoubtful(view) || still.ms >= DOUBT_MS) break;
  }
  return view;
}

export function isAtRest({ activity }: View): boolean {
  return activity.state === "idle" || activity.state === "needs-input";
}

export function isDoubtful({ activity }: View): boolean {
  return activity.state === "needs-input" && activity.doubtful;
}

/** What has to stay the same for a pane to count as still. Above a dialog, the transcript may go on moving. */
export function appearance({ pane, activity, text }: View): string {
  return `${pane.pid} ${activity.state} ${activity.state === "needs-input" ? activity.dialog.text : text}`;
}

/** Changes when the conversation on the screen does, and not when somebody types. */
export function baselineOf({ pane, transcript }: View): string {
  return digest(`${pane.scrolled} ${textOf(transcript)}`);
}

export function draftOf({ activity }: View): string {
  return "draft" in activity ? activity.draft : "";
}

export function repoOf(pane: Listed): string {
  return decodeTag<Launch>(pane.tags.launch)?.repo ?? pane.tags.repo;
}

export function isOurs(pane: Pane): boolean {
  return pane.tags.role === ROLE;
}

async function endingOf(pane: Pane, transcript: Row[], mayScroll: boolean): Promise<Ending> {
  const ending = readEnding(transcript);
  const beganAbove = ending.kind === "unseen" || (ending.kind === "answer" && ending.to === undefined);
  if (!beganAbove || pane.scrolled === 0 || !mayScroll) return ending;
  return readEnding([...readRows((await scrollback(pane)).replace(/\n$/, "")), ...transcript]);
}

/** A wrapper script that runs Codex without `exec` also shows as a shell, but has Codex beside it. */
async function shellInFront(pane: Pane): Promise<boolean> {
  if (!SHELL.test(pane.command)) return false;
  const codexWasSeen = pane.tags.launch === "" || pane.tags.home !== "";
  return !codexWasSeen || !(await foregroundProcesses(pane)).some(isCodexProcess);
}
