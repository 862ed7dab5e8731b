// With the title or the log taken away.
import { expect } from "bun:test";
import { IMITATION } from "../support/answers.ts";
import { ensureHastily, waitHastily } from "../support/context.ts";
import { gate } from "../support/model.ts";
import { CODEX_VERSION } from "../support/programs.ts";
import { scenario } from "../support/scenario.ts";

// To codex-pane a bare id is no title. It tells the test that Codex has started.
const NO_TITLE = `-c 'tui.terminal_title=["thread-id"]'`;
const HIDE_LOG =
  'mkdir -p "$HOME/elsewhere"; cp "$CODEX_HOME/config.toml" "$HOME/elsewhere"; export CODEX_HOME="$HOME/elsewhere"';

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
  const skip = name === "no title and no log" && CODEX_VERSION === "0.154.0";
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

scenario("no log: the answer to a person's later message is not the answer to ours", async (rig) => {
  const pane = await PANES["no log"](rig);
  rig.model.will({ http: 401 });
  await rig.ok("send", pane, "ours");
  expect(await rig.json("wait", pane)).toMatchObject({ code: 4 });
  rig.type(pane, "theirs", "Enter");
  await rig.untilScreen(pane, "echo: theirs");
  expect(await rig.json("wait", pane)).toMatchObject({ code: 4, error: { code: "no-answer" } });
});

scenario("once the script has sent into our pane, wait and reply mean its turn", async (rig) => {
  const { pane } = await rig.json("ask", "ours");
  rig.tmux("set-option", "-p", "-t", pane, "@cwc_baseline", "123456789");
  rig.type(pane, "the script's", "Enter");
  expect([await rig.ok("wait", pane), await rig.ok("reply", pane)]).toEqual(["DONE", "echo: the script's"]);
});
