// How a turn ends, and how its answer is read.
import { expect } from "bun:test";
import { appendFileSync } from "node:fs";
import { IMITATION } from "../support/answers.ts";
import { waitHastily } from "../support/context.ts";
import { gate } from "../support/model.ts";
import { scenario } from "../support/scenario.ts";

const numbered = (lines) =>
  Array.from({ length: lines }, (_, i) => `- line ${i + 1} of __init__ [x](http://x.test)`).join("\n");

scenario("each error is FAILED with its kind and Codex's words, and none taints the next answer", async (rig) => {
  const kinds = [
    [{ http: 401 }, "auth", false, /401/],
    [{ http: 429, error: { type: "usage_limit_reached" } }, "usage-limit", false, /usage limit/],
    [{ http: 429 }, "model-error", true, /429/],
    [{ http: 500 }, "model-error", true, /./],
    [
      { http: 400, error: { type: "invalid_request_error", message: "no such model" } },
      "model-error",
      false,
      /no such model/,
    ],
    [{ fail: "server_is_overloaded" }, "model-error", true, /./],
    [{ fail: "insufficient_quota" }, "usage-limit", false, /quota/i],
    [{ fail: "context_length_exceeded" }, "context-full", false, /context window/],
  ];
  const pane = await rig.ok("ensure");
  for (const [step, code, retryable, words] of kinds) {
    rig.model.will("A first thought.", step);
    await rig.ok("send", pane, "go");
    const { error, ...rest } = await rig.json("wait");
    expect({ step, ...rest, error }).toMatchObject({ step, code: 4, outcome: "FAILED", error: { code, retryable } });
    expect(error.message.split("\n")[1]).toMatch(words);
    if (code === "auth") expect(await rig.ok("ask", "and now?")).toBe("echo: and now?");
  }
  expect(await rig.cli("wait")).toMatchObject({
    code: 4,
    stdout: "FAILED\n",
    stderr: expect.stringContaining("ensure --fresh"),
  });
  expect(await rig.cli("reply")).toMatchObject({ code: 4, stdout: "" });
  expect(await rig.ok("ask", "--fresh", "and now?")).toBe("echo: and now?");
});

scenario("Escape from a person is FAILED", async (rig) => {
  const pane = await rig.ok("ensure");
  rig.model.will(gate());
  const asking = rig.json("ask", "go");
  await rig.untilRequests(1);
  await rig.untilScreen(pane, "to interrupt");
  rig.tmux("send-keys", "-t", pane, "Escape");
  expect(await asking).toMatchObject({ code: 4, error: { code: "interrupted" } });
  expect(await rig.ok("ask", "next")).toBe("echo: next");
});

scenario("a reply that imitates the TUI is DONE", async (rig) => {
  for (const reply of [IMITATION, "› 1. Yes, proceed\n  2. No", "■ stream error", "FAILED"]) {
    rig.model.will(reply);
    expect(await rig.ok("ask", "go")).toBe(reply);
    expect(await rig.json("status")).toMatchObject({ state: "idle", dialog: null });
  }
});

scenario(
  "a stream that stalls for minutes is not DONE until it ends, and wait can be killed and run again",
  async (rig) => {
    const pane = await rig.ok("ensure");
    const stall = gate();
    rig.model.will({ say: numbered(20), stall });
    await rig.ok("send", pane, "go");
    await rig.untilScreen(pane, "line 1 ");
    const killed = rig.cli("wait");
    expect(await rig.cli("reply")).toMatchObject({ code: 3, stdout: "" });
    killed.child.kill("SIGKILL");
    expect(await waitHastily(rig, pane, 120)).toMatchObject({ cause: "turn-running" });
    expect(await rig.cli("wait", "--timeout", "0")).toMatchObject({
      code: 3,
      stdout: "TIMEOUT\n",
      stderr: expect.stringMatching(/Working[\s\S]*Next: codex-pane wait %/),
    });
    stall.open();
    expect([await rig.ok("wait"), await rig.ok("wait", "--timeout", "0")]).toEqual(["DONE", "DONE"]);
    expect(await rig.ok("reply")).toBe(numbered(20));
  },
);

