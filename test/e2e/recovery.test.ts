// Relaunching, and moving between conversations.
import { expect } from "bun:test";
import { existsSync, rmSync } from "node:fs";
import { gate } from "../support/model.ts";
import { scenario } from "../support/scenario.ts";

const remembered = (rig) => rig.model.requests.at(-1).userMessages.filter((message) => /^\w+$/.test(message));

scenario("another model, effort or sandbox takes effect, and the conversation is kept", async (rig) => {
  rig.model.will({ run: "touch allowed" }).will("ok");
  const { pane, thread } = await rig.json("ask", "--sandbox", "workspace-write", "one");
  rig.model.will({ run: "touch denied" }).will("ok");
  await rig.ok("ask", "two");
  expect([existsSync(`${rig.repo}/allowed`), existsSync(`${rig.repo}/denied`)]).toEqual([true, false]);

  expect(await rig.json("ask", "--model", "other", "--effort", "low", "three")).toMatchObject({
    pane,
    thread,
    model: "other",
  });
  expect(rig.loggedSettings()).toMatchObject({ effort: "low", approval_policy: "never" });
  expect(remembered(rig)).toEqual(["one", "two", "three"]);
  expect(await rig.json("ensure", "--model", "other")).toMatchObject({ launched: false });
  expect(await rig.json("ensure")).toMatchObject({ launched: false });
});

scenario(
  "the user's own sandbox needs a fresh conversation",
  { config: 'sandbox_mode = "danger-full-access"' },
  async (rig) => {
    await rig.ok("ask", "one");
    expect(await rig.json("status")).toMatchObject({ sandbox: "read-only" });
    const env = { CODEX_PANE_SANDBOX: "config" };
    expect(await rig.cli("ensure", { env })).toMatchObject({ code: 1, stderr: expect.stringContaining("--fresh") });
    await rig.ok("ask", "--fresh", "two", { env });
    expect(rig.loggedSettings().sandbox_policy.type).toBe("danger-full-access");
    await rig.ok("ask", "three");
    expect(await rig.json("status")).toMatchObject({ sandbox: "read-only" });
  },
);

scenario("--fresh leaves a conversation and --resume returns to it, also after cleanup", async (rig) => {
  const { pane, thread } = await rig.json("ask", "one");
  expect((await rig.json("ask", "--fresh", "two")).thread).not.toBe(thread);
  expect(remembered(rig)).toEqual(["two"]);

  const pid = rig.format(pane, "#{pane_pid}");
  const unknown = `${thread.slice(0, 24)}000000000000`;
  expect(await rig.json("ensure", "--resume", unknown)).toMatchObject({ code: 1, error: { code: "usage" } });
  expect(rig.format(pane, "#{pane_pid} #{pane_dead}")).toBe(`${pid} 0`);

  await rig.ok("ask", "--resume", thread, "three");
  expect(await rig.json("cleanup")).toMatchObject({ code: 0, pane, thread });
  expect(await rig.json("ask", "--resume", thread, "four")).toMatchObject({ thread });
  expect(remembered(rig)).toEqual(["one", "three", "four"]);
});

scenario(
  "a turn that Codex died in stays FAILED after the relaunch, and one that had ended stays DONE",
  async (rig) => {
    const pane = await rig.ok("ensure");
    await rig.killCodex(pane);
    expect(await rig.json("ensure")).toEqual({ code: 0, pane, launched: true });

    await rig.ok("ask", "one");
    await rig.killCodex(pane);
    expect(await rig.ok("reply")).toBe("echo: one");
    await rig.ok("ensure");
    rig.model.will(gate());
    await rig.ok("send", pane, "two");
    await rig.untilRequests(2);
    await rig.killCodex(pane);
    await Promise.all([rig.ok("ensure"), rig.ok("ensure"), rig.ok("ensure")]);
    expect(await rig.json("wait")).toMatchObject({ code: 4, error: { code: "exited" } });
    expect(await rig.json("status")).toMatchObject({ state: "idle" });
    expect(await rig.ok("ask", "two")).toBe("echo: two");
  },
);

scenario("after a person's /new the reply comes from the new log", async (rig) => {
  const { pane, thread } = await rig.json("ask", "one");
  const title = rig.format(pane, "#{pane_title}");
  rig.type(pane, "/new ", "Enter");
  const moved = () =>
    /^Ready \| /.test(rig.format(pane, "#{pane_title}")) && rig.format(pane, "#{pane_title}") !== title;
  await rig.until(async () => moved() || (await rig.json("status")).state === "needs-input");
  if (!moved()) await rig.ok("answer", "--option", "1");
  await rig.until(moved);
  const second = await rig.json("ask", "two");
  expect(second.reply).toBe("echo: two");
  expect(second.thread).not.toBe(thread);
  expect((await rig.json("log")).turns).toMatchObject([{ message: "two" }]);
});

scenario("a conversation that began on an earlier day is found", async (rig) => {
  const { thread } = await rig.json("ask", "one");
  await rig.ok("cleanup");
  const began = new Date(Date.now() - 3 * 86_400_000);
  const time = began.getTime().toString(16).padStart(12, "0");
  const old = `${time.slice(0, 8)}-${time.slice(8)}${thread.slice(13)}`;
  const stamp = began.toISOString().slice(0, 19).replaceAll(":", "-");
  const [file] = rig.logs();
  rig.write(
    `${rig.codexHome}/sessions/${stamp.slice(0, 10).replaceAll("-", "/")}/rollout-${stamp}-${old}.jsonl`,
    rig.read(file).replaceAll(thread, old),
  );
  rmSync(file);
  expect(await rig.json("ask", "--resume", old, "two")).toMatchObject({ thread: old, reply: "echo: two" });
  expect((await rig.json("log")).turns).toMatchObject([{ message: "one" }, { message: "two" }]);
});

scenario("a conversation that only a person has had survives their /quit", async (rig) => {
  const pane = await rig.ok("ensure");
  rig.type(pane, "theirs", "Enter");
  await rig.untilScreen(pane, "echo: theirs");
  await rig.untilState("idle");
  rig.type(pane, "/quit ", "Enter");
  await rig.untilState("exited");
  await rig.ok("ask", "ours");
  expect(remembered(rig)).toEqual(["theirs", "ours"]);
});

scenario("a --resume that fails on a new pane does not block the next review", async (rig) => {
  // A dying pane goes on changing after the look that finds it dead.
  rig.beforeTmux("@cwc_stage*failed", '"$REAL" select-pane -t %1 -T changed');
  expect((await rig.cli("ensure", "--resume", Bun.randomUUIDv7())).code).toBe(1);
  expect(await rig.json("review")).toMatchObject({ verdict: "nothing-to-review" });
  expect(await rig.ok("ask", "hello")).toBe("echo: hello");
});
