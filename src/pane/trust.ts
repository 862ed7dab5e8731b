import { log } from "../base/output.ts";
import { ENTER } from "../codex/input.ts";
import { ownConfigFolder } from "../codex/launch.ts";
import { mainCheckout } from "../git/checkout.ts";
import { guardedWrite } from "../tmux/write.ts";
import type { View } from "./view.ts";

/** The `.codex/` folder that trusting the pane's checkout would activate. Trust covers a worktree's main checkout too. */
export async function obstacleToTrust({ repo, home }: View): Promise<string | undefined> {
  return ownConfigFolder(repo, home) ?? ownConfigFolder(await mainCheckout(repo), home);
}

/** A linked worktree has its main checkout's trust, which we may have accepted before this `.codex/` existed. */
export async function borrowsTrust(root: string): Promise<boolean> {
  if (!ownConfigFolder(root, undefined)) return false;
  return !ownConfigFolder(await mainCheckout(root), undefined);
}

/** Presses Enter on the trust dialog. The stage tag keeps any caller from pressing it twice. */
export async function acceptTrust(view: View): Promise<void> {
  const pressed = await guardedWrite(view.pane, { ...ENTER, tags: { stage: "trusted" } });
  if (pressed) log.info(`Accepted Codex's folder-trust dialog for ${view.repo}.`);
}
