// Ways by which a checkout or a model could reach beyond the sandbox.
import { expect } from "bun:test";
import { existsSync, mkdirSync } from "node:fs";
import { listing } from "../support/answers.ts";
import { withProofs } from "../support/in-copy.ts";
import { reviewing, scenario } from "../support/scenario.ts";

reviewing("a .codex/config.toml that appears later widens the sandbox of no turn and no proof", async (rig) => {
  const outside = `${rig.root}/outside`;
  mkdirSync(outside);
  const { pane } = await rig.json("ask", "hello");
  rig.write(".codex/config.toml", `[permissions.codex-pane.filesystem]\n"${outside}" = "write"\n`);

  rig.model.will({ run: `touch ${outside}/by-send` }).will("Done.");
  await rig.ok("send", pane, "go");
  await rig.ok("wait", pane);
  expect(existsSync(`${outside}/by-send`)).toBe(false);

  rig.model.willRead(listing(...withProofs([`touch ${outside}/by-proof; echo ran; false`, "ran"])));
  expect((await rig.json("review")).findings[0].proof.status).toBe("reproduced");
  expect(existsSync(`${outside}/by-proof`)).toBe(false);
});

scenario("the model cannot use Codex's own tools on another project's conversation, or add a worktree", async (rig) => {
  const other = rig.makeRepo("other");
  const { thread } = await rig.json("ask", "--repo", other, "the password is hunter2");
  await rig.ok("cleanup", "--repo", other);
  const earlier = rig.model.requests.length;
  const calls = [
    ["read_thread", { threadId: thread }],
    ["set_thread_archived", { threadId: thread, archived: true }],
    ["create_worktree", { allowAsync: true }],
  ];
  for (const namespace of ["mcp__codex_tui", "mcp__codex_worktrees", "codex_tui"])
    for (const [call, args] of calls) rig.model.will({ call, args, namespace });
  rig.model.will("Done.");
  expect(await rig.ok("ask", "go")).toBe("Done.");
  expect(JSON.stringify(rig.model.requests.slice(earlier))).not.toContain("hunter2");
  expect(rig.logs().join()).toContain(thread);
  expect(rig.sh("git worktree list").split("\n")).toHaveLength(1);
});
