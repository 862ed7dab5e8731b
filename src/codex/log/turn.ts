import type { TurnError } from "../errors.ts";
import type { Event, Limit, Tokens, Usage } from "./events.ts";
import type { NativeReview } from "./native-review.ts";

export interface Turn {
  id: string;
  /** `cut` means that another turn began before this one ended, as after Codex was killed. */
  state: "running" | "completed" | "aborted" | "cut";
  /** The user's messages: none for a compaction or a goal, several if somebody typed into the turn. */
  messages: string[];
  said: { text: string; phase?: string }[];
  /** What it had answered each time that the user's Stop hook made it go on. */
  beforeHooks?: string[];
  /** The commands that it ran, and those that it asked for. The logs of some threads have only the latter. */
  commands?: string[];
  calls?: string[];
  /** A question of its own that nobody has answered. */
  question?: string;
  /** The latest response ran a tool, so Codex will ask for another. */
  ranTool?: boolean;
  /** The latest response is known to have come in whole, and to call for no other. */
  settled?: boolean;
  lastMessage?: string;
  error?: TurnError;
  /** Set if the built-in reviewer ran; it has no `result` if that failed. */
  native?: { result?: NativeReview };
  compacted?: boolean;
  /** The latest thing that Codex did, for progress. */
  step?: string;
  model?: string;
  effort?: string;
  sandbox?: string;
  limits?: Limit[];
  durationMs?: number;
  usage?: { atStart: Tokens; total: Tokens; contextLeft?: number };
}

/** Folds one event into the turns so far. Events between turns belong to none. */
export function addEvent(turns: Turn[], event: Event): void {
  const turn = turns.at(-1)?.state === "running" ? turns.at(-1) : undefined;
  if (event.type === "started") {
    if (turn) turn.state = "cut";
    turns.push({ id: event.id, state: "running", messages: [], said: [] });
  } else if (turn) Object.assign(turn, changes(turn, event));
}

/** The answer of a turn that completed without error, else undefined. Commentary is no answer. */
export function answerOf({
  state,
  error,
  native,
  said,
  lastMessage,
  settled,
  beforeHooks = [],
}: Turn): string | undefined {
  if (state !== "completed" || error) return undefined;
  if (native) return native.result && said.at(-1)?.text;
  // Codex 0.144 logs no error, so this is all that is left of a turn that failed after a message. A plan, though,
  // is never logged as the last message.
  if (lastMessage === undefined && !settled && !said.some(({ phase }) => phase === "plan")) return undefined;
  const finals = said.filter(({ phase }) => phase !== "commentary").map(({ text }) => text);
  const parts = said.some(({ phase }) => phase) ? finals : [...beforeHooks, lastMessage ?? ""];
  return parts.filter((text) => text.trim()).join("\n\n") || undefined;
}

/** A turn that compacted the conversation, and has ended with nothing else to do. */
export function isCompaction({ state, compacted, messages, error }: Turn): boolean {
  return state === "completed" && compacted === true && messages.length === 0 && !error;
}

/** The tokens that the turn's own requests used. */
export function tokensOf({ usage }: Turn): Tokens | undefined {
  return usage && minus(usage.total, usage.atStart);
}

function changes(turn: Turn, event: Event): Partial<Turn> {
  switch (event.type) {
    case "settings":
      return { model: event.model, effort: event.effort, sandbox: event.sandbox };
    case "user":
      // Codex 0.144 logs the built-in reviewer's instructions twice.
      return turn.messages.at(-1) === event.text ? {} : { messages: [...turn.messages, event.text] };
    case "agent": {
      const said = [...turn.said, { text: event.text, phase: event.phase }];
      return event.phase === "commentary" ? { said, step: event.text } : { said, settled: false };
    }
    case "command":
      return { step: `ran ${event.text}`, commands: [...(turn.commands ?? []), event.text] };
    case "tool-call":
      return { calls: [...(turn.calls ?? []), ...event.commands] };
    case "aside":
      return { step: event.text, question: event.isQuestion ? event.text : turn.question };
    case "hook-prompt":
      return { beforeHooks: [...(turn.beforeHooks ?? []), turn.said.at(-1)?.text ?? ""] };
    case "tool-output":
      return { ranTool: true, settled: false };
    case "compacted":
      return { compacted: true, step: "compacted the conversation" };
    case "reviewed":
      return { native: { result: event.review } };
    case "counted":
      return {
        limits: event.limits.length > 0 ? event.limits : turn.limits,
        ...(event.usage && counted(turn, event.usage)),
      };
    case "completed":
      return { state: "completed", lastMessage: event.lastMessage, error: event.error, durationMs: event.durationMs };
    case "aborted":
      return { state: "aborted" };
    default:
      return {};
  }
}

function counted(turn: Turn, { last, total, window }: Usage): Partial<Turn> {
  const contextLeft = window ? Math.max(0, Math.round(100 - (100 * (last.input + last.output)) / window)) : undefined;
  // Each response is followed by a count, which after a failure does not grow.
  const settled = !turn.ranTool && turn.usage !== undefined && total.input > turn.usage.total.input;
  return { settled, ranTool: false, usage: { atStart: turn.usage?.atStart ?? minus(total, last), total, contextLeft } };
}

function minus(a: Tokens, b: Tokens): Tokens {
  return { input: a.input - b.input, cached: a.cached - b.cached, output: a.output - b.output };
}
