// A scripted model on loopback that speaks the part of the Responses API that Codex uses.
import { commandArguments, commandInScript, commandScript, lastToolOutput, waitingSteps } from "./commands.ts";

/**
 * One response is a list of steps, or a function that makes one from the request:
 *   "text"                    a message
 *   { say, phase, stall }     a message with a phase, or one that stops halfway until `stall` resolves
 *   { run, escalate }         a shell command, which is awaited; `escalate` asks to leave the sandbox
 *   { call, args }            any other tool call
 *   { http, error }           an HTTP failure in place of the stream
 *   { fail }                  a failure inside the stream, by error code
 *   { code }                  a script for the one tool of code mode
 *   { compaction }            the summary that a signed-in Codex asks for when it compacts
 *   { used }                  the percentage of the account's limit that is used
 *   { tokens }                the input tokens that the response reports
 *   a promise                 a pause until it resolves
 */
export class ScriptedModel {
  /** Every request but those that name the thread or wait for a command: { message, userMessages, toolOutput, body }. */
  requests = [];
  /** A signed-in Codex names its tools in these alone. */
  warmUps = [];
  otherwise = (request) => [`echo: ${request.message}`];
  /** Other paths that it serves, by how they end. Each gives a Response. */
  routes = {};
  #queue = [];
  #servers = [];

  constructor() {
    this.origin = this.listen();
  }

  get url() {
    return `${this.origin}/v1`;
  }

  /** The user's message of each request that opened a turn. */
  get messages() {
    return this.requests.filter((request) => request.toolOutput === undefined).map((request) => request.message);
  }

  /** Queues one response. */
  will(...steps) {
    this.#queue.push(typeof steps[0] === "function" ? steps[0] : steps);
    return this;
  }

  /** Queues the turn of a reviewer that does as it is told: it prints each patch file, and then takes these steps. */
  willRead(...steps) {
    return this.will(({ message }) => {
      const reads = patchFilesIn(message).map((file) => ({ run: `cat '${file}'` }));
      if (reads.length === 0) return steps;
      this.#queue.unshift(steps);
      return reads;
    });
  }

  /** Serves on one more port, and returns its origin. */
  listen(tls) {
    const server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      idleTimeout: 0,
      maxRequestBodySize: 2 ** 30,
      tls,
      fetch: (request) => this.#serve(request, server),
      websocket: { idleTimeout: 0, message: (socket, data) => this.#serveSocket(socket, JSON.parse(String(data))) },
    });
    this.#servers.push(server);
    return server.url.origin;
  }

  stop() {
    for (const server of this.#servers) server.stop(true);
  }

  async #serve(http, server) {
    const { pathname } = new URL(http.url);
    const route = Object.keys(this.routes).find((end) => pathname.endsWith(end));
    if (route) return this.routes[route]();
    if (!pathname.endsWith("/responses")) return new Response("{}", { status: 404 });
    if (server.upgrade(http)) return undefined;

    const bytes = await http.bytes();
    const isPacked = http.headers.get("content-encoding") === "zstd";
    const steps = this.#stepsFor(JSON.parse(Buffer.from(isPacked ? Bun.zstdDecompressSync(bytes) : bytes)));
    const failure = await failureAmong(steps);
    return failure ? Response.json({ error: failure.error }, { status: failure.status }) : stream(steps);
  }

  async #serveSocket(socket, body) {
    if (body.type !== "response.create") return;
    const steps = this.#stepsFor(body);
    const failure = await failureAmong(steps);
    if (failure) socket.send(JSON.stringify({ type: "error", ...failure }));
    else for await (const event of events(steps)) socket.send(JSON.stringify(event));
  }

  #stepsFor(body) {
    // A signed-in Codex warms its connection up with a request that asks for nothing.
    if (body.generate === false) {
      this.warmUps.push(body);
      return [];
    }
    if (body.text?.format?.schema?.properties?.title) return ['{"title":"Scripted"}'];
    const waiting = waitingSteps(body.input);
    if (waiting.length > 0) return waiting;
    const request = readRequest(body);
    this.requests.push(request);
    const next = this.#queue.shift() ?? this.otherwise;
    const steps = typeof next === "function" ? next(request) : next;
    return this.isCodeMode ? steps.map(asScript) : steps;
  }
}

