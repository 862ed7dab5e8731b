import { expect } from "bun:test";
import { gate } from "../support/model.ts";
import { scenario } from "../support/scenario.ts";

scenario("five asks at once on a cold checkout each get their own answer", async (rig) => {
  const messages = ["a", "b", "c", "d", "e"];
  const replies = await Promise.all(messages.map((message) => rig.ok("ask", message)));
  expect(replies).toEqual(messages.map((message) => `echo: ${message}`));
  expect(rig.model.messages.toSorted()).toEqual(messages);
  expect(rig.panes()).toHaveLength(1);
});

scenario("a first message holds the pane, though start-up is still drawing", async (rig) => {
  const pane = await rig.ok("ensure");
  await rig.loseMessage(pane, async () => {
    await rig.draw(pane, "\x1b[H", "late notice");
    expect(await rig.json("send", pane, "b")).toMatchObject({ code: 5 });
  });
});

scenario("of five sends at once, one goes in and four are busy", async (rig) => {
  const pane = await rig.ok("ensure");
  rig.model.will(gate());
  const messages = ["a", "b", "c", "d", "e"];
  const codes = await Promise.all(messages.map(async (message) => (await rig.cli("send", pane, message)).code));
  expect(codes.toSorted()).toEqual([0, 5, 5, 5, 5]);
  await rig.untilRequests(1);
  expect(rig.model.messages).toEqual([messages[codes.indexOf(0)]]);
});

scenario("four checkouts at once each get their own, and the user's paste buffer stays", async (rig) => {
  rig.userPane("work");
  rig.tmux("set-buffer", "precious");
  const repos = ["w", "x", "y", "z"].map((name) => rig.makeRepo(name));
  for (const round of [1, 2]) {
    const replies = await Promise.all(repos.map((repo) => rig.ok("ask", "--repo", repo, `${round} ${repo}`)));
    expect(replies).toEqual(repos.map((repo) => `echo: ${round} ${repo}`));
  }
  expect(rig.tmux("list-buffers", "-F", "#{buffer_sample}")).toBe("precious");
});

scenario("ask waits for a person's turn, and returns its own answer", async (rig) => {
  const pane = await rig.ok("ensure");
  const theirs = gate();
  rig.model.will(theirs, "for the person");
  rig.type(pane, "a person's question", "Enter");
  await rig.untilRequests(1);
  const asking = rig.cli("ask", "--progress", "ours");
  await rig.until(() => asking.stderrSoFar().includes("Waiting for the running turn"));
  theirs.open();
  expect(await asking).toMatchObject({ code: 0, stdout: "echo: ours\n" });
});

scenario("a killed ask, run again, joins its turn", async (rig) => {
  const answer = gate();
  rig.model.will(answer, "at last");
  const killed = rig.cli("ask", "only once");
  await rig.untilRequests(1);
  killed.child.kill("SIGKILL");
  await killed;
  const again = rig.cli("ask", "--progress", "only once");
  await rig.until(() => again.stderrSoFar().includes("Codex is working"));
  answer.open();
  expect(await again).toMatchObject({ code: 0, stdout: "at last\n" });
  expect(rig.model.messages).toEqual(["only once"]);
});

scenario("a person who types into our turn fails it; one who starts another after it does not", async (rig) => {
  const pane = await rig.ok("ensure");
  const answer = gate();
  rig.model.will(answer, "first part");
  await rig.ok("send", pane, "ours");
  await rig.untilRequests(1);
  rig.type(pane, "and mine", "Enter");
  await rig.untilScreen(pane, "and mine");
  answer.open();
  expect(await rig.json("wait")).toMatchObject({ code: 4, outcome: "FAILED", error: { code: "interrupted" } });
  expect((await rig.cli("reply")).stdout).toBe("");
  await rig.untilState("idle");
  expect((await rig.json("log")).turns).toMatchObject([{ state: "interrupted", reply: null }]);

  await rig.ok("ask", "ours again");
  rig.model.will(gate());
  rig.type(pane, "a later turn", "Enter");
  await rig.until(() => rig.model.messages.includes("a later turn"));
  expect([await rig.ok("wait"), await rig.ok("reply")]).toEqual(["DONE", "echo: ours again"]);
});

scenario("a draft typed during our turn neither fails it nor is lost", async (rig) => {
  const pane = await rig.ok("ensure");
  const answer = gate();
  rig.model.will(answer, "ours");
  await rig.ok("send", pane, "question");
  rig.type(pane, "half a thought");
  await rig.untilScreen(pane, "half a thought");
  answer.open();
  expect(await rig.ok("wait")).toBe("DONE");
  expect(rig.screen(pane)).toContain("half a thought");
  expect((await rig.cli("ensure", "--fresh")).stderr).toContain("half a thought");
});

scenario("cleanup --if-idle leaves another caller's turn alone", async (rig) => {
  const answer = gate();
  rig.model.will(answer, "kept");
  const asking = rig.ok("ask", "go");
  await rig.untilRequests(1);
  expect(await rig.json("cleanup", "--if-idle")).toMatchObject({ code: 5, error: { code: "busy" } });
  answer.open();
  expect(await asking).toBe("kept");
  await rig.ok("cleanup", "--if-idle");
  expect(rig.panes()).toEqual([]);
});
