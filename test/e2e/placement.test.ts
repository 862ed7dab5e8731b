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
    const { panes } = await rig.json("status", "--all");
    expect(panes.map(({ state }) => state)).toEqual(["idle", "idle", "idle"]);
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
