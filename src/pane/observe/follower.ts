// Finds the turn that we mean in Codex's session log, and keeps up with it.
import { sizeOf } from "../../base/files.ts";
import { isLoggedAs } from "../../codex/input.ts";
import { findLog } from "../../codex/log/files.ts";
import { turnsBackwards } from "../../codex/log/history.ts";
import { LogTail } from "../../codex/log/tail.ts";
import { isCompaction, type Turn } from "../../codex/log/turn.ts";
import { currentLog } from "./conversation.ts";
import type { LoggedTurn, PaneReading, TurnFollower } from "./observation.ts";
import type { SentMessage } from "./tags.ts";

export type MessageInLog = Pick<SentMessage, "kind" | "hash" | "thread" | "file" | "offset">;

/** Follows the turn of a message, or without one the latest. */
export function followTurn(sent: SentMessage | undefined): TurnFollower {
  return { isPinned: false, read: sent ? followMessage(sent) : followLatest() };
}

export function followMessage(sent: MessageInLog): (where: Pick<PaneReading, "home">) => LoggedTurn {
  let tail: LogTail | undefined;
  const isOurs = (message: string): boolean => isLoggedAs(message, sent.hash);
  // The message is logged only after auto-compaction, so a turn that has none yet, or failed there, counts too.
  const mayBeOurs = (turn: Turn): boolean =>
    turn.messages.length + turn.said.length === 0 && (sent.kind === "compact" || !isCompaction(turn));
  return ({ home }) => {
    if (!tail) {
      const file = sent.file ?? (home && sent.thread ? findLog(home, sent.thread) : undefined);
      if (!file || sent.kind === "command") return {};
      tail = new LogTail(file, sent.offset);
    }
    if (!tail.readOn()) return {};

    const { file, turns } = tail;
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

function followLatest(): TurnFollower["read"] {
  let known: LoggedTurn = {};
  let size: number | undefined;
  let seenRunning: string | undefined;
  return (reading) => {
    const file = (seenRunning && known.file) || currentLog(reading);
    const now = file ? sizeOf(file) : undefined;
    if (!file || now === undefined) return {};
    if (file === known.file && now === size) return known;

    size = now;
    known = { file };
    for (const turn of turnsBackwards(file)) {
      if (turn.state === "running") seenRunning ??= turn.id;
      if (seenRunning === undefined || turn.id === seenRunning) {
        known = { ...known, turn, provisional: seenRunning === undefined, intruded: turn.messages.length > 1 };
        break;
      }
      known.overtaken = true;
    }
    return known;
  };
}
