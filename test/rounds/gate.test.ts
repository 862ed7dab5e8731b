// The gate follows content.
import { expect } from "bun:test";
import { finding, listing, sourceLines } from "../support/answers.ts";
import { scenario } from "../support/rounds.ts";

/** A scenario on a branch, whose base has a long file. */
function gated(name, body) {
  scenario(name, async (rig) => {
    rig.write("long.ts", sourceLines(60));
    rig.sh("git add .; git commit -qm long; git checkout -qb topic");
    await body(rig);
  });
}

const editLine = (rig, number, text) => rig.write("long.ts", rig.read("long.ts").replace(`line(${number});`, text));
const unreviewed = async (rig, ...args) => (await rig.json("gate", ...args)).unreviewed;

async function reviewClean(rig, ...args) {
  rig.model.willRead(listing());
  expect(await rig.json("review", ...args)).toMatchObject({ verdict: "clean" });
}

function changeBase(rig, number) {
  rig.sh("git checkout -q main");
  editLine(rig, number, "theirs();\nmore();");
  rig.sh("git commit -qam theirs; git checkout -q topic; git rebase -q main");
}

gated("it follows content across commit, amend, squash, rebase and a new branch", async (rig) => {
  editLine(rig, 50, "ours();");
  rig.sh("git rm -q a.ts; echo new >b.ts");
  expect(await rig.json("gate")).toMatchObject({
    code: 6,
    unreviewed: ["a.ts", "b.ts", "long.ts"],
    error: { code: "unreviewed", next: "codex-pane review" },
  });
  await reviewClean(rig);
  const expectPassed = async () => {
    const result = await rig.json("gate");
    expect(result).toEqual({
      code: 0,
      covered: ["a.ts", "b.ts", "long.ts"],
      unreviewed: [],
      skipped: [],
      findings: [],
      noProofs: [],
    });
  };
  for (const command of [
    "git commit -qam one",
    "git add .; git commit -qm two",
    "git commit -q --amend -m 2",
    "git reset -q --soft main; git commit -qm all",
  ]) {
    rig.sh(command);
    await expectPassed();
  }
  changeBase(rig, 5);
  rig.sh("git checkout -qb another; git reflog expire --expire=now --all; git gc -q --prune=now");
  await expectPassed();
});

gated("an edit, indentation, a mode, a deletion or a new context each shut it", async (rig) => {
  editLine(rig, 50, "ours();");
  await reviewClean(rig);
  rig.sh("git commit -qam ours");
  for (const command of [
    "echo more >>long.ts",
    "sed 's/^ours/  ours/' long.ts >t; mv t long.ts",
    "chmod +x long.ts",
    "rm long.ts",
  ]) {
    rig.sh(command);
    expect(await unreviewed(rig)).toEqual(["long.ts"]);
    expect(await unreviewed(rig, "--head", "HEAD")).toEqual([]);
    rig.sh("git checkout -q .");
  }
  changeBase(rig, 47);
  expect(await unreviewed(rig)).toEqual(["long.ts"]);
});

gated("a chain of reviews covers a file, also across rebases, and a gap in it does not", async (rig) => {
  const step = async (number, isReviewed) => {
    editLine(rig, number, `ours(${number});`);
    if (isReviewed) await reviewClean(rig, "--uncommitted");
    rig.sh("git commit -qam step");
  };
  await step(30, true);
  changeBase(rig, 2);
  await step(40, true);
  changeBase(rig, 10);
  expect(await unreviewed(rig)).toEqual([]);
  await step(50, false);
  await step(58, true);
  expect(await unreviewed(rig)).toEqual(["long.ts"]);
});

gated("a reviewed rename does not cover a copy", async (rig) => {
  rig.sh("mv long.ts moved.ts");
  await reviewClean(rig);
  expect(await rig.json("gate")).toMatchObject({ code: 0, covered: ["moved.ts"] });
  rig.sh("git checkout -q long.ts");
  expect(await unreviewed(rig)).toEqual(["moved.ts"]);
});

