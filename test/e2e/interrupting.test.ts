// How a turn is stopped, with Codex's help or without it.
import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { interruptHastily, outlastHastily, waitHastily } from "../support/context.ts";
import { gate } from "../support/model.ts";
import { scenario } from "../support/scenario.ts";

/** Holds Codex still in the middle of its second turn. */
async function freezeMidTurn(rig, flags = [], env = {}) {
  // Tmux wakes a pane's own process, but not its child, which is what npm's launcher makes of Codex.
  rig.wrapCodex('"$REAL" "$@"; exit');
  const { pane } = await rig.json("ask", ...flags, "one", { env });
  const titleAtRest = rig.format(pane, "#{pane_title}");
  rig.model.will(gate());
  await rig.ok("send", pane, "two");
  await rig.untilRequests(2);
  await rig.until(async () => (await rig.json("log")).turns.length === 2);
  await rig.until(() => rig.format(pane, "#{pane_title}") !== titleAtRest);
  const codex = Number(rig.sh(`pgrep -P ${rig.format(pane, "#{pane_pid}")}`));
  process.kill(codex, "SIGSTOP");
  return { pane, codex, titleAtRest, titleAtWork: rig.format(pane, "#{pane_title}") };
}

/** The first guarded call to tmux that has this word, and runs, returns only on release. */
function holdAfter(rig, word) {
  const [ran, go] = ["ran", "go"].map((name) => `${rig.root}/${name}`);
  const hold = `mkdir ${ran} 2>/dev/null && until [ -e ${go} ]; do sleep 0.05; done`;
  rig.beforeTmux(word, `out=$("$REAL" "$@"); case "$out" in *cwc-ran*) ${hold} ;; esac; echo "$out"; exit`);
  return { held: () => rig.until(() => existsSync(ran)), release: () => rig.write(go, "") };
}

scenario("interrupt stops a turn, also under its dialog, and is harmless when idle", async (rig) => {
  const pane = await rig.ok("ensure", "--sandbox", "workspace-write");
  rig.model.will(gate()).will({ run: "touch ../outside", escalate: true }).will({ run: "touch running; sleep 600" });
  const isUnderWay = [
    () => true,
    () => rig.screen(pane).includes("Yes, proceed"),
    () => existsSync(`${rig.repo}/running`),
  ];
  for (const [index, condition] of isUnderWay.entries()) {
    await rig.ok("send", pane, `turn ${index}`);
    await Promise.all([rig.untilRequests(index + 1), rig.until(condition)]);
    expect(await rig.json("interrupt")).toEqual({ code: 0, pane, interrupted: true });
    expect(await rig.json("status")).toMatchObject({ state: "idle" });
  }
  for (const _ of [1, 2, 3]) expect(await rig.json("interrupt")).toEqual({ code: 0, pane, interrupted: false });
  await rig.ok("send", pane, "after");
  await rig.ok("wait");
  expect(rig.model.messages).toEqual(["turn 0", "turn 1", "turn 2", "after"]);
});

scenario("a message that follows an interrupt at once arrives alone", async (rig) => {
  const pane = await rig.ok("ensure");
  rig.model.otherwise = ({ message }) => (message === "four" ? [gate()] : [message]);
  for (let round = 0; round < 4; round++) {
    await rig.ok("send", pane, "four");
    await rig.ok("interrupt");
    expect(await rig.ok("ask", "six")).toBe("six");
  }
});

scenario("interrupt stops a turn that the screen shows only seconds after the log", async (rig) => {
  const { pane, codex, titleAtRest, titleAtWork } = await freezeMidTurn(rig);
  rig.tmux("select-pane", "-t", pane, "-T", titleAtRest);

  const interrupted = await interruptHastily(rig, pane, 4, () => {
    rig.tmux("select-pane", "-t", pane, "-T", titleAtWork);
    process.kill(codex, "SIGCONT");
  });
  expect(interrupted).toBe(true);
  expect(rig.read(rig.logs()[0])).toContain("turn_aborted");
  expect(await rig.ok("ask", "three")).toBe("echo: three");
});

for (const shows of ["titleAtWork", "titleAtRest"]) {
  scenario(`a Codex that hangs in a turn is restarted as it was, on its conversation (${shows})`, async (rig) => {
    const { pane, codex, ...titles } = await freezeMidTurn(rig, ["--effort", "low"]);
    const { sandbox_policy, model } = rig.loggedSettings();
    rig.tmux("select-pane", "-t", pane, "-T", titles[shows]);

    expect(await outlastHastily(rig, pane)).toMatchObject({
      stdout: "true\n",
      stderr: expect.stringMatching(/restart/),
    });
    await rig.until(() => !rig.isLiving(codex));
    expect(await rig.json("wait", pane)).toMatchObject({ code: 4, error: { code: "interrupted" } });
    expect((await rig.json("log")).turns).toMatchObject([{ state: "answered" }, { state: "interrupted" }]);

    await rig.ok("send", pane, "three");
    await rig.ok("wait", pane);
    expect(await rig.ok("reply")).toBe("echo: three");
    expect(rig.model.requests.at(-1).userMessages).toContain("one");
    expect(rig.loggedSettings()).toMatchObject({ sandbox_policy, model, effort: "low" });
  });
}

