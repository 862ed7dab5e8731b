// The store: what it keeps, what it leaves out, and what happens when it is damaged.
import { expect } from "bun:test";
import { cpSync, rmSync } from "node:fs";
import { finding, judgment, listing, statuses } from "../support/answers.ts";
import { ROOT } from "../support/programs.ts";
import { reviewing } from "../support/scenario.ts";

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
  expect(storeFiles(rig, "whole-*")).toHaveLength(2);
});

const DAMAGES = {
  "cut short": (text) => text.slice(0, text.length >> 1),
  empty: () => "",
  "of a newer format": (text) => text.replace('{"v":2', '{"v":3'),
  missing: () => undefined,
};
for (const [name, damage] of Object.entries(DAMAGES)) {
  reviewing(`any file that is ${name} gives an error or the true verdict`, async (rig) => {
    rig.model.willRead(listing()).willRead(listing(finding("F1")));
    await rig.ok("review");
    await rig.ok("review");
    await rig.ok("cleanup");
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

reviewing("a loop that release 0.1 began is taken over, with its holds and notes", async (rig) => {
  rig.model.will(listing(finding("F1"), judgment("F2"), finding("F3"))).will(listing(judgment("F2"), finding("F3")));
  for (const round of [1, 2]) await rig.ok("ask", "--file", `${ROOT}/test/fixtures/format-1/brief-${round}.txt`);
  expect(await rig.json("findings")).toMatchObject({
    verdict: "needs-fixes",
    round: 2,
    findings: [
      { id: "F1", status: "fixed", note: "now clamps" },
      { id: "F3", status: "open" },
      { id: "F2", status: "held", note: "one caller" },
    ],
  });

  await rig.ok("cleanup");
  rig.model.willRead(listing(judgment("F2")));
  const third = await rig.json("review", "--fixed", "F3");
  expect(third).toMatchObject({ verdict: "clean-with-recorded-disagreements", round: 3, unseen: [] });
  expect(statuses(third)).toEqual({ F1: "fixed", F2: "held", F3: "fixed" });
  expect(rig.model.messages[2]).toContain("Say it once");
});

reviewing("thousands of findings, few file descriptors and a huge cited file are no trouble", async (rig) => {
  rig.write(".git/info/exclude", "huge.txt\n");
  rig.write("huge.txt", "a line\n".repeat(3_000_000));
  const many = Array.from({ length: 2000 }, (_, i) => ({
    id: `F${i + 1}`,
    severity: "P2",
    title: `Fault ${i}`,
    file: i < 10 ? "huge.txt" : `gone/${i}.ts`,
    line: 3_000_000 + i,
  }));
  rig.model.will(`\`\`\`json\n${JSON.stringify({ reviewed: true, findings: many })}\n\`\`\``);
  await rig.ok("ensure");
  const { stdout } = await rig.spawn(["sh", "-c", "ulimit -n 256; codex-pane review --json"]);
  expect(
    JSON.parse(stdout)
      .findings.slice(0, 2)
      .map(({ citation }) => citation),
  ).toEqual(["ok", "no-such-line"]);
  expect(await rig.ok("findings")).toContain("And 1900 more");
});
