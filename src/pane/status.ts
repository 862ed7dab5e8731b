import type { Dialog } from "../codex/dialog.ts";
import { threadOf } from "../codex/log/files.ts";
import { turnsBackwards } from "../codex/log/history.ts";
import { attachCommand, listTaggedPanes } from "../tmux/panes.ts";
import { currentLog } from "./conversation.ts";
import { isOccupied } from "./delivery.ts";
import { confirmed, look, type View } from "./view.ts";

export interface Status {
  pane: string | null;
  state: View["activity"]["state"] | "none";
  repo: string | null;
  model: string | null;
  sandbox: string | null;
  thread: string | null;
  /** In percent. */
  contextLeft: number | null;
  attach: string | null;
  dialog: Dialog | null;
}

export async function statusOf(first: View | undefined, repo: string | null = null): Promise<Status> {
  const view = first && (await confirmed(first));
  if (!view) {
    const unknown = { model: null, sandbox: null, thread: null, contextLeft: null, attach: null, dialog: null };
    return { pane: null, state: "none", repo, ...unknown };
  }
  const { pane, activity, launch, sent } = view;
  const file = currentLog(view);
  const turns = file ? Iterator.from(turnsBackwards(file)).take(3).toArray() : [];
  const logged = turns.find(({ model }) => model);
  // The log knows what is really in force, but only once this process has had a turn.
  const [best, second] = sent?.pid === pane.pid ? [logged, launch] : [launch, logged];
  return {
    pane: pane.id,
    state: activity.state !== "needs-input" && isOccupied(view) ? "working" : activity.state,
    repo: view.repo,
    model: best?.model ?? second?.model ?? null,
    sandbox: launch?.sandbox === "config" ? "config" : (best?.sandbox ?? second?.sandbox ?? null),
    thread: (file && threadOf(file)) ?? null,
    contextLeft: turns.find(({ usage }) => usage)?.usage?.contextLeft ?? null,
    attach: attachCommand(pane),
    dialog: activity.state === "needs-input" ? activity.dialog : null,
  };
}

export async function statusOfAll(): Promise<Status[]> {
  const statuses = await Promise.all((await listTaggedPanes()).map(async ({ id }) => statusOf(await look(id))));
  return statuses.filter(({ pane }) => pane !== null);
}

export function describeStatus({ pane, state, contextLeft, dialog, ...rest }: Status): string {
  const details = Object.entries({ ...rest, context: contextLeft === null ? null : `${contextLeft}% left` });
  return [
    pane ? `${pane} ${state}` : state,
    ...details.filter(([, value]) => value !== null).map(([name, value]) => `  ${name}: ${value}`),
    ...(dialog ? [dialog.text] : []),
  ].join("\n");
}