gated("prose, skipped and excluded files pass and are named, but an agent's instructions do not", async (rig) => {
  for (const path of ["README.md", "yarn.lock", "vendor/x.js", "AGENTS.md", "requirements.txt", "docs/run.py"])
    rig.write(path, "text\n");
  expect(await rig.json("gate", "--exclude", "vendor")).toMatchObject({
    unreviewed: ["AGENTS.md", "docs/run.py", "requirements.txt"],
    skipped: [
      { path: "yarn.lock", reason: "lock file" },
      { path: "README.md", reason: "prose" },
      { path: "vendor/x.js", reason: "excluded" },
    ],
  });
  await reviewClean(rig, "--path", "docs");
  expect(await unreviewed(rig)).toEqual(["AGENTS.md", "requirements.txt", "vendor/x.js"]);
});

gated("an abandoned finding keeps it shut until it is accepted, and a plan's does not", async (rig) => {
  editLine(rig, 1, "ours();");
  rig.model.willRead(listing(finding("F1"))).willRead(listing(finding("F2")));
  await rig.ok("review", "--plan", rig.write("../plan.md", "Do it.\n"));
  await rig.ok("review", "--base", "main");
  await reviewClean(rig, "--new");
  expect(await rig.json("gate")).toMatchObject({
    code: 6,
    unreviewed: [],
    findings: [{ id: "F2", status: "abandoned" }],
  });
  await rig.ok("review", "--base", "main", "--accept", "F2=Known");
  expect(await rig.json("gate")).toMatchObject({ code: 0 });
  expect(rig.model.messages).toHaveLength(3);
});

scenario("with no known start, or too much in scope, it is shut", async (rig) => {
  expect(await rig.json("gate")).toMatchObject({
    code: 6,
    error: { code: "unreviewed", next: "codex-pane gate --base REF" },
  });
  rig.write("dump.sql", sourceLines(200_000));
  expect(await rig.json("gate", "--base", "HEAD")).toMatchObject({
    code: 6,
    error: { next: expect.stringContaining("--exclude dump.sql") },
  });
});

gated("a text file that a build may read is not prose", async (rig) => {
  const inputs = ["conanfile.txt", "dev_requirements.txt", "docs/requirements.txt"];
  for (const path of [...inputs, "NOTES.txt", "docs/guide.txt"]) rig.write(path, "text\n");
  expect(await unreviewed(rig)).toEqual(inputs);
});

gated("a review that finds no base does not open the gate", async (rig) => {
  rig.sh("git branch -qD main");
  expect((await rig.cli("review")).stderr).toContain("No base branch was found");
  expect(await rig.json("gate")).toMatchObject({ code: 6 });
});

gated("the Stop hook speaks of a blocking finding, and is silent outside git", async (rig) => {
  const stop = (cwd = rig.repo) => rig.ok("hook", { stdin: JSON.stringify({ hook_event_name: "Stop", cwd }) });
  editLine(rig, 1, "ours();");
  expect(await stop()).toBe("");
  rig.model.willRead(listing(finding("F1")));
  await rig.ok("review");
  expect(JSON.parse(await stop())).toEqual({
    hookSpecificOutput: { hookEventName: "Stop", additionalContext: expect.stringContaining("F1") },
  });
  expect(await stop()).toBe("");
  expect(await stop(rig.home)).toBe("");
});

gated("an empty file that a clean verdict has named needs no round once it is committed", async (rig) => {
  rig.write("pkg/module.py", "print(1)\n");
  rig.write("pkg/__init__.py", "");
  await reviewClean(rig);
  rig.write("other/__init__.py", "");
  rig.sh("git add .; git commit -qm package");
  expect(await unreviewed(rig)).toEqual(["other/__init__.py"]);
  rig.write("pkg/__init__.py", "import os\n");
  expect(await unreviewed(rig)).toContain("pkg/__init__.py");
});
