// With the title or the log taken away, and in panes that the script launched.
import { expect } from "bun:test";
import { IMITATION } from "../support/answers.ts";
import { ensureHastily, waitHastily } from "../support/context.ts";
import { gate } from "../support/model.ts";
import { CODEX_VERSION } from "../support/programs.ts";
import { scenario } from "../support/scenario.ts";
import { scriptPane } from "../support/script-pane.ts";

// To codex-pane a bare id is no title. It tells the test that Codex has started.
const NO_TITLE = `-c 'tui.terminal_title=["thread-id"]'`;
const HIDE_LOG =
  'mkdir -p "$HOME/elsewhere"; cp "$HOME/.codex/config.toml" "$HOME/elsewhere"; export CODEX_HOME="$HOME/elsewhere"';

const PANES = {
  "no title and no log": async (rig) => {
    rig.wrapTerminal(`${HIDE_LOG}; exec "$REAL" "$@" ${NO_TITLE}`);
    await rig.cli("ensure", "--timeout", "0");
    const [pane] = rig.panes();
    await rig.until(() => /^[0-9a-f]{8}-/.test(rig.format(pane, "#{pane_title}")));
    expect(await ensureHastily(rig)).toMatchObject({ code: 0, stderr: expect.stringContaining("only its screen") });
    return rig.ok("ensure");
  },
  "no log": (rig) => {
    rig.wrapTerminal(`${HIDE_LOG}; exec "$REAL" "$@"`);
    return rig.ok("ensure");
  },
  "the script's pane": scriptPane,
};

for (const [name, launch] of Object.entries(PANES)) {
  scenario(`${name}: the screen tells an answer from a failure, and exact text is refused`, async (rig) => {
    const pane = await launch(rig);
    rig.model.will({ http: 401 }).will(IMITATION);
    await rig.ok("send", pane, "one");
    expect(await rig.json("wait", pane)).toMatchObject({ code: 4, source: "screen", error: { code: "auth" } });
    await rig.ok("send", pane, "two");
    expect(await rig.json("wait", pane)).toMatchObject({ code: 0, outcome: "DONE", source: "screen" });
    expect(await rig.ok("capture", pane)).toContain("design in a file");
    expect(rig.model.messages).toEqual(["one", "two"]);
    for (const args of [["reply"], ["log"]]) {
      expect(await rig.json(...args)).toMatchObject({
        code: 1,
        error: { code: "no-log", next: expect.stringContaining("capture") },
      });
    }
  });

  scenario(`${name}: what is taller than the screen is DONE only if it is a reply`, async (rig) => {
    const pane = await launch(rig);
    const tall = Array.from({ length: 100 }, (_, index) => `row ${index}`).join("\n\n");
    const turns = [
      ["a tall reply", [tall], "DONE"],
      ["a tall error", [{ http: 403, error: { message: tall } }], "FAILED"],
      [tall, [], "FAILED"],
      [tall, ["a short reply"], "DONE"],
      ["tall commentary", [{ say: tall, phase: "commentary" }, "a short reply"], "DONE"],
    ];
    for (const [message, steps, outcome] of turns) {
      rig.model.will(...steps);
      await rig.untilState("idle");
      await rig.ok("send", pane, message);
      expect(await rig.json("wait", pane)).toMatchObject({ outcome });
    }
  });

  // Mid-stream, that version's screen looks just as it does at the end of a turn.
  const skip = name === "no title and no log" && CODEX_VERSION === "0.144.6";
  scenario(`${name}: half a reply is not DONE, and can be interrupted`, { skip }, async (rig) => {
    const pane = await launch(rig);
    rig.model.will({ say: "half\n\nof\n\na\n\nreply", stall: gate() });
    await rig.ok("send", pane, "go");
    await rig.untilScreen(pane, "half");
    expect(await waitHastily(rig, pane, 30)).toMatchObject({ cause: "turn-running" });
    expect(await rig.json("send", pane, "more")).toMatchObject({ code: 5 });
    expect(await rig.json("interrupt", pane)).toMatchObject({ interrupted: true });
    expect(await rig.json("wait", pane)).toMatchObject({ code: 4, error: { code: "interrupted" } });
  });
}

