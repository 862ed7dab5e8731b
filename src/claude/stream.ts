// Reads what Claude Code prints in print mode: one JSON object a line.
import { sizeOf } from "../base/files.ts";
import { asArray, asNumber, asObject, asString, type JsonObject, parseJson } from "../base/json.ts";
import { linesForwards } from "../base/lines.ts";
import type { TurnFailure } from "../base/problems.ts";

export interface PrintedTurn {
  /** Its session has been saved, and can be resumed. */
  hasStarted: boolean;
  model?: string;
  /** The model took a step before any compaction. One that comes first may or may not keep the prompt. */
  gotPrompt: boolean;
  /** The tools' results after which the model took a step, with no compaction in between. */
  received: { command: string; output: string }[];
  /** Every text of the model's. */
  said: string[];
  /** The latest thing that it did. */
  step?: string;
  /** Undefined until the turn has ended. */
  result?: {
    text: string;
    failure?: TurnFailure;
    durationMs?: number;
    tokens: { input: number; cached: number; output: number };
  };
}

const FAILURES: [TurnFailure["code"], RegExp][] = [
  ["auth", /^401\b|authentication_failed|invalid api key|not logged in|\/login|token (has )?expired/i],
  ["usage-limit", /billing_error|usage limit|hit your .*limit|limit reached|credit balance|^429\b/i],
  // A session that is gone, like one that is full, takes a new one.
  ["context-full", /prompt is too long|context window|No conversation found/i],
];

export function readPrinted(file: string): PrintedTurn {
  const turn: PrintedTurn = { hasStarted: false, gotPrompt: false, received: [], said: [] };
  const commands = new Map<unknown, string>();
  const size = sizeOf(file);
  let waiting: PrintedTurn["received"] = [];
  let hasCompacted = false;
  let response: unknown;
  let error = "";
  let resetsAt: number | undefined;
  for (const { bytes } of size ? linesForwards(file, 0, size) : []) {
    const line = asObject(parseJson(bytes.toString()));
    turn.hasStarted ||= line.type === "assistant";
    turn.model ??= line.type === "system" ? asString(line.model) : undefined;
    error = asString(line.error) ?? error;
    resetsAt = asNumber(asObject(line.rate_limit_info).resetsAt) ?? resetsAt;
    if (asString(line.subtype)?.endsWith("compact_boundary")) {
      hasCompacted = true;
      waiting = [];
    }
    const message = asObject(line.message);
    // Claude Code words its own errors as messages, and prints each part of a response on a line of its own.
    const isFromModel = line.type === "assistant" && message.model !== "<synthetic>";
    if (isFromModel && message.id !== response) {
      response = message.id;
      turn.gotPrompt ||= !hasCompacted;
      turn.received.push(...waiting.splice(0));
    }
    for (const part of asArray(message.content).map(asObject)) {
      if (part.type === "tool_use") {
        commands.set(part.id, JSON.stringify(part.input));
        turn.step = `${part.name} ${Object.values(asObject(part.input))[0]}`;
      } else if (part.type === "tool_result") {
        waiting.push({ command: commands.get(part.tool_use_id) ?? "", output: textOf(part.content) });
      } else if (part.type === "text" && isFromModel) turn.said.push(asString(part.text) ?? "");
    }
    if (line.type === "result") turn.result = readResult(line, error, resetsAt);
  }
  return turn;
}

/** Why there is no answer, going by Claude Code's own words. */
export function failureFrom(words: string, otherwise: TurnFailure["code"], quote = words): TurnFailure {
  const code = FAILURES.find(([, pattern]) => pattern.test(words))?.[0];
  return { code: code ?? otherwise, quote, retryable: !code && !/^4(?!08)\d\d\b/.test(words) };
}

function readResult(line: JsonObject, error: string, resetsAt: number | undefined): PrintedTurn["result"] {
  const text = asString(line.result) ?? asArray(line.errors).join("\n");
  const usage = asObject(line.usage);
  const count = (name: string): number => asNumber(usage[`${name}_tokens`]) ?? 0;
  const cached = count("cache_read_input");
  const tokens = { input: count("input") + count("cache_creation_input") + cached, cached, output: count("output") };
  const result = { text, durationMs: asNumber(line.duration_ms), tokens };
  if (line.is_error !== true) return text.trim() ? result : { ...result, failure: { code: "no-answer" } };
  const failure = failureFrom(`${line.api_error_status ?? ""} ${error} ${text}`.trim(), "model-error", text);
  return { ...result, failure: { ...failure, resetsAt: failure.code === "usage-limit" ? resetsAt : undefined } };
}

function textOf(content: unknown): string {
  return (
    asString(content) ??
    asArray(content)
      .map((part) => asString(asObject(part).text) ?? "")
      .join("\n")
  );
}
