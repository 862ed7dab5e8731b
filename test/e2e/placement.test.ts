// Which pane is the checkout's, where it goes, and what tmux must be like.
import { expect } from "bun:test";
import { chmodSync, mkdirSync, rmSync } from "node:fs";
import { TMUX } from "../support/programs.ts";
import { scenario } from "../support/scenario.ts";

scenario(
  "a symlink and a subfolder share the checkout's pane; a worktree and a plain folder get their own",
  async (rig) => {
    rig.sh("mkdir sub ../plain; ln -s repo ../link; ln -s plain ../plain-link; git worktree add -q ../linked");
    const pane = await rig.ok("ensure", { cwd: `${rig.repo}/sub` });
    expect(await rig.ok("ensure", "--repo", "../link/sub/")).toBe(pane);
    for (const [given, real] of [
      ["repo", "repo"],
      ["linked", "linked"],
      ["plain-link", "plain"],
    ]) {
      const own = await rig.ok("ensure", "--repo", `../${given}`);
      expect(rig.format(own, "#{pane_current_path} #{@cwc_repo}")).toBe(`${rig.root}/${real} ${rig.root}/${real}`);
    }
    // A Codex that has just come up can read as starting once more.
    const states = async () => (await rig.json("status", "--all")).panes.map(({ state }) => state);
    await rig.until(async () => (await states()).join() === "idle,idle,idle");
    expect(rig.panes()).toHaveLength(3);
  },
);

for (const withServer of [false, true]) {
  scenario(
    `five ensures at once make one pane, ${withServer ? "with" : "without"} a server`,
    { trusted: false },
    async (rig) => {
      const others = withServer ? [rig.userPane("codex-collab-old")] : [];
      const results = await Promise.all([1, 2, 3, 4, 5].map(() => rig.json("ensure")));
      const { pane } = results[0];
      expect(results.map((result) => [result.code, result.pane])).toEqual(Array(5).fill([0, pane]));
      expect(results.filter(({ launched }) => launched)).toHaveLength(1);
      expect(rig.panes().sort()).toEqual([...others, pane].sort());
      expect(rig.format(pane, "#{session_name}")).toBe("codex-collab");
      expect(await rig.ok("ask", "hello")).toBe("echo: hello");
    },
  );
}

scenario("inside tmux the pane is split off to the right of the caller's, and the focus stays", async (rig) => {
  const caller = rig.userPane("work", 200);
  const active = rig.tmux("new-window", "-P", "-F", "#{pane_id}", "-t", "work:", "cat");
  const options = () => ["-g", "-gw", "-s", "-q"].map((scope) => rig.tmux("show-options", scope, "-t", "work:"));
  rig.tmux("set-option", "-t", "work:", "history-limit", "123");
  const before = options();

  const pane = await rig.ok("ensure", { env: rig.inside(caller) });
  expect(rig.format(pane, "#{window_id} #{pane_at_right} #{pane_active}")).toBe(
    `${rig.format(caller, "#{window_id}")} 1 0`,
  );
  expect(rig.format("work:", "#{pane_id} #{session_windows}")).toBe(`${active} 2`);
  expect(options()).toEqual(before);
  expect(await rig.json("ask", "hello")).toMatchObject({ pane, reply: "echo: hello" });
});

scenario("a caller 100 columns wide gets a background window", async (rig) => {
  const caller = rig.userPane("work", 100);
  const pane = await rig.ok("ensure", { env: rig.inside(caller) });
  expect(rig.format(pane, "#{session_name} #{window_name} #{window_active}")).toBe("work repo 0");
  expect(rig.format(caller, "#{pane_width} #{window_active}")).toBe("100 1");
});

scenario("an unusual tmux.conf changes nothing", async (rig) => {
  const settings = [
    "base-index 5",
    "pane-base-index 3",
    "renumber-windows on",
    "history-limit 10",
    "mode-keys vi",
    "synchronize-panes on",
    "default-command false",
    "default-size 20x5",
  ];
  rig.write(`${rig.home}/.tmux.conf`, settings.map((setting) => `set -g ${setting}\n`).join(""));
  expect(await rig.ok("ask", "hello")).toBe("echo: hello");
  const second = await rig.ok("ensure", "--repo", rig.makeRepo("second"));
  expect(rig.format(second, "#{pane_width}x#{pane_height} #{history_limit}")).toBe("220x50 50000");
});

