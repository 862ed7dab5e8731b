// What reaches the model, and when no key may be pressed.
import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { PNG } from "../support/answers.ts";
import { gate } from "../support/model.ts";
import { scenario } from "../support/scenario.ts";

const ZWSP = "\u200b";

scenario("every kind of text arrives as text, in one turn", async (rig) => {
  rig.write("b.ts", "");
  const image = rig.write("shot.png", PNG);
  const plain = [
    "- item",
    "done;",
    "? why",
    "a\tb",
    "see @b.ts",
    "look in $HOME",
    "@a.ts",
    "-h",
    "Enter",
    "C-c",
    "q",
    "1",
    "#{pane_id} #(touch x) \\; '\"",
    "é 字 👩‍👩‍👧",
    "x".repeat(4096),
    "a line\n".repeat(3000).trim(),
    "[Pasted Content 5 chars]",
    "same",
    "same",
  ];
  const guarded = [
    "!touch x",
    "/health is down",
    "/quit",
    "/review this",
    "/new idea",
    image,
    "shot.png",
    "shot.png #2 is blurry",
    "# Title\nshot.png",
    `file://${image}#top`,
  ];
  const cleaned = [
    [" \n !touch x\n", `${ZWSP}!touch x`],
    ["\x1b[31mred\x1b[0m\r\nnext\x03\rlast\x1b[201~\r!touch x\x7f\x9b", "red\nnext\nlast\n!touch x"],
  ];
  const cases = [...plain.map((text) => [text, text]), ...guarded.map((text) => [text, ZWSP + text]), ...cleaned];
  const pane = await rig.ok("ensure");
  rig.model.otherwise = () => [`answer ${rig.model.requests.length}`];
  for (const [index, [given]] of cases.entries()) {
    await rig.ok("send", pane, given);
    expect(await rig.ok("wait", pane)).toBe("DONE");
    if (given === "same") expect(await rig.ok("reply")).toBe(`answer ${index + 1}`);
  }
  expect(rig.model.messages).toEqual(cases.map(([, arrives]) => arrives));
  expect(existsSync(`${rig.repo}/x`)).toBe(false);
  expect(rig.tmux("list-buffers")).toBe("");
});

scenario("words are joined, and -- ends the flags", async (rig) => {
  await rig.ok("ask", "-", "a", "-b", "--c d");
  await rig.ok("ask", "--", "--json", "--help");
  await rig.ok("ask", "--timeout=60", "--timeout=5 is ignored");
  expect(rig.model.messages).toEqual(["- a -b --c d", "--json --help", "--timeout=5 is ignored"]);
});

scenario("a brief arrives the same however it was saved, or is refused with the cause", async (rig) => {
  const brief = "Révisez ça.\n\n- naïve café";
  for (const saved of [
    `${brief}\n`,
    `\ufeff${brief}`,
    `\r\n${brief.replaceAll("\n", "\r\n")}\r\n\r\n`,
    brief.replaceAll("\n", "\r"),
  ]) {
    await rig.ok("ask", "--file", rig.write("brief.md", saved));
  }
  await rig.ok("ask", "--file", "-", { stdin: `\ufeff${brief}\r\n` });
  for (const saved of [Buffer.from(brief, "latin1"), Buffer.from(`\ufeff${brief}`, "utf16le")]) {
    expect(await rig.cli("ask", "--file", rig.write("brief.md", saved))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("not UTF-8"),
    });
  }
  expect(rig.model.messages).toEqual(Array(5).fill(brief));
});

scenario("the longest message arrives whole", async (rig) => {
  const message = "123456789\n".repeat(100_000).replace(/\n$/, ".");
  rig.model.will("ok");
  expect(await rig.ok("ask", "--file", "-", { stdin: message })).toBe("ok");
  expect(rig.model.messages[0] === message).toBe(true);
});

scenario("nothing is typed after Codex has quit", async (rig) => {
  const pane = await rig.ok("ensure");
  rig.type(pane, "/quit ", "Enter");
  await rig.until(() => rig.format(pane, "#{pane_dead}") === "1");
  expect(await rig.json("send", pane, "a -> a.ts")).toMatchObject({ code: 4, error: { code: "exited" } });
  expect(await rig.json("status")).toMatchObject({ code: 0, state: "exited" });
  expect(rig.read("a.ts")).toContain("export const a");
});

