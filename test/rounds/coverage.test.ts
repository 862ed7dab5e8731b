// `clean` takes a reviewer that has seen the change, and has spoken of every finding.
import { expect } from "bun:test";
import { closing, fenced, finding, judgment, listing, sourceLines, statuses } from "../support/answers.ts";
import { patchOf } from "../support/briefs.ts";
import { gate } from "../support/model.ts";
import { reviewing, scenario } from "../support/rounds.ts";

const CHANGED = "-export const a = 1;\n-export const b = 2;\n+export const a = 'changed';\n";
/** The message of this turn did not reach the model, as after a compaction. */
const UNHEARD = { answer: { gotPrompt: false } };

for (const [name, steps] of Object.entries({
  "runs no command": [],
  "runs only one that fails": [{ run: "git diff --no-such-flag" }],
  "prints the file, which shows no removal": [{ run: "cat a.ts" }],
  "throws the patch away": [{ run: "git diff >/dev/null" }],
})) {
  reviewing(`a reviewer that lost the brief and ${name} is shown the change`, async (rig) => {
    if (steps.length > 0) rig.model.will(...steps);
    rig.model.will(UNHEARD, listing()).will(listing(finding("F1")));
    expect(await rig.json("review")).toMatchObject({ verdict: "needs-fixes", round: 1, unseen: [] });
    expect(rig.model.messages[1]).toContain(CHANGED);
  });
}

scenario("what three messages cannot hold is not reviewed, until the call is repeated", async (rig) => {
  for (const name of ["b", "c", "d"]) rig.write(`${name}.ts`, sourceLines(10_000));
  rig.model.otherwise = () => [listing()];
  const { code, error } = await rig.json("review");
  expect({ code, error }).toMatchObject({
    code: 4,
    error: { code: "not-reviewed", message: expect.stringContaining("d.ts") },
  });
  expect(rig.model.messages.slice(1).map(({ length }) => length > 64_000)).toEqual([true, true, true]);
  expect((await rig.follow(error.next)).stdout).toStartWith("clean (round 1, the uncommitted changes, 3 files");
});

scenario("a later round gets only what has changed, and what was not seen before does not carry over", async (rig) => {
  rig.write("b.ts", sourceLines(300));
  rig.write("c.ts", "unread\n");
  rig.model.will({ run: "cat b.ts" }).will(UNHEARD, listing(finding("F1")));
  expect(await rig.json("review")).toMatchObject({ verdict: "needs-fixes", unseen: ["c.ts"] });

  rig.write("b.ts", sourceLines(300).replace("line(7)", "fixed(7)"));
  rig.model.will(listing());
  expect(await rig.json("review", "--fixed", "F1")).toMatchObject({ verdict: "clean", lines: 301 });
  expect(rig.model.messages[1].match(/^[+-]\w.*/gm)).toEqual(["-line(7);", "+fixed(7);", "+unread"]);

  rig.write("d.ts", "new\n");
  expect(patchOf(await rig.ok("review", "--dry-run")).match(/^[+-]\w.*/gm)).toEqual(["+new"]);
});

reviewing("what was seen in a round that gave no verdict does not carry over", async (rig) => {
  rig.model
    .willRead(fenced({ reviewed: false, summary: "Gave up.", findings: [] }))
    .will(UNHEARD, listing())
    .will(listing());
  await rig.cli("review");
  await rig.ok("review");
  expect(rig.model.messages[2]).toContain(CHANGED);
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

const PROSE = "- [P1] a.ts:1 It overflows";
for (const [name, first] of [
  ["beside an empty block", `${PROSE}\n\n${listing()}`],
  ["with no block", PROSE],
]) {
  reviewing(`a fault in prose ${name} is asked about once, and a plain answer is believed`, async (rig) => {
    rig.model.willRead(first).will(listing());
    expect(await rig.json("review")).toMatchObject({ verdict: "clean", findings: [] });
    expect(rig.model.messages[1]).toContain(PROSE);
  });

  reviewing(`a fault in prose ${name}, twice, gives no verdict and no finding`, async (rig) => {
    rig.model.willRead(first).will(first);
    expect(await rig.json("review")).toMatchObject({ code: 4, error: { code: "unreadable-verdict" }, findings: [] });
    expect((await rig.json("gate")).code).toBe(6);
  });
}

for (const [name, first, second, titles] of [
  ["a malformed refusal, and then an empty block", '```json\n{"reviewed": false, "findings": [],}\n```', listing(), []],
  [
    "two findings, and then a repair with one",
    listing(finding("F1"), finding("F2", { severity: "urgent" })),
    listing(finding("F1")),
    ["Fault F1", "Fault F2"],
  ],
]) {
  reviewing(`${name} is not clean, and loses nothing`, async (rig) => {
    rig.model.willRead(first).will(second);
    const { verdict, findings } = await rig.json("review");
    expect([null, "needs-fixes"]).toContain(verdict);
    expect(findings).toMatchObject(titles.map((title) => ({ title, status: "open" })));
  });
}

reviewing("a finding, and then the brief's example is not clean, and loses nothing", async (rig) => {
  const [example] = /^```json\n.*?^```/ms.exec(await rig.ok("review", "--dry-run"));
  rig.model.willRead(`${listing(finding("F1"))}\n\n${example}`);
  const { verdict, findings } = await rig.json("review");
  expect([null, "needs-fixes"]).toContain(verdict);
  expect(findings).toMatchObject([{ title: "Fault F1", status: "open" }]);
});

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
    /^needs-fixes[\s\S]*accepted: Next release[\s\S]*Unchecked: The tests\./,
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
  rig.model.will(UNHEARD, listing(finding("F1"))).will(listing());
  await rig.ok("review");
  expect(await rig.json("review", "--accept", "F1=Later")).toMatchObject({
    verdict: "clean-with-recorded-disagreements",
    round: 2,
  });
  expect(rig.model.messages[1]).toContain(CHANGED);
});

reviewing("a round that needs another message is finished by review, and never by findings", async (rig) => {
  const answer = gate();
  rig.model.will(answer, UNHEARD, listing()).will(listing());
  await rig.cli("review", "--timeout", "0");
  answer.open();
  await rig.model.idle();
  expect(await rig.json("findings")).toMatchObject({ verdict: null, error: { next: "codex-pane review" } });
  expect(await rig.json("review")).toMatchObject({ verdict: "clean", round: 1 });
  expect(rig.model.messages).toHaveLength(2);
});
