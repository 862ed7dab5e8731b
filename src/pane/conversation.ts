import { findLog, threadOf } from "../codex/log/files.ts";
import { turnsBackwards } from "../codex/log/history.ts";
import type { Turn } from "../codex/log/turn.ts";
import { threadInFarewell } from "../codex/title.ts";
import { noLog } from "./failures.ts";
import type { View } from "./view.ts";

/** The thread that the pane is on. Quitting clears the title, so a dead pane falls back on Codex's farewell and its tags. */
export function currentThread({ pane, thread, text, sent, launch }: View): string | undefined {
  return (
    thread ??
    (pane.dead ? threadInFarewell(text) : undefined) ??
    (sent?.pid === pane.pid ? sent.thread : undefined) ??
    launch?.thread
  );
}

export function currentLog(view: View): string | undefined {
  const { home, sent } = view;
  const thread = currentThread(view);
  const known = sent?.file && sent.thread === thread ? { file: sent.file, at: sent.at } : undefined;
  return home && thread ? findLog(home, thread, known) : undefined;
}

/** The thread's full id. Only one that has a log can be resumed. */
export function resumableThread(view: View): string | undefined {
  const file = currentLog(view);
  return file && threadOf(file);
}

/** Whether the pane's thread has had a message that we know of, and so should have a log. */
export function hasHistory(view: View): boolean {
  const { sent, launch } = view;
  const thread = currentThread(view);
  if (!thread) return sent?.pid === view.pane.pid;
  const wasResumed = view.stage !== "failed" && launch?.thread?.startsWith(thread) === true;
  return wasResumed || (sent?.kind !== "command" && sent?.thread === thread);
}

/** The conversation, newest turn first. A log that is out of reach is an error, never an empty conversation. */
export function conversationOf(view: View): Iterable<Turn> {
  const file = currentLog(view);
  if (file) return turnsBackwards(file);
  if (!view.launch || hasHistory(view)) throw noLog(view);
  return [];
}