scenario("an approval dialog gets no key but the one that answer is asked for", async (rig) => {
  const pane = await rig.ok("ensure", "--sandbox", "workspace-write");
  const [first, second] = [`${rig.repo}/first`, `${rig.repo}/second`];
  rig.model.will({ run: `touch ${first}`, escalate: true });
  await rig.ok("send", pane, "go");
  const waited = await rig.cli("wait", pane);
  expect(waited).toMatchObject({ code: 2, stdout: "NEEDS_INPUT\n" });
  expect(waited.stderr).toMatch(
    new RegExp(`touch ${first}[\\s\\S]*1\\. Yes, proceed[\\s\\S]*Next: codex-pane answer ${pane}`),
  );
  for (const args of [["send", pane, "y"], ["ask", "--sandbox", "workspace-write", "y"], ["reply"]]) {
    expect(await rig.json(...args)).toMatchObject({ code: 2, error: { code: "needs-input" } });
  }
  for (const args of [["ensure"], ["ask", "in another sandbox"]]) expect((await rig.cli(...args)).code).toBe(2);
  expect(await rig.json("answer", "--option", "9")).toMatchObject({ code: 1, error: { code: "usage" } });
  const { state, dialog } = await rig.json("status");
  expect(state).toBe("needs-input");

  await rig.ok("answer", "--option", String(dialog.options.find(({ label }) => label.startsWith("No")).number));
  expect(await rig.json("wait")).toMatchObject({ code: 4, error: { code: "interrupted" } });
  expect(existsSync(first)).toBe(false);

  rig.model.will({ run: `touch ${second}`, escalate: true }).will("did it");
  await rig.ok("send", pane, "again");
  expect((await rig.cli("wait")).code).toBe(2);
  await rig.ok("answer", "--option", "1");
  await rig.ok("wait");
  expect([await rig.ok("reply"), existsSync(second)]).toEqual(["did it", true]);
  expect(await rig.json("answer", "--option", "1")).toMatchObject({ code: 1, error: { code: "usage" } });
});

scenario("the rewind view, a picker and a pager get no message, and answer closes them", async (rig) => {
  const { pane } = await rig.json("ask", "first");
  const opens = [
    () => rig.ok("send", pane, "/model"),
    () => rig.type(pane, "/diff ", "Enter"),
    async () => {
      rig.tmux("send-keys", "-t", pane, "Escape");
      await rig.untilScreen(pane, "esc again");
      rig.tmux("send-keys", "-t", pane, "Escape");
    },
  ];
  for (const open of opens) {
    await open();
    await rig.untilState("needs-input");
    expect(await rig.json("send", pane, "lost")).toMatchObject({ code: 2 });
    await rig.ok("answer", "--cancel");
    await rig.untilState("idle");
  }
  await rig.ok("ask", "second");
  expect(rig.model.requests.at(-1).userMessages.slice(-2)).toEqual(["first", "second"]);
});

scenario("a stranger's pane, a gone id and an id reused after a restart get nothing", async (rig) => {
  const pane = await rig.ok("ensure");
  expect(await rig.json("send", "%99", "hello")).toMatchObject({ code: 1, error: { code: "no-pane" } });
  await rig.killServer();
  expect(await rig.json("send", pane, "hello")).toMatchObject({ code: 1, error: { code: "no-pane" } });

  while (!rig.panes().includes(pane)) rig.userPane(`user${rig.panes().length}`);
  for (const args of [
    ["send", pane, "hello"],
    ["wait", pane],
    ["interrupt", pane],
    ["answer", pane, "--cancel"],
    ["cleanup", pane],
  ]) {
    expect(await rig.json(...args)).toMatchObject({ code: 1, error: { code: "not-ours" } });
  }
  expect(await rig.json("cleanup", "")).toMatchObject({ code: 1, error: { code: "usage" } });
  expect([rig.screen(pane), rig.panes().includes(pane)]).toEqual(["", true]);
});

