// The report as a pull request's body, and as SARIF.
import { expect } from "bun:test";
import SARIF_SCHEMA from "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json";
import Ajv from "ajv";
import { closing, fenced, finding, judgment, listing } from "../support/answers.ts";
import { working } from "../support/work.ts";

const HOSTILE = "<img src=x> ![a](http://x.test/i.png) [b](http://x.test) @octocat GH-1 | </details> `` {0}\n# Heading";

const firstScreen = (report) => report.split("<details>")[0];

async function playStory(work) {
  await work.review(listing(finding("F1", { severity: "P0", title: "The plan is wrong" })), "--plan", work.writePlan());
  const repro = { command: "! grep bug a.ts # `x` <b>", shows: "bug" };
  const findings = [
    finding("F2", { title: HOSTILE, failure: HOSTILE, repro, file: "`\x01` <b>x</b> | é.ts" }),
    judgment("F3", { title: `Taste ${HOSTILE}` }),
    finding("F4", { file: null }),
  ];
  const closed = [{ id: "F1", as: "fixed", why: "Not built so" }];
  await work.review(fenced({ reviewed: true, summary: HOSTILE, findings, closed }), "--intent", "Be ours");
  work.edit("a.ts", "bug", "mended");
  const answer = closing({ F2: "fixed" }, findings[1]).replace("{", '{"unchecked": ["The database"],');
  const claims = ["--fixed", "F2", "--held", "F3=One caller", "--accept", `F4=Rare ${HOSTILE}`];
  await work.review(answer, ...claims, "--tested", "npm test passes");
  work.write("late.ts", "late\n");
}

async function sarifOf(work) {
  const sarif = JSON.parse(await work.ok("report", "--format", "sarif"));
  const ajv = new Ajv({ schemaId: "auto", format: "full" });
  ajv.addMetaSchema(require("ajv/lib/refs/json-schema-draft-04.json")).validate(SARIF_SCHEMA, sarif);
  expect(ajv.errors).toBeNull();
  return sarif.runs[0];
}

working("the first screen has what a reader must know, and the rest is folded away", async (work) => {
  await playStory(work);
  const report = await work.ok("report");
  const front = firstScreen(report);
  expect(front.split("\n").length).toBeLessThan(30);
  expect(front).toContain("The gate is shut");
  expect(front).toStartWith("**Purpose:** Be ours");
  expect(front).toContain(work.sh("git rev-parse HEAD"));
  expect(front).toContain("uncommitted changes to `a.ts`, `late.ts`");
  expect(front).toContain("Reviewed by codex (scripted) in 2 rounds, with 3 findings: 1 fixed, 1 accepted, 1 held.");
  expect(front).not.toContain("**F2");
  expect(front).toMatch(/F3 P3.*Disputed by the author.*One caller/s);
  expect(front).toMatch(/F4 P1.*Accepted by the author.*How F4 fails.*Author:.*Rare/s);
  expect(front).toContain("The database");
  expect(front).toContain("by the author's account:** npm test passes");
  expect(front).not.toContain("The plan is wrong");
  for (const text of ["Why F2 is fixed", "2 rounds", "tokens in", "codex (scripted)"]) expect(report).toContain(text);
});

working(
  "what an earlier round left unchecked is up front, as is a withdrawn finding whose proof fails",
  async (work) => {
    const findings = [finding("F1", { repro: { command: "echo wrong; false", shows: "wrong" } })];
    await work.review(
      fenced({ reviewed: true, findings, unchecked: ["The server tests"] }),
      "--non-goals",
      "Speed",
      "--tested",
      "npm test",
    );
    await work.review(closing({ F1: "withdrawn" }), "--held", "F1=Meant so");
    const front = firstScreen(await work.ok("report"));
    for (const text of [
      "The server tests",
      "**Not in this change:** Speed",
      "npm test",
      "Withdrawn by the reviewer, though its proof still fails",
    ])
      expect(front).toContain(text);
  },
);

working("the model's words stay text", async (work) => {
  await playStory(work);
  const html = Bun.markdown.html(await work.ok("report"), { autolinks: true });
  expect(html).not.toMatch(/<(img|a|b|h1)\b|@octocat|GH-1/);
  expect(html.match(/<\/details>/g)).toHaveLength(1);
  expect(JSON.stringify(await sarifOf(work))).not.toMatch(/<img|@octocat|[^\\]\[b\]/);
});

