import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { listFolder, sizeOf } from "../../base/files.ts";

const DAY_MS = 86_400_000;
/** Some file systems keep times only to the nearest two seconds. */
const CLOCK_SLACK_MS = 2000;
const ID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
const FILE_NAME = new RegExp(`^rollout-.{19}-(${ID})(?:_(${ID}))?\\.jsonl$`);

export function isThreadId(text: string): boolean {
  return new RegExp(`^${ID}$`).test(text);
}

/**
 * The file that a thread writes to now. `thread` may be the title's shortened id. Given the file that it was at some
 * time, folders that have not changed since are not listed again: they can hold thousands of logs.
 */
export function findLog(
  home: string,
  thread: string,
  known?: { file: string; changedSince: number },
): string | undefined {
  if (!known || sizeOf(known.file) === undefined) return threadFiles(home, thread).at(-1);
  const newer = threadFiles(home, thread, known.changedSince - CLOCK_SLACK_MS).at(-1);
  return newer && rolloutOf(newer) > rolloutOf(known.file) ? newer : known.file;
}

/** A thread's files, oldest first: each rewind starts another. */
export function threadFiles(home: string, thread: string, changedSince = 0): string[] {
  return dayFoldersSince(home, startTimeOf(thread))
    .filter((day) => (statSync(day, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= changedSince)
    .flatMap((day) =>
      listFolder(day)
        .filter((name) => name.includes(thread) && threadOf(name)?.startsWith(thread))
        .map((name) => join(day, name)),
    )
    .sort((a, b) => rolloutOf(a).localeCompare(rolloutOf(b)));
}

/** The id of a thread or a turn begins with the time at which it started. */
export function startTimeOf(id: string): number | undefined {
  return id[14] === "7" ? Number.parseInt(id.replace("-", "").slice(0, 12), 16) : undefined;
}

/** The folders that can hold a log begun at this time or later. They go by local dates, so a day is allowed for. */
export function dayFoldersSince(home: string, time: number | undefined): string[] {
  const firstDay = time ? new Date(time - DAY_MS).toISOString().slice(0, 10).replaceAll("-", "/") : "";
  const sessions = join(home, "sessions");
  const descend = (dates: string[]): string[] =>
    dates
      .flatMap((date) => listFolder(join(sessions, date)).map((name) => join(date, name)))
      .filter((date) => date >= firstDay.slice(0, date.length));
  return descend(descend(descend([""]))).map((day) => join(sessions, day));
}

/** The thread's full id. */
export function threadOf(file: string): string | undefined {
  return FILE_NAME.exec(basename(file))?.[1];
}

/** The file's own id, which sorts by time. A thread's first file goes by the thread's id. */
export function rolloutOf(file: string): string {
  const [, thread = "", rollout] = FILE_NAME.exec(basename(file)) ?? [];
  return rollout ?? thread;
}
