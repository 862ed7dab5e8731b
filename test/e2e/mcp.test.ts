// The MCP server, with a bare client and with both real programs.
import { expect } from "bun:test";
import { finding, listing, sourceLines } from "../support/answers.ts";
import { claudeAsReviewer, runClaude, scriptClaude } from "../support/claude-model.ts";
import { LONG_FILE, longFindings } from "../support/long-findings.ts";
import { gate } from "../support/model.ts";
import { reviewing, scenario } from "../support/scenario.ts";

/** A client that fails on any line of stdout that is not protocol. */
async function connect(rig) {
  const server = rig.cli("mcp");
  const messages = () =>
    server
      .stdoutSoFar()
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const send = (message) => {
    server.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    server.child.stdin.flush();
  };
  let lastId = 0;
  const start = (method, params) => {
    send({ id: ++lastId, method, params });
    return lastId;
  };
  const request = async (method, params) => {
    const id = start(method, params);
    return (await rig.until(() => messages().find((message) => message.id === id))).result;
  };
  await request("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  });
  send({ method: "notifications/initialized" });
  return {
    server,
    messages,
    send,
    start,
    request,
    call: (name, args) => request("tools/call", { name, arguments: args }),
  };
}

reviewing("it serves seven tools, whose results are the commands' and whose next steps are tool calls", async (rig) => {
  const { server, request, call } = await connect(rig);
  const { tools } = await request("tools/list");
  expect(tools.map(({ name }) => name)).toEqual(["review", "findings", "ask", "gate", "report", "status", "interrupt"]);
  expect(tools.flatMap(({ inputSchema }) => inputSchema.required ?? [])).toEqual(["message"]);
  expect(JSON.stringify(tools)).not.toContain("sandbox");

  rig.model.willRead(listing(finding("F1"), finding("F2"))).willRead(listing());
  const first = await call("review");
  expect(first.structuredContent).toMatchObject({ verdict: "needs-fixes", findings: [{ id: "F1" }, { id: "F2" }] });
  expect(first.content[0].text).toEndWith('Next: call review with {"fixed":["F1","F2"]}');
  expect(await call("gate")).toMatchObject({ isError: false, structuredContent: { unreviewed: ["a.ts"] } });
  expect((await call("review", { fixed: ["F1", "F2"], nonGoals: "speed" })).structuredContent.verdict).toBe("clean");
  const { code, ...json } = await rig.json("gate");
  expect((await call("gate")).structuredContent).toEqual(json);
  expect((await call("ask", { message: "--help" })).content[0].text).toBe("echo: --help");
  expect((await call("findings", { patch: true })).structuredContent).toMatchObject({ patch: "", files: [] });
  for (const args of [{ sandbox: "config" }, { new: "yes" }, { plan: "-" }]) {
    expect(await call("review", args)).toMatchObject({
      isError: true,
      structuredContent: { error: { code: "usage" } },
    });
  }
  server.child.stdin.end();
  expect(await server).toMatchObject({ code: 0, stderr: "" });
});

reviewing("a result's text is short, its JSON keeps every key, and a whole proof can be asked for", async (rig) => {
  const { call } = await connect(rig);
  rig.write(LONG_FILE, sourceLines(200));
  rig.model.willRead(listing(...longFindings(12)));
  const { content, structuredContent } = await call("review");
  expect(Buffer.byteLength(content[0].text)).toBeLessThanOrEqual(12_000);
  expect(content[0].text).toContain('call findings with {"id":"ID,ID"}');
  const { code, loops, ...json } = await rig.json("findings");
  expect(structuredContent).toContainKeys(Object.keys(json));
  expect(structuredContent.findings[0]).toContainAllKeys(Object.keys(json.findings[0]));
  expect(structuredContent.findings[0].proof.command).not.toContain("\n");
  expect((await call("findings", { id: "f3" })).content[0].text).toBe(await rig.ok("findings", "F3"));
});

for (const [name, args, text, expected] of [
  ["review", {}, listing(finding("F1")), { verdict: "needs-fixes", round: 1 }],
  ["ask", { message: "once" }, "At last.", { reply: "At last." }],
]) {
  reviewing(`a call of ${name} sends progress, and once it is cancelled the next collects its answer`, async (rig) => {
    const { messages, send, start, call } = await connect(rig);
    const answer = gate();
    rig.model.will(answer, text);
    const requestId = start("tools/call", { name, arguments: args, _meta: { progressToken: "p" } });
    await rig.until(() =>
      messages().some(({ params }) => params?.progressToken === "p" && params.message === "Codex is working"),
    );
    send({ method: "notifications/cancelled", params: { requestId } });
    await call("status");
    answer.open();
    await rig.ok("wait");
    expect((await call(name, args)).structuredContent).toMatchObject(expected);
    expect(rig.model.messages).toHaveLength(1);
    expect(messages().filter(({ id }) => id === requestId)).toEqual([]);
  });
}

reviewing("it ends when its client does, even in the middle of a round", async (rig) => {
  const { server, start } = await connect(rig);
  rig.model.will(gate());
  start("tools/call", { name: "review" });
  await rig.untilRequests(1);
  server.child.stdin.end();
  expect((await server).code).toBe(0);
});

reviewing("Claude Code gets a review from Codex", async (rig) => {
  await rig.ok("install", "--mcp", "--allow");
  rig.model.willRead(listing(finding("F1", { title: "Wrong value" })));
  using claude = scriptClaude([{ name: "mcp__codex-pane__review", input: { intent: "Change a" } }, "Reviewed."]);
  expect((await runClaude(rig, claude)).stdout).toBe("Reviewed.\n");
  expect(claude.results()[1]).toMatch(/needs-fixes.*Wrong value.*call review with/);
  expect(rig.model.messages[0]).toContain("Change a");
});

reviewing("Codex gets a review from Claude Code, fixes the finding, and gets clean", async (rig) => {
  using claude = claudeAsReviewer(rig, [listing(finding("F1")), listing()]);
  await rig.ok("install", "--codex");
  const review = (args) => ({ call: "review", namespace: "mcp__codex_pane", args });
  rig.model
    .will(review({}))
    .will({ run: "echo mended >a.ts" })
    .will(review({ fixed: ["F1"] }))
    .will("Done.");
  const { stdout } = await rig.spawn([rig.codex, "exec", "-s", "workspace-write", "Change a"], { stdin: "" });
  expect(stdout).toBe("Done.\n");
  expect(JSON.stringify(rig.model.requests[0].body)).toContain("codex-pane/SKILL.md");
  expect(rig.model.requests[1].toolOutput).toContain("needs-fixes");
  expect(rig.model.requests[3].toolOutput).toMatch(/verdict\W+clean/);
  expect(JSON.stringify(claude.requests[1])).toContain("+mended");
  expect(await rig.ok("doctor", "--reviewer", "claude")).toContain("ok   Codex's MCP server");
});

scenario(
  "a reviewer or a delegate of ours sees neither our tools nor our skill, and cannot start a review",
  async (rig) => {
    await rig.ok("install", "--codex");
    for (const args of [["ask"], ["ask", "--sandbox", "config", "--fresh"], ["delegate"]]) {
      rig.model
        .will({ run: `for c in review 'ask --reviewer claude x' mcp; do ${rig.root}/bin/codex-pane $c; done` })
        .will("ok");
      await rig.ok(...args, "go");
      const { toolOutput, body } = rig.model.requests.at(-1);
      expect(toolOutput.match(/cannot start a review/g)).toHaveLength(3);
      expect(JSON.stringify(body)).not.toMatch(/mcp__codex_pane|independent review from Claude/);
    }
  },
);

scenario("an unknown tool is an error of the protocol", async (rig) => {
  const { server, start, messages } = await connect(rig);
  const id = start("tools/call", { name: "nonesuch", arguments: {} });
  expect((await rig.until(() => messages().find((message) => message.id === id))).error.code).toBe(-32602);
  server.child.stdin.end();
  await server;
});
