import { symlinkSync } from "node:fs";
import { claudeBinary } from "./programs.ts";

/**
 * A scripted model on loopback for Claude Code. Each step is the closing text, a tool call `{ name, input }`, an HTTP
 * failure `{ http, error }`, or a function of the request that gives one of these or a promise of one. A list is one
 * response of several parts, in which `{ tokens }` sets the input tokens that it reports.
 */
export function scriptClaude(steps) {
  const requests = [];
  /** The API key of each request. */
  const keys = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(http) {
      if (new URL(http.url).pathname !== "/v1/messages") return Response.json({ input_tokens: 1 });
      const body = await http.json();
      // Side requests, such as for a title, come with no tools.
      if (!body.tools?.length) return stream("ok");
      requests.push(body);
      keys.push(http.headers.get("x-api-key"));
      const next = steps[requests.length - 1] ?? "out of script";
      const step = typeof next === "function" ? await next(body) : next;
      const headers = { "x-should-retry": "false" };
      return step.http
        ? Response.json({ type: "error", error: step.error }, { status: step.http, headers })
        : stream(step);
    },
  });
  const env = {
    ANTHROPIC_API_KEY: "scripted",
    ANTHROPIC_BASE_URL: server.url.origin,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_MAX_RETRIES: "0",
  };
  /** What the last tool call before each request gave. */
  const results = () => requests.map((request) => JSON.stringify(lastPart(request, "tool_result")?.content ?? ""));
  return { env, requests, keys, results, [Symbol.dispose]: () => server.stop(true) };
}

/** Makes Claude Code a reviewer that only the login shell finds. */
export function claudeAsReviewer(rig, steps) {
  const claude = scriptClaude(steps);
  symlinkSync(claudeBinary(), `${rig.home}/tools/claude`);
  rig.writeRc(
    Object.entries(claude.env)
      .map(([name, value]) => `export ${name}=${value}`)
      .join("\n"),
  );
  return claude;
}

/** Runs Claude Code as the author, with every prompt for permission refused. */
export function runClaude(rig, claude, ...flags) {
  return rig.spawn([claudeBinary(), "-p", "go", "--permission-mode", "default", ...flags], {
    env: claude.env,
    stdin: "",
  });
}

export const bash = (command, more) => ({ name: "Bash", input: { command, ...more } });

function partsOf({ content }) {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

function lastPart({ messages }, type) {
  return messages.flatMap(partsOf).findLast((part) => part.type === type);
}

function stream(step) {
  const parts = [step].flat();
  const usage = { input_tokens: parts.find((part) => part.tokens)?.tokens ?? 1, output_tokens: 1 };
  const message = { id: `msg_${crypto.randomUUID()}`, type: "message", role: "assistant", model: "scripted" };
  const events = [
    { type: "message_start", message: { ...message, content: [], usage } },
    ...parts.filter((part) => !part.tokens).flatMap(blockEvents),
    { type: "message_delta", delta: { stop_reason: parts.some((part) => part.name) ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
  const text = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  return new Response(text, { headers: { "content-type": "text/event-stream" } });
}

function blockEvents(part, index) {
  const isText = typeof part === "string";
  const block = isText
    ? { type: "text", text: "" }
    : { type: "tool_use", id: `toolu_${crypto.randomUUID()}`, name: part.name, input: {} };
  const delta = isText
    ? { type: "text_delta", text: part }
    : { type: "input_json_delta", partial_json: JSON.stringify(part.input) };
  return [
    { type: "content_block_start", index, content_block: block },
    { type: "content_block_delta", index, delta },
    { type: "content_block_stop", index },
  ];
}
