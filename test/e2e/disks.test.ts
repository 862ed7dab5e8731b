// Disks that are really read-only or full, as mounts that only the call sees.
import { expect } from "bun:test";
import { mkdirSync } from "node:fs";
import { finding, listing, sourceLines } from "../support/answers.ts";
import { bwrapBinary } from "../support/programs.ts";
import { reviewing } from "../support/scenario.ts";

const LINUX = { skip: process.platform !== "linux" };

async function withMounts(rig, mounts, ...args) {
  const { code, stdout } = await rig.spawn([
    bwrapBinary(),
    "--dev-bind",
    "/",
    "/",
    ...mounts,
    "codex-pane",
    ...args,
    "--json",
  ]);
  return { code, ...JSON.parse(stdout) };
}

reviewing("a read-only git directory is named with its cure, and the loop goes on afterwards", LINUX, async (rig) => {
  rig.model.willRead(listing(finding("F1")));
  await rig.ok("review");
  rig.write("a.ts", "mended\n");
  const readOnly = ["--ro-bind", `${rig.repo}/.git`, `${rig.repo}/.git`];
  expect(await withMounts(rig, readOnly, "review", "--fixed", "F1")).toMatchObject({
    code: 1,
    error: { message: expect.stringMatching(/read-only file system/i), next: expect.stringContaining("write there") },
  });
  expect(rig.model.messages).toHaveLength(1);

  rig.model.willRead(listing());
  expect(await rig.json("review", "--fixed", "F1")).toMatchObject({ verdict: "clean", round: 2 });
});

reviewing("a store on a full disk is named with its cure, and no model turn is spent", LINUX, async (rig) => {
  rig.write("b.ts", sourceLines(2000));
  const store = `${rig.repo}/.git/codex-pane`;
  mkdirSync(store);
  await rig.ok("ensure");
  expect(await withMounts(rig, ["--size", "4096", "--tmpfs", store], "review")).toMatchObject({
    code: 1,
    error: { next: expect.stringContaining("free some space") },
  });
  expect(rig.model.messages).toEqual([]);
});