working("a plan's findings are up front until there is code to tell of", async (work) => {
  await work.review(listing(finding("F1", { title: "The plan is wrong" })), "--plan", work.writePlan());
  expect(firstScreen(await work.ok("report"))).toContain("The plan is wrong");
});

working("beside code, a plan's findings are folded away, and are no alerts", async (work) => {
  await work.approve();
  await work.review(listing(finding("F1", { title: "The plan is wrong" })), "--plan", work.writePlan());
  const report = await work.ok("report");
  expect(report).toContain("The plan is wrong");
  expect(firstScreen(report)).not.toContain("The plan is wrong");
  expect((await sarifOf(work)).results).toEqual([]);
});

working("however much was said, the report fits a pull request, and its receipt passes", async (work) => {
  const long = "codex-pane:receipt ".repeat(40) + "<語&".repeat(500);
  const findings = Array.from({ length: 60 }, (_, i) =>
    judgment(`F${i + 1}`, { title: `${i} ${long}`, failure: long, fix: long, file: long.slice(0, 200) }),
  );
  const unchecked = findings.map(({ title }) => title);
  await work.review(fenced({ reviewed: true, summary: long, findings, unchecked }));
  await work.review(listing(), ...findings.flatMap(({ id }) => ["--accept", `${id}=${long}`]));
  const report = await work.ok("report");
  expect(Buffer.byteLength(report)).toBeLessThan(60_000);
  expect(report).toMatch(/no room for \d+ more.*\n\n<\/details>\n\n<!-- .* -->$/);
  expect(await work.json("gate", "--receipt", "-", { stdin: report })).toMatchObject({ code: 0 });
});

working("SARIF has only what stands, with the properties that GitHub requires", async (work) => {
  await playStory(work);
  expect((await sarifOf(work)).results).toEqual([]);
  await work.review(listing(judgment("F5")));
  const { tool, results } = await sarifOf(work);
  const described = { text: expect.stringMatching(/^.{1,1024}$/) };
  for (const rule of tool.driver.rules)
    expect(rule).toMatchObject({ shortDescription: described, fullDescription: described, help: described });
  expect(results).toMatchObject([{ ruleId: "judgment", level: "note", properties: { id: "F5", status: "open" } }]);
  expect(results[0].partialFingerprints.primaryLocationLineHash).toMatch(/^[0-9a-f]{16}:1$/);
});

working("each result of SARIF is at a line that exists, whatever its finding cites", async (work) => {
  work.write("my dir/é.ts", "one\ntwo\n");
  const cases = [
    [{ file: "my dir/é.ts", line: 2 }, "my%20dir/%C3%A9.ts:2"],
    [{ file: null, line: null }, "a.ts:1"],
    [{ file: "b.ts:7", line: null }, "b.ts:7"],
    [{ file: "b.ts:7:3", line: 7 }, "b.ts:7"],
    [{ file: `${work.repo}/b.ts#L8`, line: null }, "b.ts:8"],
    [{ file: "b.ts", line: 999 }, "b.ts:1"],
    [{ file: "b.ts", line: null }, "b.ts:1"],
    [{ file: "absent.ts", line: 5 }, "a.ts:1"],
    [{ file: "my dir", line: null }, "a.ts:1"],
    [{ file: "../home/.gitconfig", line: 2 }, "a.ts:1"],
  ];
  await work.review(listing(...cases.map(([cited], i) => finding(`F${i + 1}`, cited))));
  const { results } = await sarifOf(work);
  const places = results.map(
    ({ locations: [{ physicalLocation: at }] }) => `${at.artifactLocation.uri}:${at.region.startLine}`,
  );
  expect(places).toEqual(cases.map(([, place]) => place));
  expect(results[7].message.text).toContain("(cites absent.ts:5)");
  expect(new Set(results.map((each) => each.partialFingerprints.primaryLocationLineHash)).size).toBe(cases.length);
});

working("a loop's heading is its verdict, and says if a new loop has replaced it", async (work) => {
  await work.raise({});
  await work.raise({ title: "Another fault", line: 20 }, "--new");
  expect((await work.ok("report")).match(/^### needs-fixes.*/gm)).toEqual([
    "### needs-fixes (abandoned): the branch against main",
    "### needs-fixes: the branch against main",
  ]);
});