for (const [sandbox, approvals] of [
  ["read-only", "-a never"],
  ["workspace-write", "-a on-request"],
]) {
  scenario(`a restart keeps to the ${sandbox} that was asked for, though another had come into force`, async (rig) => {
    const { pane } = await freezeMidTurn(rig, ["--sandbox", sandbox]);
    const commandLine = () => rig.sh(`ps -ww -o args= -p ${rig.format(pane, "#{pane_pid}")}`);
    const before = commandLine();
    // As it is noted after such a turn.
    rig.editTag(pane, "launch", (tag) => ({ ...tag, sandbox: "config" }));

    expect(await outlastHastily(rig, pane)).toMatchObject({ stdout: "true\n" });
    expect(await rig.json("status")).toMatchObject({ sandbox });
    for (const args of [before, commandLine()]) expect(args).toContain(approvals);
  });
}

scenario("a restart does not undo the launch of a caller who comes in between", async (rig) => {
  const { pane } = await freezeMidTurn(rig, ["--sandbox", "workspace-write"]);
  const { held, release } = holdAfter(rig, "respawn-pane");
  const interrupting = outlastHastily(rig, pane);
  await held();
  await rig.ok("ensure", "--fresh", "--sandbox", "read-only");
  release();

  expect(await interrupting).toMatchObject({ stdout: "true\n" });
  expect(await rig.json("status")).toMatchObject({ state: "idle", sandbox: "read-only" });
});

scenario("a restart with no conversation to resume keeps the pane's CODEX_HOME", async (rig) => {
  rig.sh("cp -R .codex other", rig.home);
  const { pane } = await freezeMidTurn(rig, [], { CODEX_HOME: `${rig.home}/other` });
  const [home] = rig.homes();
  rig.sh("rm -r sessions", home);

  expect(await outlastHastily(rig, pane)).toMatchObject({ stdout: "true\n" });
  expect(rig.format(pane, "#{@cwc_home}")).toBe(`${home}/`);
});

scenario("a turn that only the log has open takes no message until interrupt has ended it", async (rig) => {
  const { pane } = await rig.json("ask", "one");
  const [log] = rig.logs();
  rig.write(log, rig.read(log).replace("task_complete", "task_whatever"));
  rig.editTag(pane, "turn", (tag) => ({ ...tag, at: tag.at - 60_000, uptime: tag.uptime - 60_000 }));
  expect(await rig.json("send", pane, "two")).toMatchObject({ code: 5 });
  expect(await rig.json("status")).toMatchObject({ state: "working" });
  expect((await rig.json("log")).turns).toMatchObject([{ state: "running" }]);
  expect(await waitHastily(rig, pane, 60)).toMatchObject({ cause: "no-log", why: "unended" });

  expect(await rig.json("interrupt")).toEqual({ code: 0, pane, interrupted: true });
  expect(await rig.json("wait")).toMatchObject({ error: { code: "interrupted" } });
  expect(await rig.ok("ask", "two")).toBe("echo: two");
});

scenario("interrupt stops a person's turn in a conversation that they began after ours", async (rig) => {
  const { pane } = await rig.json("ask", "one");
  const [title, pid] = ["#{pane_title}", "#{pane_pid}"].map((format) => rig.format(pane, format));
  rig.type(pane, "/clear ", "Enter");
  await rig.until(
    () => /^Ready \| /.test(rig.format(pane, "#{pane_title}")) && rig.format(pane, "#{pane_title}") !== title,
  );
  rig.model.will(gate());
  rig.type(pane, "theirs ", "Enter");
  await rig.untilRequests(2);
  await rig.untilState("working");

  expect(await rig.json("interrupt")).toMatchObject({ code: 0, interrupted: true });
  expect(rig.format(pane, "#{pane_pid}")).toBe(pid);
  expect(rig.read(rig.logs().at(-1))).toContain("turn_aborted");
});

scenario("interrupt spares the turn of a caller who was next in line", async (rig) => {
  const pane = await rig.ok("ensure");
  const theirs = gate();
  rig.model.will(gate()).will(theirs, "their answer");
  await rig.ok("send", pane, "ours");
  await rig.untilRequests(1);
  const { held, release } = holdAfter(rig, "Escape");
  const interrupting = rig.json("interrupt");
  await held();
  const asking = rig.ok("ask", "theirs");
  await rig.untilRequests(2);
  release();

  expect(await interrupting).toMatchObject({ code: 0, interrupted: true });
  theirs.open();
  expect(await asking).toBe("their answer");
});
