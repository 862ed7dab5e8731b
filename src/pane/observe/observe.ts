import { resolve } from "node:path";
import type { Context } from "../../base/context.ts";
import { msBetween } from "../../base/time.ts";
import { readScreen } from "../../codex/activity.ts";
import { type Ending, readEnding } from "../../codex/ending.ts";
import { isCodexProcess } from "../../codex/launch.ts";
import { type Row, readRows } from "../../codex/rows.ts";
import { readTitle } from "../../codex/title.ts";
import {
  capturePane,
  foregroundProcesses,
  type Listed,
  type Pane,
  type PaneCapture,
  scrollback,
} from "../../tmux/panes.ts";
import { followTurn } from "./follower.ts";
import { appearanceOf, type Observation, type PaneReading, sentToThisProcess } from "./observation.ts";
import { launchOf, ROLE, readOrigin, readSentMessage, readStage, type SentMessage } from "./tags.ts";

const SHELL = /^-?(sh|bash|zsh|fish|dash|ash|m?ksh|t?csh|nu|elvish|xonsh|pwsh)$/;

/** Undefined if there is no such pane. */
export async function observePane(context: Context, target: string): Promise<Observation | undefined> {
  const lookedAt = context.clock.now();
  const capture = await capturePane(context, target);
  if (!capture) return undefined;
  const reading = await readPane(context, capture);
  return withLog(context, {
    ...reading,
    follower: followTurn(reading.sent),
    still: { captures: 1, ms: 0 },
    isClosed: false,
    lookedAt,
  });
}

export async function observeAgain(context: Context, last: Observation): Promise<Observation> {
  const lookedAt = context.clock.now();
  const capture = await capturePane(context, last.pane.id);
  // After a restart of tmux, another pane may have the id.
  if (!capture || repoOf(capture) !== last.repo) return withLog(context, { ...last, isClosed: true, lookedAt });
  const reading = await readPane(context, capture);
  const isSameTurn = last.follower.isPinned || Bun.deepEquals(reading.sent, last.sent);
  const isStill = appearanceOf(reading) === appearanceOf(last) && last.still.captures > 0;
  return withLog(context, {
    ...reading,
    sent: isSameTurn ? last.sent : reading.sent,
    follower: isSameTurn ? last.follower : followTurn(reading.sent),
    still: isStill
      ? { captures: last.still.captures + 1, ms: last.still.ms + lookedAt - last.lookedAt }
      : { captures: 1, ms: 0 },
    isClosed: false,
    lookedAt,
  });
}

/** From here on, observations are about the turn that this one is about, whatever is sent later. */
export function pinTurn(observation: Observation): Observation {
  return { ...observation, follower: { ...observation.follower, isPinned: true } };
}

/** The observation on which a message was sent, as one about that message. Its screen no longer counts as still. */
export function afterSending(context: Context, before: Observation, sent: SentMessage): Observation {
  const pane = { ...before.pane, tags: { ...before.pane.tags, baseline: sent.baseline, given_up: "" } };
  return pinTurn(
    withLog(context, { ...before, pane, sent, follower: followTurn(sent), still: { captures: 0, ms: 0 } }),
  );
}

/** The log is read after the look, so that it is whole if the look finds Codex gone. */
export function withLog({ clock }: Context, observation: Omit<Observation, "logged" | "ageMs">): Observation {
  const { sent, follower } = observation;
  return {
    ...observation,
    logged: follower.read(observation),
    ageMs: sent ? msBetween(sent, clock.moment()) : Number.POSITIVE_INFINITY,
  };
}

export function repoOf({ tags }: Listed): string {
  return launchOf(readOrigin(tags.launch))?.repo ?? tags.repo;
}

export function isCodexPane(pane: Pane): boolean {
  return pane.tags.role === ROLE;
}

async function readPane(context: Context, pane: PaneCapture): Promise<PaneReading> {
  const origin = readOrigin(pane.tags.launch);
  const tagged = readSentMessage(pane.tags.turn);
  const stage = readStage(pane.tags.stage);
  const repo = repoOf(pane);
  const { thread } = readTitle(pane.title);
  const screen = readScreen(pane);

  // A pane of ours begins as the login shell, and Codex draws a composer before it is ready for one.
  const isBooting =
    origin.by === "us" && !thread && stage !== "ready" && !sentToThisProcess({ sent: tagged, pane, origin });
  const looksReady = isBooting && screen.activity.state === "idle";
  let activity: PaneReading["activity"] = looksReady ? { state: "starting" } : screen.activity;
  if (pane.dead) activity = { state: "exited" };
  else if (await isShellInFront(pane)) activity = { state: isBooting ? "starting" : "exited" };

  // Scrollback costs a call, which a turn with a log can do without.
  const mayScroll = activity.state === "idle" && pane.tags.baseline !== "" && !tagged?.file;
  const ending = await endingOf(context, pane, screen.transcript, mayScroll);
  context.report.debug(`${pane.id} is ${activity.state}: title "${pane.title}", cursor ${JSON.stringify(pane.cursor)}`);
  const sent = tagged?.baseline === pane.tags.baseline ? tagged : undefined;
  const home = pane.tags.home ? resolve(repo, pane.tags.home) : undefined;
  return { ...screen, pane, activity, looksReady, ending, repo, origin, sent, stage, home, thread };
}

async function endingOf(context: Context, pane: Pane, transcript: Row[], mayScroll: boolean): Promise<Ending> {
  const ending = readEnding(transcript);
  const beganAbove = ending.kind === "unseen" || (ending.kind === "answer" && ending.to === undefined);
  if (!beganAbove || pane.scrolled === 0 || !mayScroll) return ending;
  return readEnding([...readRows((await scrollback(context, pane)).replace(/\n$/, "")), ...transcript]);
}

/** A wrapper script that runs Codex without `exec` also shows as a shell, but has Codex beside it. */
async function isShellInFront(pane: Pane): Promise<boolean> {
  if (!SHELL.test(pane.command)) return false;
  const codexWasSeen = pane.tags.launch === "" || pane.tags.home !== "";
  return !codexWasSeen || !(await foregroundProcesses(pane)).some(({ name }) => isCodexProcess(name));
}