scenario(
  "a draft, shell mode, copy mode, synchronized panes and Vim mode do not alter the message",
  { config: "tui.vim_mode_default = true" },
  async (rig) => {
    const neighbour = rig.userPane("work", 200);
    const pane = await rig.ok("ensure", { env: rig.inside(neighbour) });
    rig.type(pane, "line one\n\nline three");
    await rig.untilScreen(pane, "line three");
    expect((await rig.cli("ask", "after a draft")).stderr).toMatch(/draft[\s\S]*line one\n\n {2}line three/);

    rig.tmux("send-keys", "-t", pane, "!");
    await rig.until(() => /^!/m.test(rig.screen(pane)));
    await rig.ok("ask", "touch x");
    rig.tmux("copy-mode", "-t", pane);
    await rig.ok("ask", "in\ncopy mode");
    rig.tmux(
      "set-option",
      "-w",
      "-t",
      pane,
      "synchronize-panes",
      "on",
      ";",
      "set-option",
      "-pu",
      "-t",
      pane,
      "synchronize-panes",
    );
    await rig.ok("ask", "synchronized");
    rig.type(pane, "/vim ", "Enter");
    await rig.untilScreen(pane, "Vim");
    await rig.ok("ask", "dd in vim mode");

    expect(rig.model.messages).toEqual(["after a draft", "touch x", "in\ncopy mode", "synchronized", "dd in vim mode"]);
    expect(rig.format(neighbour, "#{cursor_x},#{cursor_y}")).toBe("0,0");
  },
);

scenario("a pane that dies between the look and the paste is an error, and the server lives", async (rig) => {
  const pane = await rig.ok("ensure");
  const untilDead = `until [ "$("$REAL" display -p -t ${pane} '#{pane_dead}')" = 1 ]; do :; done`;
  rig.beforeTmux("load-buffer", `kill -9 ${rig.format(pane, "#{pane_pid}")}; ${untilDead}`);
  expect(await rig.json("send", pane, "hello")).toMatchObject({ code: 4, error: { code: "exited" } });
  expect([rig.panes(), rig.tmux("list-buffers")]).toEqual([[pane], ""]);
});

scenario("send waits for a screen that still shows a turn which has just ended", async (rig) => {
  const { pane } = await rig.json("ask", "one");
  const title = rig.format(pane, "#{pane_title}");
  const show = (state) => rig.tmux("select-pane", "-t", pane, "-T", title.replace("Ready", state));
  // So that the turn has only just ended, however slow this machine is.
  const [log] = rig.logs();
  rig.write(log, rig.read(log).replace(/"duration_ms":\d+/g, '"duration_ms":600000'));
  await rig.untilScreen(pane, "echo: one");
  show("Working");
  const sending = rig.cli("send", pane, "two", { env: { CODEX_PANE_DEBUG: "1" } });
  await rig.until(() => sending.stderrSoFar().includes("is working"));
  show("Ready");
  expect(await sending).toMatchObject({ code: 0 });
  await rig.untilRequests(2);
  expect(rig.model.messages).toEqual(["one", "two"]);
});

scenario("send is refused while a turn runs", async (rig) => {
  const pane = await rig.ok("ensure");
  rig.model.will(gate());
  await rig.ok("send", pane, "first");
  expect(await rig.json("send", pane, "second")).toMatchObject({ code: 5, error: { code: "busy", retryable: true } });
  expect(await rig.json("ask", "--timeout", "0.3", "third")).toMatchObject({ code: 5 });
  expect(await rig.json("ensure", "--model", "other")).toMatchObject({ code: 5 });
  await rig.untilRequests(1);
  expect(rig.model.messages).toEqual(["first"]);
});

scenario(
  "an Enter that is rebound is repeated only so often, and the setting is named",
  {
    config:
      'tui.keymap.composer.submit = "ctrl-s"\ntui.keymap.editor.insert_newline = "enter"\ntui.keymap.composer.history_search_next = []',
  },
  async (rig) => {
    const { code, error } = await rig.json("ask", "--sandbox", "config", "hello");
    expect([code, error.code]).toEqual([1, "not-delivered"]);
    expect(error.message).toContain("tui.keymap");
    expect(rig.model.messages).toEqual([]);
    await rig.ok("cleanup");
    expect(await rig.ok("ask", "hello")).toBe("echo: hello");
  },
);