scenario(
  "the script's pane is returned with a warning, and its approval dialog is not approved",
  { config: 'approval_policy = "on-request"' },
  async (rig) => {
    const pane = await scriptPane(rig);
    expect(await rig.cli("ensure")).toMatchObject({
      code: 0,
      stdout: `${pane}\n`,
      stderr: expect.stringContaining("codex-pane.sh launched"),
    });
    expect(await rig.json("ensure", "--resume", Bun.randomUUIDv7())).toMatchObject({ error: { code: "usage" } });
    expect(await rig.json("ask", "go")).toMatchObject({ code: 1, error: { code: "no-log" } });
    rig.model.will({ run: "touch ../outside", escalate: true });
    await rig.ok("send", pane, "go");
    expect(await rig.json("wait", pane)).toMatchObject({ code: 2, source: "screen" });
    expect((await rig.cli("send", pane, "y")).code).toBe(2);
    await rig.ok("answer", pane, "--cancel");
    expect(await rig.json("wait", pane)).toMatchObject({ code: 4 });
    expect(rig.model.requests).toHaveLength(1);
    await rig.ok("cleanup", pane);
    expect(rig.panes()).toEqual([]);
  },
);

scenario("the script's pane is interrupted though its spinner turns between each look and each key", async (rig) => {
  const pane = await scriptPane(rig);
  rig.model.will(gate());
  await rig.ok("send", pane, "go");
  await rig.untilRequests(1);
  holdKeysUntilTitleChanges(rig, pane);
  expect(await rig.json("interrupt", pane)).toMatchObject({ interrupted: true });
});

scenario(
  "the script's dialog is answered though its mark blinks between each look and each key",
  { config: 'approval_policy = "on-request"' },
  async (rig) => {
    const pane = await scriptPane(rig);
    rig.model.will({ run: "touch ../outside", escalate: true });
    await rig.ok("send", pane, "go");
    expect(await rig.json("wait", pane)).toMatchObject({ code: 2 });
    holdKeysUntilTitleChanges(rig, pane);
    expect(await rig.json("answer", pane, "--cancel")).toMatchObject({ code: 0 });
    expect(await rig.json("wait", pane)).toMatchObject({ code: 4 });
  },
);

/** As on a machine that is too busy to follow a look with a key within one frame. */
function holdKeysUntilTitleChanges(rig, pane) {
  const title = `$("$REAL" display-message -p -t ${pane} '#{pane_title}')`;
  rig.beforeTmux("send-keys", `seen=${title}; while [ "${title}" = "$seen" ]; do :; done`);
}

scenario("a start-up notice is not the answer to a first message that was lost", async (rig) => {
  const pane = await rig.ok("ensure");
  await rig.loseMessage(pane, () => rig.draw(pane, "\x1b[3A\r", "• late notice"));
  expect(await rig.json("wait", pane)).toMatchObject({ code: 4, outcome: "FAILED", error: { retryable: true } });
  expect(rig.model.messages).toEqual([]);
});

for (const [size, reply] of Object.entries({ short: "yes", tall: "row\n\n".repeat(100) })) {
  scenario(`no log: an earlier ${size} reply is not the answer to a later message that was lost`, async (rig) => {
    const pane = await PANES["no log"](rig);
    rig.model.will(reply);
    await rig.ok("send", pane, "one");
    await rig.ok("wait", pane);
    await rig.loseMessage(pane, () => rig.tmux("resize-window", "-t", pane, "-x", "100", "-y", "40"));
    expect(await rig.json("wait", pane)).toMatchObject({ code: 4, outcome: "FAILED", error: { retryable: true } });
    expect(rig.model.messages).toEqual(["one"]);
  });
}

scenario("the script's pane: the answer to a person's later message is not the answer to ours", async (rig) => {
  const pane = await scriptPane(rig);
  rig.model.will({ http: 401 });
  await rig.ok("send", pane, "ours");
  expect(await rig.json("wait", pane)).toMatchObject({ code: 4 });
  rig.type(pane, "theirs", "Enter");
  await rig.untilScreen(pane, "echo: theirs");
  expect(await rig.json("wait", pane)).toMatchObject({ code: 4, error: { code: "no-answer" } });
});

