// What reached the model in a turn. Of its tools' output only `response_item` lines tell: the events hold more.
import { dirname, join } from "node:path";
import { listFolder, sizeOf } from "../../base/files.ts";
import { asArray, asNumber, asObject, asString, parseJson } from "../../base/json.ts";
import { linesForwards } from "../../base/lines.ts";
import { isOurHome } from "../home.ts";
import { type Event, readEvent } from "./events.ts";
import { dayFoldersSince, startTimeOf, threadOf } from "./files.ts";
import { assumedLimit, withinLimit } from "./output-limit.ts";

export interface ToolOutput {
  command: string;
  output: string;
}

/** A thing has reached the model once the model has taken a step after it, with no compaction in between. */
export interface Reception {
  gotPrompt: boolean;
  received: ToolOutput[];
  /** Every message of the model's. */
  said: string[];
}

const TOOL_LINE = /^\{[^{]*"type":"response_item","payload":\{"type":"\w+_call(_output)?"/;
/** Several times what any model's context holds. What comes after it counts as not received. */
const MOST_CHARACTERS = 12_000_000;
/** What Codex puts before a command's own output. */
const PREAMBLE = /^(?:(?:Chunk ID|Wall time|Process |Original token count|Exit code|Script )[^\n]*\n)+Output:\n/;
/** The built-in reviewer's thread starts a moment before its turn. */
const THREAD_LEAD_MS = 60_000;

/** Undefined if the log has no such turn after `offset`. */
export function receptionOf(file: string, offset: number, turnId: string): Reception | undefined {
  const limit = assumedLimit(isOurHome(file.slice(0, file.lastIndexOf("/sessions/"))));
  let turn: TurnReception | undefined;
  for (const { bytes } of linesForwards(file, offset, sizeOf(file) ?? 0)) {
    if (TOOL_LINE.test(bytes.toString("latin1", 0, 160))) {
      turn?.addToolLine(bytes);
      continue;
    }
    const event = readEvent(bytes);
    if (event?.type === "started" && event.id === turnId) turn = new TurnReception(limit);
    else if (turn && (event?.type === "started" || event?.type === "completed")) break;
    else if (event) turn?.addEvent(event);
  }
  return turn && { gotPrompt: turn.gotPrompt, received: turn.received, said: turn.said };
}

class TurnReception implements Reception {
  gotPrompt = false;
  readonly received: ToolOutput[] = [];
  readonly said: string[] = [];
  /** What has come since the model's latest step. A compaction before the prompt leaves the prompt whole. */
  #waiting = { hasPrompt: false, outputs: [] as ToolOutput[] };
  #characters = 0;
  readonly #commands = new Map<unknown, string>();

  constructor(private readonly assumedLimit: number) {}

  /** A compaction's summary is logged as a message too, but has no event. */
  addEvent(event: Event): void {
    if (event.type === "user") this.#waiting.hasPrompt = true;
    else if (event.type === "compacted") this.#waiting = { hasPrompt: false, outputs: [] };
    else if (event.type === "agent" || event.type === "aside") {
      this.said.push(event.text);
      this.#step();
    }
  }

  /** Codex logs all the calls of one response before any of their outputs. */
  addToolLine(bytes: Buffer): void {
    if (this.#characters >= MOST_CHARACTERS) return;
    const { payload, metadata } = asObject(parseJson(bytes.toString()));
    const item = asObject(payload);
    if (item.output === undefined) {
      this.#commands.set(item.call_id, asString(item.arguments ?? item.input) ?? "");
      // A line that is too long to read is neither a call nor an output.
      if (item.call_id !== undefined) this.#step();
      return;
    }
    const command = this.#commands.get(item.call_id) ?? "";
    const limit = asNumber(asObject(metadata).fallback_token_limit_override) ?? this.assumedLimit;
    for (const output of withinLimit(textsOf(item.output), limit).flatMap(unwrap)) {
      this.#waiting.outputs.push({ command, output });
      this.#characters += output.length;
    }
  }

  #step(): void {
    this.gotPrompt ||= this.#waiting.hasPrompt;
    for (const output of this.#waiting.outputs) this.received.push(output);
    this.#waiting = { hasPrompt: false, outputs: [] };
  }
}

/** The logs of the threads that began just before a turn. The built-in reviewer's is one of them. */
export function logsBegunWith(file: string, turnId: string): string[] {
  const begun = startTimeOf(turnId);
  if (begun === undefined) return [];
  const isRecent = (name: string): boolean => {
    const lead = begun - (startTimeOf(threadOf(name) ?? "") ?? 0);
    return lead >= 0 && lead < THREAD_LEAD_MS;
  };
  return dayFoldersSince(join(dirname(file), "../../../.."), begun)
    .flatMap((day) =>
      listFolder(day)
        .filter(isRecent)
        .map((name) => join(day, name)),
    )
    .filter((other) => other !== file);
}

function textsOf(output: unknown): string[] {
  if (typeof output === "string") return [output];
  return asArray(output).flatMap((part) => asString(asObject(part).text) ?? []);
}

/** The output itself and, since a script in code mode may print JSON, each string of several lines inside it. */
function unwrap(text: string): string[] {
  const plain = text.replace(PREAMBLE, "");
  const inJson = plain
    .split("\n")
    .filter((line) => /^\s*[{["]/.test(line) && line.includes("\\n"))
    .flatMap((line) => line.match(/"[^"\\]*(?:\\.[^"\\]*)*"/g) ?? [])
    .flatMap((literal) => (literal.includes("\\n") ? (asString(parseJson(literal)) ?? []) : []));
  return [plain, ...inJson.flatMap(unwrap)];
}
