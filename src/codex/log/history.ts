import { join } from "node:path";
import { Failure } from "../../base/failure.ts";
import { sizeOf } from "../../base/files.ts";
import { linesBackwards } from "../../base/lines.ts";
import { type Event, readEvent } from "./events.ts";
import { rolloutOf, threadFiles, threadOf } from "./files.ts";
import { addEvent, type Turn } from "./turn.ts";

/** A conversation's turns, newest first and read only as far as they are asked for. Rewound turns are left out. */
export function* turnsBackwards(file: string): Generator<Turn> {
  let later: Event[] = [];
  let undone = 0;
  for (const event of eventsBackwards(file, sizeOf(file) ?? 0)) {
    if (event.type === "rolled-back") undone += event.turns;
    later.push(event);
    if (event.type !== "started") continue;

    const turns: Turn[] = [];
    for (const each of later.reverse()) addEvent(turns, each);
    const isNewestUndone = later.some(({ type }) => type === "rolled-back");
    later = [];
    for (const turn of turns) {
      // Codex 0.144 rolls back a turn that is stopped early. It stays, or the verdict before it would pass for its own.
      if (undone === 0 || (isNewestUndone && turn.state === "aborted")) yield turn;
      // A rollback counts the user's messages, not turns.
      undone = Math.max(0, undone - turn.messages.length);
    }
  }
}

function* eventsBackwards(file: string, end: number): Generator<Event> {
  for (const line of linesBackwards(file, end)) {
    const event = readEvent(line.bytes);
    if (event?.type === "continues") yield* eventsBackwards(earlierFile(file, event.rollout), event.offset);
    else if (event) yield event;
  }
}

function earlierFile(file: string, rollout: string): string {
  const home = join(file, "../../../../..");
  // After a rewind the earlier part is in the same thread; after a fork, in the thread that it names.
  const candidates = [...threadFiles(home, threadOf(file) ?? rollout), ...threadFiles(home, rollout)];
  const found = candidates.find((candidate) => candidate !== file && rolloutOf(candidate) === rollout);
  if (found) return found;
  throw new Failure({ cause: "no-log", why: "missing" });
}
