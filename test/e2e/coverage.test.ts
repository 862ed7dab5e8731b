// `clean` takes a reviewer that has seen the change, and has spoken of every finding.
import { expect } from "bun:test";
import EXAMPLE from "../../src/review/briefs/block.md" with { type: "text" };
import {
  closing,
  fenced,
  finding,
  judgment,
  listing,
  nativeListing,
  sourceLines,
  statuses,
} from "../support/answers.ts";
import { gate, patchFilesIn } from "../support/model.ts";
import { reviewing, scenario } from "../support/scenario.ts";

const CHANGED = "-export const a = 1;\n-export const b = 2;\n+export const a = 'changed';\n";

for (const [name, steps] of Object.entries({
  "runs no command": [],
  "runs only one that fails": [{ run: "git diff --no-such-flag" }],
  "prints the file, which shows no removal": [{ run: "cat a.ts" }],
  "throws the patch away": [{ run: "git diff >/dev/null" }],
})) {
  reviewing(`a reviewer that ${name} is shown the change`, async (rig) => {
    if (steps.length > 0) rig.model.will(...steps);
    rig.model.will(listing()).will(listing(finding("F1")));
    expect(await rig.json("review")).toMatchObject({ verdict: "needs-fixes", round: 1, unseen: [] });
    expect(rig.model.messages[1]).toContain(CHANGED);
  });
}

for (const signedIn of [false, true]) {
  const mode = signedIn ? "in code mode" : "with a plain tool";
  reviewing(
    `${mode}, reading the patch files costs no extra turn, however long the change`,
    { signedIn },
    async (rig) => {
      rig.write("b.ts", sourceLines(3000, "é"));
      rig.write("min.js", `${'"x\\y", '.repeat(4000)}\r\n\x1b[2J\n`);
      rig.model.willRead(listing());
      expect(await rig.json("review")).toMatchObject({
        verdict: "clean",
        files: ["a.ts", "b.ts", "min.js"],
        unseen: [],
      });
      expect(rig.model.messages).toHaveLength(1);
    },
  );

  scenario(`${mode}, what Codex cut from the middle is not seen`, { signedIn }, async (rig) => {
    rig.write("b.ts", sourceLines(6000));
    rig.model.will({ run: "cat b.ts" });
    rig.model.otherwise = () => [listing()];
    expect(await rig.json("review")).toMatchObject({ verdict: "clean", unseen: [] });
    const [, shown] = rig.model.messages;
    const received = JSON.stringify(rig.model.requests.map(({ toolOutput }) => toolOutput));
    expect(shown).not.toContain("+line(0);");
    const missed = sourceLines(6000)
      .split("\n")
      .filter((line) => !received.includes(line) && !shown.includes(line));
    expect(missed).toEqual([]);
  });
}

reviewing(
  "in code mode, JSON inside JSON is seen, and output that the script kept is not",
  { signedIn: true },
  async (rig) => {
    const diff = 'await tools.exec_command({cmd: "git diff", login: false})';
    rig.model.will({ code: `text(JSON.stringify([JSON.stringify(${diff})]))` }).will(listing());
    await rig.ok("review");
    expect(rig.model.messages).toHaveLength(1);
    rig.write("a.ts", "again\n");
    rig.model
      .will({ code: `${diff}; text("done")` })
      .will(listing())
      .will(listing());
    await rig.ok("review");
    expect(rig.model.messages[2]).toContain("+again");
  },
);

reviewing("a reviewer's own git diff counts", async (rig) => {
  rig.model.will({ run: "git diff" }).will(listing());
  expect(await rig.json("review")).toMatchObject({ verdict: "clean", tokens: { input: 200, output: 20 } });
  expect(rig.model.messages).toHaveLength(1);
});

