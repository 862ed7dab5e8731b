// The MCP front: the same commands, with their results as structured content and short text.
import { type CallToolResult, ProtocolError, ProtocolErrorCode, Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Reporter } from "../base/context.ts";
import { asObject, type JsonObject, toJson } from "../base/json.ts";
import { withoutControls } from "../base/text.ts";
import { HEARTBEAT_MS } from "../base/timings.ts";
import { VERSION } from "../base/version.ts";
import { readArguments } from "../cli/arguments.ts";
import { type CommandOutcome, execute, failedOutcome, newContext } from "../cli/execute.ts";
import { log } from "../cli/terminal.ts";
import { EXIT_CODES } from "../cli/wording/codes.ts";
import { inputSchemaOf, TOOLS, toArgv, toolVoice } from "./tools.ts";

const INSTRUCTIONS =
  "Another model reviews your change. Call review with the intent, check each finding against the code, fix or dispute it, and call review again until the verdict is clean. Then gate says whether all is covered. Each result ends with the call to make next.";

interface ToolCall {
  name: string;
  args: JsonObject;
  cancelled: AbortSignal;
  sendProgress(message: string): void;
}

/** Returns when the client has gone. */
export async function serve(defaultReviewer: string | undefined): Promise<void> {
  const clientGone = new AbortController();
  /** The calls that were cut off, so that the next one alike collects the answer. */
  const unfinished = new Set<string>();
  const connection = serveStdio(() => {
    const server = new Server(
      { name: "codex-pane", version: VERSION },
      { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
    );
    server.setRequestHandler("tools/list", () => ({ tools: listTools() }));
    server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => {
      const progressToken = params._meta?.progressToken;
      let progress = 0;
      const sendProgress = (message: string): void => {
        if (progressToken === undefined) return;
        mcpReq
          .notify({ method: "notifications/progress", params: { progressToken, progress: ++progress, message } })
          .catch(() => {});
      };
      const cancelled = AbortSignal.any([mcpReq.signal, clientGone.signal]);
      return callTool(
        { name: params.name, args: asObject(params.arguments), cancelled, sendProgress },
        defaultReviewer,
        unfinished,
      );
    });
    return server;
  });
  await new Promise((resolve) => process.stdin.once("end", resolve).once("close", resolve));
  clientGone.abort();
  await connection.close();
}

function listTools(): {
  name: string;
  description: string;
  inputSchema: { type: "object" };
  annotations: JsonObject;
}[] {
  // None of them changes a file of the user's, and Codex asks before it runs a tool that does not say so.
  const annotations = { readOnlyHint: true };
  return [...TOOLS].map(([name, command]) => ({
    name,
    description: command.description,
    inputSchema: inputSchemaOf(command),
    annotations,
  }));
}

async function callTool(
  call: ToolCall,
  defaultReviewer: string | undefined,
  unfinished: Set<string>,
): Promise<CallToolResult> {
  const { name, args, cancelled } = call;
  const command = TOOLS.get(name);
  if (!command) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `unknown tool "${name}"`);
  const argv = toArgv(command, args);
  const voice = toolVoice(name, Array.isArray(argv) ? argv : []);
  const refuse = (message: string): CallToolResult => toResult(failedOutcome({ cause: "usage", message }, voice), []);
  if (!Array.isArray(argv)) return refuse(argv.mistake);
  const { flags, words, mistake } = readArguments(command, argv);
  if (mistake) return refuse(mistake);

  const key = JSON.stringify([name, { ...flags, timeout: undefined }, words]);
  const isRepeat = unfinished.has(key);
  unfinished.add(key);
  const notices: string[] = [];
  using report = toolReporter(call, notices);
  const outcome = await execute(command, {
    flags,
    words,
    context: newContext(report, cancelled),
    voice,
    defaultReviewer,
    isRepeat,
  });
  if (!cancelled.aborted && outcome.exitCode !== EXIT_CODES.timeout) unfinished.delete(key);
  return toResult(words.length > 0 ? outcome : withShortProofs(outcome), notices);
}

/** Every key stays, but a proof is cut to its first line. Only a finding that is asked for by its id has it whole. */
function withShortProofs(outcome: CommandOutcome): CommandOutcome {
  const cut = (key: string, value: unknown): unknown =>
    key === "command" && typeof value === "string" ? value.replace(/\n.*/s, " …") : value;
  return { ...outcome, json: JSON.parse(JSON.stringify(outcome.json, cut)) };
}

/** A client may give up on a call that has been silent for long, so the latest step is repeated. */
function toolReporter({ sendProgress }: ToolCall, notices: string[]): Reporter & Disposable {
  let current = "Working";
  const heartbeat = setInterval(() => sendProgress(current), HEARTBEAT_MS);
  const notice = (text: string): void => void notices.push(text);
  return {
    info: notice,
    warn: notice,
    debug: log.debug,
    progress(step): void {
      if (step !== current) sendProgress(step);
      current = step;
    },
    [Symbol.dispose]: () => clearInterval(heartbeat),
  };
}

/** Some clients show the model only the structured content, so that has the notices and the next step too. */
function toResult({ exitCode, text, json, error }: CommandOutcome, notices: string[]): CallToolResult {
  const words = withoutControls([...notices, text, error].filter(Boolean).join("\n"));
  const next = /^Next: (.*)$/m.exec(words.split("\n").at(-1) ?? "")?.[1];
  const isReply = "reply" in json;
  const more = { ...(notices.length > 0 && { notices }), ...(next && !isReply && { next }) };
  return {
    content: [{ type: "text", text: words }],
    structuredContent: asObject(JSON.parse(toJson({ ...json, ...more }))),
    // A gate that is shut is a result, and no fault of the tool.
    isError: exitCode !== 0 && exitCode !== EXIT_CODES.unreviewed,
  };
}
