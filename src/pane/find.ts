import { Failure } from "../base/failure.ts";
import { self } from "../base/shell.ts";
import { REVIEWER_VARIABLE } from "../codex/launch.ts";
import { type Checkout, findCheckout } from "../git/checkout.ts";
import { callerPane, type Listed, listTaggedPanes } from "../tmux/panes.ts";
import { isOurs, look, repoOf, type View } from "./view.ts";

/** A tmux target, else the pane of a checkout, else that of the current folder. */
export interface Target {
  pane?: string;
  repo?: string;
}

/** A folder's checkout, and that checkout's pane. Git and tmux are asked side by side. */
export async function locate(dir: string | undefined): Promise<{ checkout: Checkout; view: View | undefined }> {
  refuseReviewer();
  const [checkout, panes] = await Promise.all([findCheckout(dir), listTaggedPanes()]);
  return { checkout, view: await lookAmong(panes, checkout.root) };
}

export async function findPane(root: string): Promise<View | undefined> {
  refuseReviewer();
  return lookAmong(await listTaggedPanes(), root);
}

/** The target's pane, whoever it belongs to. */
export async function lookAtAny({ pane, repo }: Target): Promise<View | undefined> {
  if (pane === undefined) return (await locate(repo)).view;
  if (pane.trim() === "") throw new Failure("usage", "the pane is empty, which tmux would take for the current one");
  refuseReviewer();
  const view = await look(pane);
  if (view && isOurs(view.pane)) refuseReviewer(view.pane.id);
  return view;
}

/** The target's pane, if there is one. It is an error for it to be somebody else's. */
export async function lookAtOurs(target: Target): Promise<View | undefined> {
  const view = await lookAtAny(target);
  if (view && !isOurs(view.pane)) throw notOurs(view);
  return view;
}

export async function requirePane(target: Target): Promise<View> {
  const view = await lookAtOurs(target);
  if (!view) throw noPane(target);
  return view;
}

export function noPane({ pane, repo }: Target): Failure {
  const message = pane ? `There is no pane ${pane}.` : "This checkout has no Codex pane.";
  return new Failure("no-pane", message, { next: self("ensure", ...(repo ? ["--repo", repo] : [])) });
}

export function notOurs({ pane }: View): Failure {
  const message = `Pane ${pane.id} was not launched by codex-pane, so it was left alone.`;
  return new Failure("not-ours", message, { next: self("ensure") });
}

/** Should the checkout have several panes, a live one comes first. */
async function lookAmong(all: Listed[], root: string): Promise<View | undefined> {
  const panes = all.filter((pane) => repoOf(pane) === root);
  const pane = panes.find(({ dead }) => !dead) ?? panes[0];
  return pane && lookAtAny({ pane: pane.id });
}

function refuseReviewer(pane?: string): void {
  if (process.env[REVIEWER_VARIABLE] || (pane && pane === callerPane())) {
    throw new Failure("usage", "this call comes from inside the reviewer's own pane, and Codex cannot consult itself");
  }
}