for (const [victim, kill] of Object.entries({
  Codex: (rig, pane) => rig.killCodex(pane),
  "the pane": (rig, pane) => rig.tmux("kill-pane", "-t", pane),
  "the server": (rig) => rig.killServer(),
})) {
  scenario(`wait is FAILED when ${victim} is killed`, async (rig) => {
    const pane = await rig.ok("ensure");
    rig.model.will(gate());
    await rig.ok("send", pane, "go");
    const waiting = rig.cli("wait", pane, "--progress");
    await rig.until(() => waiting.stderrSoFar());
    await kill(rig, pane);
    expect(await waiting).toMatchObject({
      code: 4,
      stdout: "FAILED\n",
      stderr: expect.stringContaining("Codex exited"),
    });
  });
}

scenario(
  "long replies are exact, in a narrow pane and across a resize, and capture reaches their start",
  async (rig) => {
    const pane = await rig.ok("ensure");
    rig.model.will(numbered(300));
    expect(await rig.ok("ask", "go")).toBe(numbered(300));
    expect(await rig.ok("capture")).toMatch(/line 1 of[\s\S]*line 300 of/);
    expect(await rig.ok("capture", "--lines", "0")).not.toContain("line 1 of");

    const stall = gate();
    rig.model.will({ say: `Start of the long one\n\n${numbered(3000)}`, stall });
    await rig.ok("send", pane, "more");
    await rig.untilRequests(2);
    rig.tmux("resize-window", "-t", pane, "-x", "40", "-y", "15");
    stall.open();
    await rig.ok("wait");
    expect(await rig.ok("reply")).toBe(`Start of the long one\n\n${numbered(3000)}`);
    expect(await rig.ok("capture", "--lines", "20000")).toMatch(/Start of the long one[\s\S]*line 3000 of/);
    expect(await rig.ok("ask", "still narrow")).toBe("echo: still narrow");
  },
);

scenario("300 KB survive a slow pipe, and a closed one gives no error", async (rig) => {
  const reply = `first\n\n${`${"word ".repeat(200)}end\n\n`.repeat(300)}last`;
  rig.model.will(reply);
  await rig.ok("ask", "go");
  expect((await rig.spawn(["sh", "-c", "codex-pane reply | (sleep 1; cat)"])).stdout === `${reply}\n`).toBe(true);
  expect(await rig.spawn(["sh", "-c", "codex-pane reply | head -1"])).toEqual({
    code: 0,
    stdout: "first\n",
    stderr: "",
  });
});

scenario("control characters in a reply reach no terminal, and JSON keeps them", async (rig) => {
  const reply = "a\x1b]0;title\x07b\x9b2Jc";
  rig.model.will(reply);
  expect(await rig.ok("ask", "go")).toBe("a]0;titleb2Jc");
  const json = await rig.ok("reply", "--json");
  expect(json).not.toMatch(/\p{Cc}/u);
  expect(JSON.parse(json).reply).toBe(reply);
});

scenario("unknown events and a half-written line in the log are passed over", async (rig) => {
  await rig.ok("ask", "one");
  appendFileSync(
    rig.logs()[0],
    '{"type":"novel","payload":7}\n{"type":"event_msg","payload":{"type":"novel"}}\n{"type":"event_msg","payload":{"type":"task_sta',
  );
  expect(await rig.ok("reply")).toBe("echo: one");
  expect((await rig.json("log")).turns).toHaveLength(1);
  appendFileSync(rig.logs()[0], "\n");
  expect(await rig.ok("ask", "two")).toBe("echo: two");
});

