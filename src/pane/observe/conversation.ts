import { statSync } from "node:fs";
import { isWithin } from "../../base/files.ts";
import { findLog, threadOf } from "../../codex/log/files.ts";
import { threadInFarewell } from "../../codex/title.ts";
import { type PaneReading, sentToThisProcess } from "./observation.ts";
import { launchOf } from "./tags.ts";

/** The thread that the pane is on. Quitting clears the title, so a dead pane falls back on Codex's farewell and its tags. */
export function currentThread(reading: PaneReading): string | undefined {
  const { pane, thread, text, origin } = reading;
  const farewell = pane.dead ? threadInFarewell(text) : undefined;
  return thread ?? farewell ?? sentToThisProcess(reading)?.thread ?? launchOf(origin)?.thread;
}

export function currentLog(reading: PaneReading): string | undefined {
  const { home, sent } = reading;
  const thread = currentThread(reading);
  if (!home || !thread) return undefined;
  // A rewind starts a new file, and does so after the last write to the old one.
  // After a relaunch in another home, the file that got our last message is only the original of the present log.
  const isSameLog = sent?.file && sent.thread === thread && isWithin(home, sent.file);
  const written = sent?.file && isSameLog ? statSync(sent.file, { throwIfNoEntry: false }) : undefined;
  return findLog(
    home,
    thread,
    sent?.file && written ? { file: sent.file, changedSince: Math.min(sent.at, written.mtimeMs) } : undefined,
  );
}

/** The thread's full id. Only one that has a log can be resumed. */
export function resumableThread(reading: PaneReading): string | undefined {
  const file = currentLog(reading);
  return file && threadOf(file);
}

/** Whether the pane's thread has had a message that we know of, and so should have a log. */
export function hasHistory(reading: PaneReading): boolean {
  const { sent, origin, stage } = reading;
  const thread = currentThread(reading);
  if (!thread) return sentToThisProcess(reading) !== undefined;
  const wasResumed = stage !== "failed" && launchOf(origin)?.thread?.startsWith(thread) === true;
  return wasResumed || (sent?.kind !== "command" && sent?.thread === thread);
}

/** Whether nothing has been said in the pane's conversation, by us or by a person. */
export function isEmptyConversation(reading: PaneReading): boolean {
  return !hasHistory(reading) && currentLog(reading) === undefined;
}
