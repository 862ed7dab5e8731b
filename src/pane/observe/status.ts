import type { Context } from "../../base/context.ts";
import type { Dialog } from "../../base/problems.ts";
import type { Limit } from "../../codex/log/events.ts";
import { threadOf } from "../../codex/log/files.ts";
import { turnsBackwards } from "../../codex/log/history.ts";
import { attachCommand, listTaggedPanes } from "../../tmux/panes.ts";
import { currentLog } from "./conversation.ts";
import { type Observation, sentToThisProcess } from "./observation.ts";
import { observePane } from "./observe.ts";
import { occupancy } from "./occupancy.ts";
import { launchOf } from "./tags.ts";
import { observeUntilStable } from "./watch.ts";

export interface PaneStatus {
  pane: string | null;
  state: Observation["activity"]["state"] | "none";
  repo: string | null;
  model: string | null;
  sandbox: string | null;
  thread: string | null;
  /** In percent. */
  contextLeft: number | null;
  attach: string | null;
  dialog: Dialog | null;
  /** The account's, where the log has them. */
  limits?: Limit[];
}

export const NO_PANE: PaneStatus = {
  pane: null,
  state: "none",
  repo: null,
  model: null,
  sandbox: null,
  thread: null,
  contextLeft: null,
  attach: null,
  dialog: null,
};

const TURNS_READ = 3;

export async function statusOf(context: Context, first: Observation): Promise<PaneStatus> {
  const observation = await observeUntilStable(context, first);
  if (observation.isClosed) return NO_PANE;
  const { pane, activity } = observation;
  const launch = launchOf(observation.origin);
  const file = currentLog(observation);
  const turns = file ? Iterator.from(turnsBackwards(file)).take(TURNS_READ).toArray() : [];
  const logged = turns.find(({ model }) => model);
  // The log knows what is really in force, but only once this process has had a turn.
  const [best, second] = sentToThisProcess(observation) ? [logged, launch] : [launch, logged];
  const { is } = occupancy(observation);
  const state = is === "busy" || (is === "unsure" && activity.state === "idle") ? "working" : activity.state;
  return {
    pane: pane.id,
    state,
    repo: observation.repo,
    model: best?.model ?? second?.model ?? null,
    sandbox: launch?.sandbox === "config" ? "config" : (best?.sandbox ?? second?.sandbox ?? null),
    thread: (file && threadOf(file)) ?? null,
    contextLeft: turns.find(({ usage }) => usage)?.usage?.contextLeft ?? null,
    attach: attachCommand(pane),
    dialog: state === "needs-input" && activity.state === state ? activity.dialog : null,
    limits: turns.find(({ limits }) => limits)?.limits,
  };
}

export async function statusOfAll(context: Context): Promise<PaneStatus[]> {
  const statuses = (await listTaggedPanes(context)).map(async ({ id }) => {
    const found = await observePane(context, id);
    return found ? statusOf(context, found) : NO_PANE;
  });
  return (await Promise.all(statuses)).filter(({ pane }) => pane !== null);
}
