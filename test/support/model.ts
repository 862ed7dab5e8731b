// A scripted model on loopback that speaks the part of the Responses API that Codex uses.

/**
 * One response is a list of steps:
 *   "text"                    a message
 *   { say, phase, stall }     a message with a phase, or one that stops halfway until `stall` resolves
 *   { run, escalate }         a shell command; `escalate` asks to leave the sandbox
 *   { call, args }            any other tool call
 *   { http, error }           an HTTP failure in place of the stream
 *   { fail }                  a failure inside the stream, by error code
 *   { tokens }                the input tokens that the response reports
 *   a promise                 a pause until it resolves
 */
export class ScriptedModel {
  /** Every request but the one that names the thread: { message, userMessages, toolOutput, body }. */
  requests = [];
  otherwise = (request) => [`echo: ${request.message}`];
  #queue = [];
  #server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    maxRequestBodySize: 2 ** 30,
    fetch: (request) => this.#respond(request),
  });

  get url() {
    return `http://127.0.0.1:${this.#server.port}/v1`;
  }

  /** The user's message of each request that opened a turn. */
  get messages() {
    return this.requests.filter((request) => request.toolOutput === undefined).map((request) => request.message);
  }

  /** Queues one response. */
  will(...steps) {
    this.#queue.push(steps);
    return this;
  }

  stop() {
    this.#server.stop(true);
  }

  async #respond(http) {
    if (http.method !== "POST") return new Response("not found", { status: 404 });
    const body = await http.json();
    if (body.text?.format?.schema?.properties?.title) return stream(['{"title":"Scripted"}']);

    const request = readRequest(body);
    this.requests.push(request);
    const steps = this.#queue.shift() ?? this.otherwise(request);
    const failure = steps.find((step) => step.http);
    if (!failure) return stream(steps);
    await Promise.all(steps);
    return Response.json({ error: failure.error ?? { message: "scripted failure" } }, { status: failure.http });
  }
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
  const last = body.input.at(-1);
  const toolOutput = last.type.endsWith("_output") ? JSON.stringify(last.output) : undefined;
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
    else if (step.call) yield toolCall(step.call, step.args);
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

function commandArguments({ run, escalate }) {
  const escalation = { sandbox_permissions: "require_escalated", justification: "The script asks for it" };
  return { cmd: run, login: false, ...(escalate && escalation) };
}

function toolCall(name, args) {
  const item = { type: "function_call", call_id: `call_${crypto.randomUUID()}`, name, arguments: JSON.stringify(args) };
  return { type: "response.output_item.done", item };
}
