// A loop says where it is going.
import { expect } from "bun:test";
import { finding, listing, sourceLines } from "../support/answers.ts";
import { MOVES, working } from "../support/work.ts";

const at = (id, line, file = "a.ts", more = {}) => finding(id, { file, line, ...more });
const originsOf = ({ findings }) => Object.fromEntries(findings.map(({ id, origin }) => [id, origin]));

working("a finding is made by a fix if its line was written since the first round, and stays so", async (work) => {
  work.write("b.ts", `${"x".repeat(5000)}\nfirst\n`);
  await work.raise({ line: 11 });
  work.edit("a.ts", "a(0);", "a(0);\nguard");
  work.write("b.ts", `${"y".repeat(5000)}\nfirst\nsecond\n`);
  work.write("c.ts", "helper\n");
  await work.review(listing(finding("F1")), "--fixed", "F1");
  work.edit("a.ts", "a(19)", "last");
  const listed = [
    at("F1", 2),
    at("F2", 2),
    at("F3", 12),
    at("F4", 1, "c.ts"),
    at("F5", 2, "b.ts"),
    at("F6", 3, "b.ts"),
  ];
  const result = await work.review(listing(...listed, at("F7", null)));
  expect(originsOf(result)).toEqual({
    ...{ F1: "change", F2: "fix", F3: "change", F4: "fix" },
    ...{ F5: "change", F6: "fix", F7: "change" },
  });
  expect(result.trend).toMatchObject({ new: 6, madeByFixes: 3, closed: 0, grownBy: 5 });
});

working("a line that came with a rebase is no fix's", async (work) => {
  await work.raise({ line: 11 });
  work.sh(MOVES["a rebase"]);
  work.edit("a.ts", "bug", "mended");
  const result = await work.review(listing(at("F2", 21), at("F3", 11)), "--fixed", "F1");
  expect(originsOf(result)).toMatchObject({ F2: "change", F3: "fix" });
});

working("the first round is that of the work, however many loops have followed", async (work) => {
  work.write("c.ts", "never committed\n");
  for (const line of [1, 2, 3, 4]) {
    await work.approve();
    work.write("c.ts", `never committed\n${sourceLines(line)}`);
  }
  const result = await work.review(listing(at("F1", 1, "c.ts"), at("F2", 2, "c.ts")));
  expect(originsOf(result)).toEqual({ F1: "change", F2: "fix" });
});

working("a file that the first round's scope left out, or that is renamed, is no fix", async (work) => {
  work.write("c.ts", "there all along\n");
  work.write("d.ts", "new\n");
  await work.raise({ line: 11 }, "--exclude", "c.ts");
  work.sh("mv d.ts e.ts");
  const result = await work.review(
    listing(at("F2", 1, "c.ts"), at("F3", 1, "e.ts")),
    "--fixed",
    "F1",
    "--exclude",
    "x",
  );
  expect(originsOf(result)).toMatchObject({ F2: "change", F3: "change" });
});

working("a loop of mild findings is told how to end, and Next: does not lower the bar", async (work) => {
  const round = (id, ...args) => {
    work.edit("a.ts", "bug", `bug ${id}`);
    work.model.willRead(listing(at(id, 11, "a.ts", { severity: "P2" })));
    return work.ok("review", ...args);
  };
  expect(await round("F1")).not.toContain("Trend");
  const second = await round("F2", "--fixed", "F1");
  expect(second).toContain("Trend: 1 new (1 made by fixes), 1 closed; the change is the same size as in round 1.\n");
  expect(second).not.toMatch(/--until|simpler/);
  const third = await round("F3", "--fixed", "F2");
  expect(third).toContain("\nClosed: F2 fixed\n");
  expect(third).toContain("The fixes keep making findings. Look for a simpler design");
  expect(third).toEndWith("\nNext: codex-pane review --fixed F3");
  const { stdout } = await work.follow(/ends the loop: (.* --until P1)$/m.exec(third)[1]);
  expect(stdout).toStartWith("clean-with-recorded-disagreements (round 3");
});
