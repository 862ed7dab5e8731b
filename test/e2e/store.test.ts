// What the store takes from Codex's log, and what it does within a real process's limits.
import { expect } from "bun:test";
import { finding, judgment, listing, statuses } from "../support/answers.ts";
import { ROOT } from "../support/programs.ts";
import { reviewing } from "../support/scenario.ts";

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
