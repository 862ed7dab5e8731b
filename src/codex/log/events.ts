import { asArray, asNumber, asObject, asString, isObject, type JsonObject, parseJson } from "../../base/json.ts";
import type { TurnError } from "../errors.ts";
import { isScratchPath } from "../folders.ts";
import { type NativeReview, readNativeReview } from "./native-review.ts";

export interface Tokens {
  input: number;
  cached: number;
  output: number;
}

export interface Usage {
  last: Tokens;
  total: Tokens;
  window?: number;
}

/** One of the account's usage limits. */
export interface Limit {
  usedPercent: number;
  windowMinutes: number | null;
  /** In seconds since 1970. */
  resetsAt: number | null;
}

export type Event =
  | { type: "started"; id: string }
  | { type: "settings"; model?: string; effort?: string; sandbox?: string }
  | { type: "user"; text: string }
  | { type: "agent"; text: string; phase?: string }
  /** A message to the user that does not end the turn, such as a question. */
  | { type: "aside"; text: string; isQuestion: boolean }
  /** The user's own Stop hook has told the model to go on. */
  | { type: "hook-prompt" }
  | { type: "command"; text: string }
  | { type: "tool-call"; commands: string[] }
  | { type: "tool-output" }
  | { type: "compacted" }
  | { type: "reviewed"; review?: NativeReview }
  | { type: "counted"; usage?: Usage; limits: Limit[] }
  | { type: "completed"; lastMessage?: string; error?: TurnError; durationMs?: number }
  | { type: "aborted" }
  | { type: "rolled-back"; turns: number }
  | { type: "continues"; rollout: string; offset: number };

/** Most of a log's bytes are these lines, which repeat what the events say. Their type comes early in the line. */
const BULK = /^\{[^{]*"type":"(response_item|compacted|world_state|token_usage_record)"/;
const TOOL_OUTPUT = /"payload":\{"type":"\w+_output"/;
const TOOL_CALL = /"payload":\{"type":"(function|custom_tool)_call"/;
const HOOK_PROMPT = /"role":"user","content":\[\{"type":"input_text","text":"<hook_prompt /;

/** One line of a session log, in either of Codex's two shapes. Lines that are cut or unknown give nothing. */
export function readEvent(line: Buffer): Event | undefined {
  const head = line.toString("latin1", 0, 280);
  if (BULK.test(head) && !TOOL_CALL.test(head)) {
    if (TOOL_OUTPUT.test(head)) return { type: "tool-output" };
    return HOOK_PROMPT.test(head) ? { type: "hook-prompt" } : undefined;
  }
  const record = asObject(parseJson(line.toString()));
  const payload = asObject(record.payload);
  switch (record.type) {
    case "event_msg":
      return fromMessage(payload);
    case "response_item":
      return { type: "tool-call", commands: commandsOf(payload) };
    case "turn_context":
      return {
        type: "settings",
        model: asString(payload.model),
        effort: asString(payload.effort),
        sandbox: sandboxOf(payload),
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
      return agentEvent(asString(payload.message) ?? "", payload);
    case "context_compacted":
      return { type: "compacted" };
    case "exited_review_mode":
      return { type: "reviewed", review: readNativeReview(payload.review_output) };
    case "token_count":
      return { type: "counted", usage: readUsage(payload.info), limits: readLimits(payload.rate_limits) };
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
      return agentEvent(text, item);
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

function agentEvent(text: string, { delivery, questions, phase }: JsonObject): Event {
  if (delivery === "async") return { type: "aside", text, isQuestion: asArray(questions).length > 0 };
  return { type: "agent", text, phase: asString(phase) };
}

/** The shell command of a call or, in code mode, the script that runs them. */
function commandsOf({ input, arguments: json }: JsonObject): string[] {
  const command = asString(input) ?? asString(asObject(parseJson(asString(json) ?? "")).cmd);
  return command ? [command] : [];
}

/** Codex calls our read-only profile `workspace-write`, for its scratch folder. What it may write tells them apart. */
function sandboxOf({ sandbox_policy, permission_profile }: JsonObject): string | undefined {
  const entries = asArray(asObject(asObject(permission_profile).file_system).entries).map(asObject);
  const writable = entries
    .filter(({ access }) => access === "write")
    .map(({ path }) => asString(asObject(path).path) ?? "");
  return writable.length > 0 && writable.every(isScratchPath) ? "read-only" : asString(asObject(sandbox_policy).type);
}

function readLimits(limits: unknown): Limit[] {
  const { primary, secondary } = asObject(limits);
  return [primary, secondary].filter(isObject).map((limit) => ({
    usedPercent: asNumber(limit.used_percent) ?? 0,
    windowMinutes: asNumber(limit.window_minutes) ?? null,
    resetsAt: asNumber(limit.resets_at) ?? null,
  }));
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

function readUsage(info: unknown): Usage | undefined {
  if (!isObject(info)) return undefined;
  const tokens = (usage: JsonObject): Tokens => ({
    input: asNumber(usage.input_tokens) ?? 0,
    cached: asNumber(usage.cached_input_tokens) ?? 0,
    output: asNumber(usage.output_tokens) ?? 0,
  });
  return {
    last: tokens(asObject(info.last_token_usage)),
    total: tokens(asObject(info.total_token_usage)),
    window: asNumber(info.model_context_window),
  };
}