scenario("what three messages cannot hold is not reviewed, and the --path that is named does", async (rig) => {
  for (const name of ["b", "c", "d"]) rig.write(`${name}.ts`, sourceLines(10_000));
  rig.model.otherwise = () => [listing()];
  const { code, error } = await rig.json("review");
  expect({ code, error }).toMatchObject({
    code: 4,
    error: { code: "not-reviewed", message: expect.stringContaining("d.ts") },
  });
  expect(rig.model.messages.slice(1).map(({ length }) => length > 64_000)).toEqual([true, true, true]);
  expect((await rig.spawn(["sh", "-c", error.next])).stdout).toStartWith("clean (round 1, the uncommitted changes in ");
});

scenario("a later round gets only what has changed, and what was not seen before does not carry over", async (rig) => {
  rig.write("b.ts", sourceLines(300));
  rig.write("c.ts", "unread\n");
  rig.model.will({ run: "cat b.ts" }).will(listing(finding("F1")));
  expect(await rig.json("review")).toMatchObject({ verdict: "needs-fixes", unseen: ["c.ts"] });

  rig.write("b.ts", sourceLines(300).replace("line(7)", "fixed(7)"));
  rig.model.will(listing()).will(listing());
  expect(await rig.json("review", "--fixed", "F1")).toMatchObject({ verdict: "clean", lines: 301 });
  expect(rig.model.messages[2].match(/^[+-]\w.*/gm)).toEqual(["-line(7);", "+fixed(7);", "+unread"]);

  rig.write("d.ts", "new\n");
  const pages = patchFilesIn(await rig.ok("review", "--dry-run"));
  expect(pages.map((file) => rig.read(file).match(/^[+-]\w.*/gm))).toEqual([["+new"]]);
});

reviewing("what was seen in a round that gave no verdict does not carry over", async (rig) => {
  rig.model
    .willRead(fenced({ reviewed: false, summary: "Gave up.", findings: [] }))
    .will(listing())
    .will(listing());
  await rig.cli("review");
  await rig.ok("review");
  expect(rig.model.messages[2]).toContain(CHANGED);
});

reviewing(
  "the built-in reviewer is held to the same, and uses the model that was asked for",
  { config: 'review_model = "other"' },
  async (rig) => {
    rig.model.will(nativeListing(rig)).will(listing());
    expect(await rig.json("review", "--native", "--model", "chosen")).toMatchObject({ verdict: "clean", unseen: [] });
    expect(rig.model.messages[1]).toContain(CHANGED);
    expect(rig.model.requests[0].body.model).toBe("chosen");
  },
);

reviewing("with no way to tell what the built-in reviewer saw, the verdict says so", async (rig) => {
  rig.model.will(() => {
    for (const log of rig.logs()) if (rig.read(log).includes('"subagent":"review"')) rig.sh(`rm ${log}`);
    return [nativeListing(rig)];
  });
  expect(await rig.ok("review", "--native")).toMatch(/^clean[\s\S]*no way to tell/);
  expect(await rig.json("findings")).toMatchObject({ unseen: null });
});

reviewing("a finding of which nothing is said is asked about once, and then stays open", async (rig) => {
  rig.model.willRead(listing(finding("F1", { severity: "P0" }), finding("F2")));
  await rig.ok("review");
  rig.model.will(listing()).will(closing({ F2: "withdrawn" }));
  const second = await rig.json("review");
  expect(statuses(second)).toEqual({ F1: "open", F2: "withdrawn" });
  expect(rig.model.messages[2]).toMatch(/^Your review said nothing[\s\S]*Fault F1[\s\S]*Fault F2/);
  expect(rig.model.messages).toHaveLength(3);
});

reviewing("a finding that was withdrawn in an ask is closed by the next round", async (rig) => {
  rig.model
    .willRead(listing(finding("F1")))
    .will("You are right.")
    .will(closing({ F1: "withdrawn" }));
  await rig.ok("review");
  await rig.ok("ask", "Is F1 real?");
  expect(await rig.json("review", "--held", "F1=You agreed")).toMatchObject({
    verdict: "clean",
    findings: [{ status: "withdrawn" }],
  });
});

