// All that looks inside the store's folders: what it keeps, what it leaves out, and what happens when it is damaged.
import { expect } from "bun:test";
import { cpSync, rmSync } from "node:fs";
import { finding, listing, sourceLines } from "../support/answers.ts";
import { reviewing } from "../support/rounds.ts";

const storeFiles = (rig, pattern) =>
  rig.sh(`find "$PWD/.git/codex-pane" -type f -name '${pattern}' | sort`).split("\n");

reviewing("the store is private, unknown to git, and holds nothing of a secret", async (rig) => {
  rig.sh("echo hunter2 >committed.pem; git add committed.pem; git commit -qm key; echo hunter3 >.env");
  const seenByGit = () => rig.sh("git status --short; git log --all --oneline; git count-objects -v; git for-each-ref");
  const before = seenByGit();
  rig.model.willRead(listing(finding("F1")));
  await rig.ok("review");
  expect(seenByGit()).toBe(before);
  expect(rig.sh("find .git/codex-pane -perm -004 -o -perm -040")).toBe("");

  const packed = storeFiles(rig, "*.idx")
    .map((index) => rig.sh(`git show-index <${index}`))
    .join("\n");
  expect(packed).toContain(rig.sh("git hash-object a.ts"));
  for (const secret of [".env", "committed.pem"]) expect(packed).not.toContain(rig.sh(`git hash-object ${secret}`));
  expect(rig.sh("grep -rl hunter .git/codex-pane || true")).toBe("");
});

reviewing("snapshots that no loop needs are dropped", async (rig) => {
  for (let loop = 0; loop < 5; loop++) {
    rig.write("a.ts", `version ${loop}\n`);
    rig.model.willRead(listing());
    await rig.ok("review");
  }
  // The first round of the work, and the last two.
  expect(storeFiles(rig, "whole-*")).toHaveLength(3);
});

const DAMAGES = {
  "cut short": (text) => text.slice(0, text.length >> 1),
  empty: () => "",
  "of a newer format": (text) => text.replace('{"v":4', '{"v":5'),
  missing: () => undefined,
};
for (const [name, damage] of Object.entries(DAMAGES)) {
  reviewing(`any file that is ${name} gives an error or the true verdict`, async (rig) => {
    rig.model.willRead(listing()).willRead(listing(finding("F1")));
    await rig.ok("review");
    await rig.ok("review");
    const store = `${rig.repo}/.git/codex-pane`;
    cpSync(store, `${rig.root}/sound`, { recursive: true });
    const errors = [];
    for (const file of storeFiles(rig, "*.json")) {
      const damaged = damage(rig.read(file));
      if (damaged === undefined) rmSync(file);
      else rig.write(file, damaged);
      const { code, verdict, error } = await rig.json("findings");
      if (code === 0) expect(verdict).toBe("needs-fixes");
      else errors.push(error);
      if (code !== 0)
        expect(error).toMatchObject({
          code: "environment",
          message: expect.stringContaining(file),
          next: expect.any(String),
        });
      rmSync(store, { recursive: true });
      cpSync(`${rig.root}/sound`, store, { recursive: true });
    }
    expect(errors.length).toBeGreaterThan(0);
  });
}

reviewing("a change that is too large leaves no snapshot", async (rig) => {
  rig.write("dump.sql", sourceLines(200_000));
  expect(await rig.json("review")).toMatchObject({ code: 1 });
  for (let i = 0; i < 1001; i++) rig.write(`vendor/${i}.js`, "x\n");
  expect(await rig.json("review")).toMatchObject({ code: 1 });
  expect(rig.sh("find .git -path '*/codex-pane/*' -name '*.pack' -o -name '*.patch'")).toBe("");
});

reviewing("the Stop hook is silent on a broken store", async (rig) => {
  rig.model.willRead(listing(finding("F1")));
  await rig.ok("review");
  for (const file of storeFiles(rig, "*.json")) rig.write(file, "");
  expect(await rig.ok("hook", { stdin: JSON.stringify({ hook_event_name: "Stop", cwd: rig.repo }) })).toBe("");
});

reviewing(
  "a call does not read a finished loop that only replaced the same lines, or used the same words",
  async (rig) => {
    rig.sh("git switch -qc other");
    rig.write("a.ts", "export const reconciliation = theirs;\n");
    rig.model.willRead(listing());
    await rig.ok("review");
    rig.sh("git commit -qam other; git switch -qc topic main");
    for (const step of storeFiles(rig, "0*.json")) rig.write(step, "damaged");
    rig.write("a.ts", "return reconciliation(ours);\n");
    expect(await rig.json("gate")).toMatchObject({ code: 6, unreviewed: ["a.ts"] });
  },
);
