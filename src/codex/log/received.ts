// What the model got from its tools. Only `response_item` lines say so: the events hold more than it was given.
import { dirname, join } from "node:path";
import { listFolder, sizeOf } from "../../base/files.ts";
import { asArray, asObject, asString, parseJson } from "../../base/json.ts";
import { linesForwards } from "../../base/lines.ts";
import { readEvent } from "./events.ts";
import { dayFoldersSince, startTimeOf, threadOf } from "./files.ts";

export interface ToolOutput {
  command: string;
  output: string;
}

const TOOL_LINE = /^\{[^{]*"type":"response_item","payload":\{"type":"\w+_call(_output)?"/;
/** Several times what any model's context holds. What comes after it counts as not received. */
const MOST_CHARACTERS = 12_000_000;
/** What Codex puts before a command's own output. */
const PREAMBLE = /^(?:(?:Chunk ID|Wall time|Process |Original token count|Exit code|Script )[^\n]*\n)+Output:\n/;
/** The built-in reviewer's thread starts a moment before its turn. */
const THREAD_LEAD_MS = 60_000;

/** Undefined if the log has no such turn after `offset`. */
export function toolOutputsOf(file: string, offset: number, turnId: string): ToolOutput[] | undefined {
  let outputs: ToolOutput[] | undefined;
  let characters = 0;
  const commands = new Map<unknown, string>();
  for (const { bytes } of linesForwards(file, offset, sizeOf(file) ?? 0)) {
    if (!TOOL_LINE.test(bytes.toString("latin1", 0, 160))) {
      const event = readEvent(bytes);
      if (event?.type === "started" && event.id === turnId) outputs = [];
      else if (outputs && (event?.type === "started" || event?.type === "completed")) break;
    } else if (outputs && characters < MOST_CHARACTERS) {
      const item = asObject(asObject(parseJson(bytes.toString())).payload);
      if (item.output === undefined) commands.set(item.call_id, asString(item.arguments ?? item.input) ?? "");
      const command = commands.get(item.call_id) ?? "";
      for (const output of textsOf(item.output).flatMap(unwrap)) {
        outputs.push({ command, output });
        characters += output.length;
      }
    }
  }
  return outputs;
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