scenario("status and log tell the state and the conversation", async (rig) => {
  expect(await rig.json("status")).toMatchObject({ code: 0, pane: null, state: "none", repo: rig.repo });
  expect(await rig.json("status", "--all")).toEqual({ code: 0, panes: [] });
  rig.model.will("**one**", { tokens: 100_000 }).will({ http: 500 }).will(gate());
  const { pane, thread } = await rig.json("ask", "first");
  await rig.cli("ask", "second");
  await rig.ok("send", pane, "third");
  await rig.untilRequests(3);

  const { attach, contextLeft, ...status } = await rig.json("status");
  expect(status).toEqual({
    code: 0,
    pane,
    thread,
    state: "working",
    repo: rig.repo,
    model: "scripted",
    sandbox: "read-only",
    dialog: null,
  });
  expect(contextLeft).toBeWithin(50, 70);
  expect(attach).toBe(`tmux -S ${rig.format(pane, "#{socket_path}")} attach -t ${pane}`);
  expect(await rig.ok("status", "codex-collab:repo")).toStartWith(`${pane} working\n`);

  expect((await rig.json("log")).turns).toMatchObject([
    { message: "first", reply: "**one**", state: "answered" },
    { message: "second", reply: null, state: "failed" },
    { message: "third", reply: null, state: "running" },
  ]);
  expect(await rig.ok("log", "--out", "out/log.md")).toBe("");
  expect(rig.read("out/log.md")).toMatch(/## Turn 1[\s\S]*first[\s\S]*\*\*one\*\*[\s\S]*## Turn 3/);
});

scenario("a person at a terminal sees progress, and --progress gives a line per step", async (rig) => {
  const [first, second] = [gate(), gate()];
  rig.model.will({ say: "Reading a.ts", phase: "commentary" }, first, { say: "done", phase: "final_answer" });
  const asking = rig.cli("ask", "--progress", "go");
  await rig.until(() => /^codex-pane: \[\d+s\] Codex: Reading a\.ts$/m.test(asking.stderrSoFar()));
  first.open();
  expect(await asking).toMatchObject({ stdout: "done\n", stderr: expect.not.stringContaining("\x1b") });

  rig.model.will(second, "the answer");
  const terminal = rig.userPane("terminal", 100, `cd ${rig.repo}; codex-pane ask again; exec cat`);
  await rig.until(() => /^\[\d+s\] Codex is working$/.test(rig.screen(terminal)));
  second.open();
  await rig.until(() => rig.screen(terminal) === "the answer");
});

scenario("a Codex that is stopped is said to be, and gets no second message", async (rig) => {
  // Tmux wakes a pane's own process, but not its child, which is what npm's launcher makes of Codex.
  rig.wrapCodex('"$REAL" "$@"; exit');
  const { pane } = await rig.json("ask", "one");
  const codex = Number(rig.sh(`pgrep -P ${rig.format(pane, "#{pane_pid}")}`));
  process.kill(codex, "SIGSTOP");
  for (const message of ["two", "three"]) {
    const { error } = await rig.json("ask", message);
    expect(error).toMatchObject({ message: expect.stringMatching(/stopped[\s\S]*may yet run/), retryable: false });
  }
  process.kill(codex, "SIGCONT");
  await rig.untilRequests(2);
  expect(rig.model.messages).toEqual(["one", "two"]);
});

scenario("a huge line in the log is passed over", async (rig) => {
  await rig.ok("ask", "one");
  appendFileSync(rig.logs()[0], `{"type":"event_msg","payload":{"type":"novel","text":"${"x".repeat(20_000_000)}"}}\n`);
  expect(await rig.ok("reply")).toBe("echo: one");
  expect((await rig.json("log")).turns).toHaveLength(1);
});

scenario("when the user's Stop hook makes the model go on, the answer before it counts too", async (rig) => {
  const hook = rig.write(
    "../stop",
    `#!/bin/sh\nmkdir ${rig.root}/once 2>/dev/null && echo '{"decision":"block","reason":"Go on"}'\nexit 0\n`,
    0o755,
  );
  rig.write(
    `${rig.codexHome}/hooks.json`,
    JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command: hook }] }] } }),
  );
  expect((await rig.json("ensure", "--sandbox", "config")).dialog.text).toContain("Hooks need review");
  await rig.ok("answer", "--option", "2");
  rig.model.will("The answer.").will("Noted.");
  expect(await rig.ok("ask", "--sandbox", "config", "go")).toBe("The answer.\n\nNoted.");
});
