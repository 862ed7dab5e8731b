import type { Context } from "../../base/context.ts";
import { Failure } from "../../base/failure.ts";
import { REVIEWER_VARIABLE } from "../../base/login-shell.ts";
import { type Checkout, findCheckout } from "../../git/checkout.ts";
import { callerPane, type Listed, listTaggedPanes } from "../../tmux/panes.ts";
import type { Observation } from "./observation.ts";
import { isCodexPane, observePane, repoOf } from "./observe.ts";

/** A tmux target, else the pane of a checkout, else that of the current folder. Given both, they must agree. */
export interface Target {
  pane?: string;
  repo?: string;
}

/** A folder's checkout, and that checkout's pane. Git and tmux are asked side by side. */
export async function locate(
  context: Context,
  folder: string | undefined,
): Promise<{ checkout: Checkout; found?: Observation }> {
  refuseReviewer();
  const [checkout, panes] = await Promise.all([findCheckout(folder), listTaggedPanes(context)]);
  return { checkout, found: await observeAmong(context, panes, checkout.root) };
}

export async function findPane(context: Context, root: string): Promise<Observation | undefined> {
  refuseReviewer();
  return observeAmong(context, await listTaggedPanes(context), root);
}

/** The target's pane, whoever it belongs to. */
export async function findAnyPane(context: Context, { pane, repo }: Target): Promise<Observation | undefined> {
  if (pane === undefined) return (await locate(context, repo)).found;
  refuseReviewer();
  const [found, checkout] = await Promise.all([
    observePane(context, pane),
    repo === undefined ? undefined : findCheckout(repo),
  ]);
  if (!found || !isCodexPane(found.pane)) return found;
  refuseReviewer(found.pane.id);
  // Tmux gives out the same ids again after a restart.
  return checkout && checkout.root !== found.repo ? undefined : found;
}

/** The target's pane, if there is one. It is an error for it to be somebody else's. */
export async function findCodexPane(context: Context, target: Target): Promise<Observation | undefined> {
  const found = await findAnyPane(context, target);
  if (found && !isCodexPane(found.pane)) throw new Failure({ cause: "not-ours", target: found.pane.id });
  return found;
}

export async function requirePane(context: Context, target: Target): Promise<Observation> {
  const found = await findCodexPane(context, target);
  if (!found) throw new Failure({ cause: "no-pane", target: target.pane, repo: target.repo });
  return found;
}

/** A reviewer or a delegate must not start a review, nor type into its own pane. */
export function refuseReviewer(pane?: string): void {
  if (process.env[REVIEWER_VARIABLE] || (pane && pane === callerPane()))
    throw new Failure({ cause: "inside-reviewer" });
}

/** Should the checkout have several panes, a live one comes first. */
async function observeAmong(context: Context, all: Listed[], root: string): Promise<Observation | undefined> {
  const panes = all.filter((pane) => repoOf(pane) === root);
  const pane = panes.find(({ dead }) => !dead) ?? panes[0];
  return pane && findAnyPane(context, { pane: pane.id });
}
