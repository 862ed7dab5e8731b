import { digest } from "../base/text.ts";
import { findLog, sizeOf } from "../codex/log/files.ts";
import { turnsBackwards } from "../codex/log/history.ts";
import { LogTail } from "../codex/log/tail.ts";
import { isCompaction, type Turn } from "../codex/log/turn.ts";
import { currentLog } from "./conversation.ts";
import type { Sent } from "./tags.ts";
import type { View } from "./view.ts";

/** What the session log says of the turn that we mean. */
export interface Testimony {
  file?: string;
  turn?: Turn;
  /** The turn is only the latest so far, and a newer one may be about to show. */
  provisional?: boolean;
  /** Somebody else's message went into the turn. */
  intruded?: boolean;
  /** Another turn has begun since ours did or, if there is none of ours, since we sent. */
  overtaken?: boolean;
  /** The log is there, and nothing has been added since we sent. */
  silent?: boolean;
}

export type Witness = (view: View) => Testimony;

/** Follows the turn that a tag identifies, or without one the latest. */
export function witnessFor(sent: Sent | undefined): Witness {
  return sent ? followSent(sent) : followLatest();
}

export function hasEnded({ turn, provisional }: Testimony): boolean {
  return turn !== undefined && turn.state !== "running" && !provisional;
}

function followSent(sent: Sent): Witness {
  let tail: LogTail | undefined;
  return ({ home }) => {
    if (!tail) {
      const file = sent.file ?? (home && sent.thread ? findLog(home, sent.thread) : undefined);
      if (!file || sent.kind === "command") return {};
      tail = new LogTail(file, sent.offset);
    }
    if (!tail.readOn()) return {};

    const { file, turns } = tail;
    const isOurs = (message: string): boolean => digest(message.trim()) === sent.hash;
    // The message is logged only after auto-compaction, so a turn that has none yet, or failed there, counts too.
    const mayBeOurs = (turn: Turn): boolean =>
      turn.messages.length + turn.said.length === 0 && (sent.kind === "compact" || !isCompaction(turn));
    const turn = turns.find(({ messages }) => messages.some(isOurs)) ?? turns.find(mayBeOurs);
    return {
      file,
      turn,
      intruded: turn?.messages.some((message) => !isOurs(message)),
      overtaken: turns.at(-1) !== turn,
      silent: tail.lines === 0 && sent.file !== undefined,
    };
  };
}

function followLatest(): Witness {
  let known: Testimony = {};
  let size: number | undefined;
  let seenRunning: string | undefined;
  return (view) => {
    const file = (seenRunning && known.file) || currentLog(view);
    const now = file ? sizeOf(file) : undefined;
    if (!file || now === undefined) return {};
    if (file === known.file && now === size) return known;

    size = now;
    known = { file };
    for (const turn of turnsBackwards(file)) {
      if (turn.state === "running") seenRunning ??= turn.id;
      if (seenRunning === undefined || turn.id === seenRunning) {
        Object.assign(known, { turn, provisional: seenRunning === undefined, intruded: turn.messages.length > 1 });
        break;
      }
      known.overtaken = true;
    }
    return known;
  };
}
