import { statSync } from "node:fs";
import type { Context } from "../../base/context.ts";
import { messageOf } from "../../base/failure.ts";
import { type Listed, listTaggedPanes } from "../../tmux/panes.ts";
import { observePane, repoOf } from "../observe/observe.ts";
import { closePane, removeScratch } from "./close.ts";

/** After its checkout's path, this makes the name of the pane that `doctor` launches. */
export const TRIAL_SUFFIX = " (doctor)";

/** Closes our idle panes whose checkout has been removed or moved, which no call would ever find again. */
export async function closeStrandedPanes(context: Context): Promise<void> {
  // The caller has come for something else, which must not fail for this.
  const note = (error: unknown): void => context.report.debug(`A stranded pane was left: ${messageOf(error)}`);
  const panes = await listTaggedPanes(context).catch(note);
  await Promise.all((panes ?? []).map((pane) => closeIfStranded(context, pane).catch(note)));
}

async function closeIfStranded(context: Context, pane: Listed): Promise<void> {
  const repo = repoOf(pane);
  const folders = repo.endsWith(TRIAL_SUFFIX) ? [repo, repo.slice(0, -TRIAL_SUFFIX.length)] : [repo];
  if (folders.some((folder) => statSync(folder, { throwIfNoEntry: false }))) return;
  const found = await observePane(context, pane.id);
  if (found?.origin.by !== "us" || found.repo !== repo) return;
  await closePane(context, found, { ifIdle: true });
  await removeScratch(repo);
  context.report.info(`Closed ${pane.id}, since its checkout is gone: ${repo}`);
}