const PROSE = "- [P1] a.ts:1 It overflows";
for (const [name, first, second, titles] of [
  ["prose and an empty block", `${PROSE}\n\n${listing()}`, listing(), ["It overflows"]],
  ["prose, and then an empty block", PROSE, listing(), ["It overflows"]],
  ["a malformed refusal, and then an empty block", '```json\n{"reviewed": false, "findings": [],}\n```', listing(), []],
  [
    "two findings, and then a repair with one",
    listing(finding("F1"), finding("F2", { severity: "high" })),
    listing(finding("F1")),
    ["Fault F1", "Fault F2"],
  ],
  ["a finding, and then the brief's example", `${listing(finding("F1"))}\n\n${EXAMPLE}`, "unused", ["Fault F1"]],
]) {
  reviewing(`${name} is not clean, and loses nothing`, async (rig) => {
    rig.model.willRead(first).will(second);
    const { verdict, findings } = await rig.json("review");
    expect([null, "needs-fixes"]).toContain(verdict);
    expect(findings).toMatchObject(titles.map((title) => ({ title, status: "open" })));
  });
}

reviewing("renumbering loses no finding, and a new one under a held id inherits no hold", async (rig) => {
  const [leak, name] = [finding("F1", { severity: "P0", title: "Leaks keys" }), judgment("F2", { title: "Odd name" })];
  rig.model.willRead(listing(leak, name));
  await rig.ok("review");
  rig.model.will(listing({ ...name, id: "F1" }, judgment("F2", { severity: "P1", title: "Races" }))).will(listing());
  const { findings } = await rig.json("review", "--held", "F2=taste");
  expect(findings).toMatchObject([
    { id: "F1", title: "Leaks keys", status: "open" },
    { id: "F3", title: "Races", status: "open", note: null },
    { id: "F2", title: "Odd name", status: "held" },
  ]);
});

reviewing("--accept and --until record a finding, with no model turn if nothing else is new", async (rig) => {
  rig.model.willRead(
    fenced({ reviewed: true, findings: [finding("F1"), finding("F2", { severity: "P3" })], unchecked: ["The tests."] }),
  );
  await rig.ok("review");
  expect(await rig.ok("review", "--accept", "F1=Next release")).toMatch(
    /^needs-fixes[\s\S]*Accepted: Next release[\s\S]*Unchecked: The tests\./,
  );
  expect(await rig.json("review", "--until", "P2")).toMatchObject({
    verdict: "clean-with-recorded-disagreements",
    findings: [
      { status: "accepted", history: [{ event: "raised", title: "Fault F1", severity: "P1" }, { event: "accepted" }] },
      { status: "open" },
    ],
  });
  expect(rig.model.messages).toHaveLength(1);
  expect(await rig.ok("review", "--dry-run")).toMatch(/accepted for now[\s\S]*Fault F1\n {2}Reason: Next release/);
});

reviewing("--accept does not make clean what the reviewer has not seen", async (rig) => {
  rig.model
    .will(listing(finding("F1")))
    .will(listing())
    .will(listing());
  await rig.ok("review");
  expect(await rig.json("review", "--accept", "F1=Later")).toMatchObject({
    verdict: "clean-with-recorded-disagreements",
    round: 2,
  });
  expect(rig.model.messages[2]).toContain(CHANGED);
});

reviewing("a round that needs another message is finished by review, and never by findings", async (rig) => {
  const answer = gate();
  rig.model.will(answer, listing()).will(listing());
  await rig.ok("ensure");
  await rig.cli("review", "--timeout", "0");
  answer.open();
  await rig.ok("wait");
  expect(await rig.json("findings")).toMatchObject({ verdict: null, error: { next: "codex-pane review" } });
  expect(await rig.json("review")).toMatchObject({ verdict: "clean", round: 1 });
  expect(rig.model.messages).toHaveLength(2);
});
