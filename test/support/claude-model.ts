/** A scripted model on loopback for Claude Code. Each step is a tool call `{ name, input }`, or the closing text. */
export function scriptClaude(steps) {
  const requests = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(http) {
      if (new URL(http.url).pathname !== "/v1/messages") return Response.json({ input_tokens: 1 });
      const body = await http.json();
      // Side requests, such as for a title, come with no tools.
      if (!body.tools?.length) return stream("ok");
      requests.push(body);
      return stream(steps[requests.length - 1] ?? "out of script");
    },
  });
  return { url: server.url.origin, requests, [Symbol.dispose]: () => server.stop(true) };
}

function stream(step) {
  const isText = typeof step === "string";
  const usage = { input_tokens: 1, output_tokens: 1 };
  const block = isText
    ? { type: "text", text: "" }
    : { type: "tool_use", id: `toolu_${crypto.randomUUID()}`, name: step.name, input: {} };
  const delta = isText
    ? { type: "text_delta", text: step }
    : { type: "input_json_delta", partial_json: JSON.stringify(step.input) };
  const events = [
    {
      type: "message_start",
      message: {
        id: `msg_${crypto.randomUUID()}`,
        type: "message",
        role: "assistant",
        model: "scripted",
        content: [],
        usage,
      },
    },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: isText ? "end_turn" : "tool_use" }, usage },
    { type: "message_stop" },
  ];
  const text = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  return new Response(text, { headers: { "content-type": "text/event-stream" } });
}