/** The patch files that a brief tells the reviewer to read. */
export function patchFilesIn(brief = "") {
  return [...brief.matchAll(/^- (\/.*\.patch)$/gm)].map(([, file]) => file);
}

/** The step of a model in code mode that reads a brief's patch files as the brief says: in one script. */
export function readingInOneScript({ message }) {
  const [firstLine] = /\/\/ @exec: \{.*\}/.exec(message);
  const reads = patchFilesIn(message).map((file) => commandInScript({ run: `cat '${file}'` }));
  return [{ code: [firstLine, ...reads].join("\n") }];
}

async function failureAmong(steps) {
  const failure = steps.find((step) => step.http);
  if (!failure) return undefined;
  await Promise.all(steps);
  return { status: failure.http, error: failure.error ?? { message: "scripted failure" } };
}

function asScript(step) {
  return step.run ? { code: commandScript(step) } : step;
}

/** A promise that the test opens by hand. */
export function gate() {
  const { promise, resolve } = Promise.withResolvers();
  return Object.assign(promise, { open: resolve });
}

function readRequest(body) {
  const userMessages = body.input
    .filter((item) => item.role === "user")
    .map((item) => item.content.map((part) => part.text ?? `[${part.type}]`).join(""));
  const toolOutput = JSON.stringify(lastToolOutput(body.input));
  return { message: userMessages.at(-1), userMessages, toolOutput, body };
}

function stream(steps) {
  async function* lines() {
    for await (const event of events(steps)) yield `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
  }
  return new Response(lines(), { headers: { "content-type": "text/event-stream" } });
}

async function* events(steps) {
  const id = `resp_${crypto.randomUUID()}`;
  yield { type: "response.created", response: { id } };
  for (const step of steps) {
    if (step instanceof Promise) await step;
    else if (typeof step === "string") yield* message({ say: step });
    else if (step.say !== undefined) yield* message(step);
    else if (step.run) yield toolCall("exec_command", commandArguments(step));
    else if (step.code) yield script(step.code);
    else if (step.compaction) yield compaction(step.compaction);
    else if (step.used) yield rateLimits(step.used);
    else if (step.call) yield toolCall(step.call, step.args, step.namespace);
    else if (step.fail) {
      yield { type: "response.failed", response: { id, error: { code: step.fail, message: `scripted ${step.fail}` } } };
      return;
    }
  }
  const input = steps.find((step) => step.tokens)?.tokens ?? 100;
  const usage = {
    input_tokens: input,
    input_tokens_details: { cached_tokens: 40 },
    output_tokens: 10,
    total_tokens: input + 10,
  };
  yield { type: "response.completed", response: { id, usage } };
}

async function* message({ say, phase, stall }) {
  const item = { type: "message", role: "assistant", id: `msg_${crypto.randomUUID()}`, phase };
  const half = stall ? say.lastIndexOf("\n", say.length / 2) + 1 : 0;
  yield { type: "response.output_item.added", item: { ...item, content: [] } };
  if (half) yield { type: "response.output_text.delta", delta: say.slice(0, half) };
  await stall;
  yield { type: "response.output_text.delta", delta: say.slice(half) };
  yield { type: "response.output_item.done", item: { ...item, content: [{ type: "output_text", text: say }] } };
}

function toolCall(name, args, namespace) {
  const item = {
    type: "function_call",
    call_id: `call_${crypto.randomUUID()}`,
    name,
    namespace,
    arguments: JSON.stringify(args),
  };
  return { type: "response.output_item.done", item };
}

function script(input) {
  const item = { type: "custom_tool_call", call_id: `call_${crypto.randomUUID()}`, name: "exec", input };
  return { type: "response.output_item.done", item };
}

function compaction(summary) {
  return { type: "response.output_item.done", item: { type: "compaction", encrypted_content: summary } };
}

/** When the scripted account's five-hour limit resets, in seconds since 1970. */
export const RESETS_AT = 4_102_444_800;

function rateLimits(used) {
  const primary = { used_percent: used, window_minutes: 300, reset_at: RESETS_AT };
  const secondary = { used_percent: 7, window_minutes: 10_080, reset_at: RESETS_AT + 86_400 };
  return { type: "codex.rate_limits", plan_type: "plus", rate_limits: { primary, secondary } };
}
