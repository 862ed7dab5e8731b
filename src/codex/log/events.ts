import { asArray, asNumber, asObject, asString, isObject, type JsonObject, parseJson } from "../../base/json.ts";
import type { TurnError } from "../errors.ts";
import { type NativeReview, readNativeReview } from "./native-review.ts";

export interface Tokens {
  input: number;
  cached: number;
  output: number;
}

export type Event =
  | { type: "started"; id: string }
  | { type: "settings"; model?: string; sandbox?: string }
  | { type: "user"; text: string }
  | { type: "agent"; text: string; phase?: string }
  | { type: "command"; text: string }
  | { type: "tool-output" }
  | { type: "compacted" }
  | { type: "reviewed"; review?: NativeReview }
  | { type: "usage"; last: Tokens; total: Tokens; window?: number }
  | { type: "completed"; lastMessage?: string; error?: TurnError; durationMs?: number }
  | { type: "aborted" }
  | { type: "rolled-back"; turns: number }
  | { type: "continues"; rollout: string; offset: number };

/** Most of a log's bytes are these lines, which repeat what the events say. Their type comes early in the line. */
const BULK = /^\{[^{]*"type":"(response_item|compacted|world_state|token_usage_record)"/;
const TOOL_OUTPUT = /"payload":\{"type":"\w+_output"/;

/** One line of a session log, in either of Codex's two shapes. Lines that are cut or unknown give nothing. */
export function readEvent(line: Buffer): Event | undefined {
  const head = line.toString("latin1", 0, 160);
  if (BULK.test(head)) return TOOL_OUTPUT.test(head) ? { type: "tool-output" } : undefined;
  const record = asObject(parseJson(line.toString()));
  const payload = asObject(record.payload);
  switch (record.type) {
    case "event_msg":
      return fromMessage(payload);
    case "turn_context":
      return {
        type: "settings",
        model: asString(payload.model),
        sandbox: asString(asObject(payload.sandbox_policy).type),
      };
    case "session_meta": {
      const base = asObject(payload.history_base);
      const [rollout, offset] = [asString(base.thread_id), asNumber(base.end_byte_offset)];
      return rollout && offset !== undefined ? { type: "continues", rollout, offset } : undefined;
    }
    default:
      return undefined;
  }
}

function fromMessage(payload: JsonObject): Event | undefined {
  switch (payload.type) {
    case "task_started":
    case "turn_started":
      return { type: "started", id: asString(payload.turn_id) ?? "" };
    case "task_complete":
    case "turn_complete":
      return {
        type: "completed",
        lastMessage: asString(payload.last_agent_message),
        error: payload.error ? readError(payload.error) : undefined,
        durationMs: asNumber(payload.duration_ms),
      };
    case "turn_aborted":
      return { type: "aborted" };
    case "thread_rolled_back":
      return { type: "rolled-back", turns: asNumber(payload.num_turns) ?? 0 };
    case "user_message":
      return { type: "user", text: asString(payload.message) ?? "" };
    case "agent_message":
      return { type: "agent", text: asString(payload.message) ?? "", phase: asString(payload.phase) };
    case "context_compacted":
      return { type: "compacted" };
    case "exited_review_mode":
      return { type: "reviewed", review: readNativeReview(payload.review_output) };
    case "token_count":
      return isObject(payload.info) ? readUsage(payload.info) : undefined;
    case "item_completed":
      return fromItem(asObject(payload.item));
    default:
      return undefined;
  }
}

function fromItem(item: JsonObject): Event | undefined {
  const text = asArray(item.content)
    .map((part) => asString(asObject(part).text) ?? "")
    .join("");
  switch (item.type) {
    case "UserMessage":
      return { type: "user", text };
    case "AgentMessage":
      return { type: "agent", text, phase: asString(item.phase) };
    case "Plan":
      return { type: "agent", text: asString(item.text) ?? text, phase: "plan" };
    case "CommandExecution":
      return { type: "command", text: asString(asArray(item.command).at(-1)) ?? "" };
    case "ContextCompaction":
      return { type: "compacted" };
    case "ExitedReviewMode":
      return { type: "reviewed", review: readNativeReview(item.review_output) };
    default:
      return undefined;
  }
}

/** `codex_error_info` is a name, or an object whose one key is the name. */
function readError(error: unknown): TurnError {
  const { message, codex_error_info: info } = asObject(error);
  const [name, detail] = Object.entries(asObject(info))[0] ?? [asString(info)];
  return {
    message: asString(message) ?? JSON.stringify(error),
    name,
    status: asNumber(asObject(detail).http_status_code),
  };
}

function readUsage(info: JsonObject): Event {
  const tokens = (usage: JsonObject): Tokens => ({
    input: asNumber(usage.input_tokens) ?? 0,
    cached: asNumber(usage.cached_input_tokens) ?? 0,
    output: asNumber(usage.output_tokens) ?? 0,
  });
  return {
    type: "usage",
    last: tokens(asObject(info.last_token_usage)),
    total: tokens(asObject(info.total_token_usage)),
    window: asNumber(info.model_context_window),
  };
}