scenario("tmux missing, too old and forbidden each have their own message and cure", async (rig) => {
  const env = { PATH: `${rig.root}/bin` };
  const standIn = (script) => rig.write(`${rig.root}/bin/tmux`, `#!/bin/sh\n${script}\n`, 0o755);
  const expectFailure = async (pattern) => {
    for (const args of [["ensure"], ["cleanup", "%1"], ["cleanup"]]) {
      const { code, stderr } = await rig.cli(...args, { env });
      expect([args, code, stderr]).toEqual([args, 1, expect.stringMatching(pattern)]);
    }
  };
  // The real tmux refuses a socket folder that others can write to.
  const sockets = `${rig.root}/tmux-${process.getuid()}`;
  mkdirSync(sockets);
  chmodSync(sockets, 0o777);
  await expectFailure(/socket is forbidden[\s\S]*excludedCommands/);
  chmodSync(sockets, 0o700);

  rmSync(`${rig.root}/bin/tmux`);
  await expectFailure(/tmux is not on PATH\.\nNext: install tmux/);
  standIn(`[ "$1" = -V ] && echo "tmux 2.9a" && exit; echo "unknown option -- f" >&2; exit 1`);
  await expectFailure(/tmux 2\.9a is too old\.\nNext: install tmux 3\.2/);
  standIn(`[ "$1" = -V ] && exec '${TMUX}' -V; echo "error connecting to /s (Operation not permitted)" >&2; exit 1`);
  await expectFailure(/socket is forbidden[\s\S]*excludedCommands/);
});

scenario("no history limit is lowered, and the user's session is left alone", async (rig) => {
  rig.write(`${rig.home}/.tmux.conf`, "set -g history-limit 100000\n");
  const caller = rig.userPane("work", 200, "seq 70000; exec cat");
  await rig.untilScreen(caller, "70000");
  const scrollback = () => Number(rig.format(caller, "#{history_size}"));
  const before = scrollback();
  const pane = await rig.ok("ensure", { env: rig.inside(caller) });
  expect(scrollback()).toBe(before);
  expect(rig.format(pane, "#{history_limit}")).toBe("100000");
  expect(rig.tmux("list-sessions", "-F", "#{session_name}")).toBe("work");
});

for (const [what, hook] of Object.entries({
  splits: "split-window cat",
  renames: "rename-window theirs",
  sleeps: "run-shell 'sleep 5'",
})) {
  scenario(`with an after-new-window hook that ${what}, three callers make one pane, and it is ours`, async (rig) => {
    const caller = rig.userPane("work", 100);
    rig.tmux("set-hook", "-g", "after-new-window", hook);
    const panes = await Promise.all([1, 2, 3].map(() => rig.ok("ensure", { env: rig.inside(caller) })));
    expect(rig.panes()).toEqual([caller, panes[0]]);
    expect(new Set(panes).size).toBe(1);
    await rig.ok("cleanup");
    expect(rig.panes()).toEqual([caller]);
  });
}

scenario("allow-set-title off does not hide the title from us", async (rig) => {
  rig.write(`${rig.home}/.tmux.conf`, "set -gq allow-set-title off\n");
  expect(await rig.ok("ask", "hello")).toBe("echo: hello");
});

scenario("with a tmux that gives a dead pane no process id, Codex is relaunched on its conversation", async (rig) => {
  const { pane, thread } = await rig.json("ask", "one");
  await rig.killCodex(pane);
  const rewrite = `for word; do shift; set -- "$@" "$(printf %s. "$word" | sed 's/#{pane_pid}/#{?pane_dead,,#{pane_pid}}/g; $s/\\.$//')"; done`;
  rig.beforeTmux("pane_pid", rewrite);
  expect(await rig.json("ask", "two")).toMatchObject({ thread, reply: "echo: two" });
});

scenario("a guard that keeps refusing is an error", async (rig) => {
  const pane = await rig.ok("ensure");
  await rig.killCodex(pane);
  rig.beforeTmux("respawn-pane", `"$REAL" select-pane -t ${pane} -T $$`);
  expect(await rig.json("ensure")).toMatchObject({ code: 1, error: { code: "launch-failed" } });
});

scenario("a full disk, a read-only one, and a failure of git or tmux each name a cure", async (rig) => {
  await rig.ok("ask", "hello");
  const cureOf = async (...args) => (await rig.json(...args)).error.next;
  if (process.platform === "linux") expect(await cureOf("log", "--out", "/dev/full")).toContain("free some space");
  rig.beforeTmux("list-panes", "echo 'protocol version mismatch' >&2; exit 1");
  expect(await cureOf("status")).toContain("restart the tmux server");
  rig.beforeTmux("list-panes", `echo "couldn't create directory /tmp/tmux-1 (Read-only file system)" >&2; exit 1`);
  expect(await cureOf("status")).toMatch(/excludedCommands[\s\S]*by itself/);
  rig.write(".git/index", "broken");
  expect(await cureOf("gate")).toContain("git -C");
});
