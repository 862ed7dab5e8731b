// Panes that codex-pane.sh launched. They can be watched, closed and replaced, and nothing is typed into them.
import { expect } from "bun:test";
import { waitHastily } from "../support/context.ts";
import { gate } from "../support/model.ts";
import { scenario } from "../support/scenario.ts";
import { scriptPane, sendAsScript } from "../support/script-pane.ts";

scenario("wait, capture and cleanup work on the script's turn, and ensure does not end it", async (rig) => {
  const pane = await scriptPane(rig);
  const stall = gate();
  rig.model.will({ say: "half\n\nof\n\na\n\nreply", stall });
  sendAsScript(rig, pane, "go");
  await rig.untilScreen(pane, "half");
  expect(await waitHastily(rig, pane, 30)).toMatchObject({ cause: "turn-running" });
  expect(await rig.json("ensure")).toMatchObject({ code: 5 });

  stall.open();
  expect(await rig.json("wait", pane)).toMatchObject({ code: 0, outcome: "DONE", source: "screen" });
  expect(await rig.ok("capture", pane)).toContain("reply");
  await rig.ok("cleanup", pane);
  expect(rig.panes()).toEqual([]);
});

scenario("no key reaches the script's pane, and ensure replaces it when it is idle", async (rig) => {
  const pane = await scriptPane(rig);
  for (const args of [
    ["send", pane, "a -> a.ts"],
    ["interrupt", pane],
    ["answer", pane, "--cancel"],
  ])
    expect(await rig.json(...args)).toMatchObject({ code: 1, error: { code: "not-ours" } });
  expect(rig.format(pane, "#{@cwc_write}")).toBe("");

  expect(await rig.json("ensure")).toEqual({ code: 0, pane, launched: true });
  expect(await rig.ok("ask", "hello")).toBe("echo: hello");
  expect(await rig.json("status")).toMatchObject({ sandbox: "read-only" });
});

scenario(
  "the script's approval dialog is reported and left alone",
  { config: 'approval_policy = "on-request"' },
  async (rig) => {
    const pane = await scriptPane(rig);
    rig.model.will({ run: "touch ../outside", escalate: true });
    sendAsScript(rig, pane, "go");
    await rig.untilRequests(1);
    expect(await rig.json("wait", pane)).toMatchObject({
      code: 2,
      error: { next: expect.stringMatching(/^have the user/) },
    });
    expect(await rig.json("ensure")).toMatchObject({ code: 2 });
    expect(rig.model.requests).toHaveLength(1);
  },
);

scenario("a question does not fall into the shell behind the script's dead Codex", async (rig) => {
  const pane = await scriptPane(rig);
  process.kill(Number(rig.sh(`pgrep -P ${rig.format(pane, "#{pane_pid}")} codex`)), "SIGKILL");
  await rig.until(() => rig.format(pane, "#{pane_current_command}") !== "codex");
  expect(await rig.json("ask", "a -> a.ts")).toMatchObject({ pane, reply: "echo: a -> a.ts" });
  expect(rig.read("a.ts")).toContain("export const a");
});