scenario("messages of any length reach the script's pane unchanged, and a draft gives way", async (rig) => {
  const pane = await scriptPane(rig);
  const messages = [
    "see @a.ts",
    "# 日本語 e\u0301 🙂\t**`b`** [c](d) <e>",
    "---\nrule",
    "é\n".repeat(200).trim(),
    "a long line ".repeat(2000).trim(),
  ];
  rig.type(pane, "a draft");
  await rig.untilScreen(pane, "a draft");
  for (const message of messages) {
    await rig.ok("send", pane, message);
    await rig.ok("wait", pane);
  }
  expect(rig.model.messages).toEqual(messages);
});

scenario("a brief does not fall into the shell behind the script's dead Codex", async (rig) => {
  const pane = await scriptPane(rig);
  process.kill(Number(rig.sh(`pgrep -P ${rig.format(pane, "#{pane_pid}")} codex`)), "SIGKILL");
  await rig.until(() => rig.format(pane, "#{pane_current_command}") !== "codex");
  expect(await rig.json("send", pane, "a -> a.ts")).toMatchObject({ code: 4, error: { code: "exited" } });
  expect(await rig.json("ask", "a -> a.ts")).toMatchObject({ pane, reply: "echo: a -> a.ts" });
  expect(rig.read("a.ts")).toContain("export const a");
});

scenario("a dead Codex that its shell has not noticed yet takes no keys", async (rig) => {
  const { pane, shell, codex } = await nestedScriptPane(rig);
  process.kill(shell, "SIGSTOP");
  process.kill(codex, "SIGKILL");
  await rig.until(() => rig.sh(`ps -o stat= -p ${codex}`).startsWith("Z"));
  expect(await rig.json("status", pane)).toMatchObject({ state: "exited" });
  expect(await rig.json("send", pane, "a -> a.ts")).toMatchObject({ code: 4, error: { code: "exited" } });
  expect(rig.format(pane, "#{@cwc_write}")).toBe("");
  // A stopped shell would outlive its pane.
  process.kill(shell, "SIGCONT");
});

scenario("a brief that the script's Codex dies without reading is not run by its shell", async (rig) => {
  const { pane, shell, codex } = await nestedScriptPane(rig);
  for (const pid of [shell, codex]) process.kill(pid, "SIGSTOP");
  const sending = rig.json("send", pane, "a -> a.ts\nb -> a.ts");
  await rig.until(() => rig.format(pane, "#{@cwc_write}") !== "");
  process.kill(codex, "SIGKILL");
  await rig.until(() => rig.sh(`ps -o stat= -p ${codex}`).startsWith("Z"));
  process.kill(shell, "SIGCONT");
  expect(await sending).toMatchObject({ code: 4, error: { code: "exited" } });
  rig.tmux("send-keys", "-t", pane, "C-j", "touch caught-up", "C-j");
  await rig.until(() => rig.sh("ls").includes("caught-up"));
  expect(rig.read("a.ts")).toContain("export const a");
});

/** Tmux and interactive shells act when their child stops, so a shell that is to be stopped needs another parent. */
async function nestedScriptPane(rig) {
  const pane = await scriptPane(rig, `sh -c 'PS1="inner""> " sh -i; :'`);
  const childOf = (pid) => Number(rig.sh(`pgrep -P ${pid}`));
  const shell = childOf(childOf(rig.format(pane, "#{pane_pid}")));
  return { pane, shell, codex: childOf(shell) };
}

scenario("once the script has sent into our pane, wait and reply mean its turn", async (rig) => {
  const { pane } = await rig.json("ask", "ours");
  rig.tmux("set-option", "-p", "-t", pane, "@cwc_baseline", "123456789");
  rig.type(pane, "the script's", "Enter");
  expect([await rig.ok("wait", pane), await rig.ok("reply", pane)]).toEqual(["DONE", "echo: the script's"]);
});
