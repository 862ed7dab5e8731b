// Starts Codex again with the settings that it already has.
import type { Context } from "../../base/context.ts";
import { Deadline } from "../../base/time.ts";
import { STARTUP_MS } from "../../base/timings.ts";
import type { Observation } from "../observe/observation.ts";
import { observeAgain } from "../observe/observe.ts";
import { occupancy } from "../observe/occupancy.ts";
import { refuseScriptPane } from "../observe/problems.ts";
import { type Launch, launchOf } from "../observe/tags.ts";
import { observeUntilStable, watchUntil } from "../observe/watch.ts";
import { ensure } from "./ensure.ts";
import { type LaunchRequest, relaunch, withProtection } from "./launch.ts";
import { startupStep } from "./startup.ts";

/**
 * Gives the turn up, and starts Codex again with the same settings and conversation. Returns false if the pane has
 * changed since the look, or if we did not launch it and so do not know either.
 */
export async function restart(context: Context, observation: Observation): Promise<boolean> {
  const launch = launchOf(observation.origin);
  if (!launch) return false;
  const request = await withProtection(sameAgain(launch, observation.home));
  const tags = { given_up: observation.pane.tags.baseline };
  if (!(await relaunch(context, observation, request, tags))) return false;
  context.report.warn("Codex did not stop the turn, so it was restarted.");

  // This only watches. A dialog, a failed start or another caller's launch is left to the next `ensure`.
  const deadline = new Deadline(context.clock, STARTUP_MS);
  const isUp = (now: Observation): boolean =>
    startupStep(now, request, { isNew: true, wasStarting: true }).is !== "wait";
  await watchUntil(context, await observeAgain(context, observation), (now) => isUp(now) || deadline.passed);
  return true;
}

/** Relaunches an idle pane whose sandbox is out of date, for a caller that sends to it without `ensure`. */
export async function refresh(context: Context, first: Observation): Promise<Observation> {
  refuseScriptPane(first);
  const launch = launchOf(first.origin);
  if (!launch) return first;
  const observation = await observeUntilStable(context, first);
  if (occupancy(observation).is !== "free") return observation;
  const request = { ...sameAgain(launch, observation.home), chosen: {} };
  return (await ensure(context, request, new Deadline(context.clock, STARTUP_MS), observation)).observation;
}

function sameAgain({ repo, asked, sandbox, chosen, model, effort }: Launch, home: string | undefined): LaunchRequest {
  // In a tag of release 0.1, `config` may stand for a read-only launch that has drifted.
  const safeSandbox = asked ?? (sandbox === "config" ? "read-only" : sandbox);
  return { root: repo, sandbox: safeSandbox, chosen, defaults: { model, effort }, fresh: false, home };
}
