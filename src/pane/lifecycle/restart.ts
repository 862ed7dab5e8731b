// The way out of a turn that needs no help from Codex.
import type { Context } from "../../base/context.ts";
import { Deadline } from "../../base/time.ts";
import { STARTUP_MS } from "../../base/timings.ts";
import type { Observation } from "../observe/observation.ts";
import { observeAgain } from "../observe/observe.ts";
import { launchOf } from "../observe/tags.ts";
import { ensure } from "./ensure.ts";
import { type LaunchRequest, relaunch } from "./launch.ts";

/**
 * Gives the turn up, and starts Codex again with the same settings and conversation. Returns false if the pane has
 * changed since the look, or if we did not launch it and so do not know either.
 */
export async function restart(context: Context, observation: Observation): Promise<boolean> {
  const launch = launchOf(observation.origin);
  if (!launch) return false;
  const { repo, sandbox, chosen, model, effort } = launch;
  const request: LaunchRequest = { root: repo, sandbox, chosen, defaults: { model, effort }, fresh: false };
  const tags = { given_up: observation.pane.tags.baseline };
  if (!(await relaunch(context, observation, request, { tags }))) return false;

  context.report.warn("Codex did not stop the turn, so it was restarted.");
  await ensure(context, request, new Deadline(context.clock, STARTUP_MS), await observeAgain(context, observation));
  return true;
}
