import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { readAnswer } from "../../src/review/exchange/answer.ts";
import { answerFormat } from "../../src/review/exchange/instructions.ts";
import { fenced, finding, listing } from "../support/answers.ts";
import { forAll, textOf } from "../support/property.ts";

const block = (...findings) => fenced({ reviewed: true, findings });
const EXAMPLE = answerFormat("F1", false);
const ONE = listing(finding("F1"));

test.each([
  ["prose after it", `${ONE}\n\nHope that helps.`],
  ["CRLF and an upper-case fence", ONE.replace("```json", "```JSON").replaceAll("\n", "\r\n")],
  ["no language", ONE.replace("```json", "```")],
  ["no closing fence", ONE.slice(0, -3)],
  ["no fence", JSON.stringify({ reviewed: true, findings: [finding("F1")] })],
  ["other blocks round it", `\`\`\`ts\nf({})\n\`\`\`\n${ONE}\n${fenced({ config: 1 })}`],
  ["an earlier draft", `${block()}\nOn second thoughts:\n${ONE}`],
  [
    "other letter case and a quoted number",
    block(finding("F1", { id: "f1", severity: "p1", kind: "Objective", line: "1", confidence: "0.8" })).replace(
      '"findings"',
      '"Findings"',
    ),
  ],
])("a block is read with %s", (_, answer) => {
  expect(readAnswer(answer)).toMatchObject({ kind: "findings", findings: [finding("F1")] });
});

test("optional fields may be missing", () => {
  expect(readAnswer(block({ id: "F1", severity: "P2", title: "t" })).findings).toEqual([
    {
      id: "F1",
      severity: "P2",
      title: "t",
      kind: "objective",
      file: null,
      line: null,
      failure: null,
      fix: null,
      confidence: null,
    },
  ]);
});

test.each([
  ["prose", "No findings. LGTM!"],
  ["no list", fenced({ reviewed: true, findings: null })],
  ["no word on whether it reviewed", fenced({ findings: [] })],
  ["an unknown severity", block(finding("F1", { severity: "urgent" }))],
  ["an unknown kind", block(finding("F1", { kind: "nit" }))],
  ["an id twice", block(finding("F1"), finding("F1"))],
  ["a finding that is text", block("a bug")],
  ["an empty block after a full one", `${ONE}\n${block()}`],
  [
    "a quoted empty block before an unfenced list",
    `${block()}\nResult: ${JSON.stringify({ reviewed: true, findings: [finding("F1")] })}`,
  ],
  ["a broken block after an empty one", `${block()}\n${ONE.slice(0, -20)}`],
])("nothing is guessed from %s", (_, answer) => {
  expect(readAnswer(answer).kind).toBe("unreadable");
});

test("findings survive any text inside them, and a cut answer never lists fewer", async () => {
  await forAll(textOf("```", "\n```\n", '"findings": []', "}", "\u2028"), fc.nat(), (text, cut) => {
    const findings = [finding("F1", { failure: `<${text}>` }), finding("F2")];
    const answer = listing(...findings);
    expect(readAnswer(answer).findings).toEqual(findings);
    const read = readAnswer(answer.slice(0, cut % answer.length));
    if (read.kind === "findings") expect(read.findings).toEqual(findings);
  });
});

test.each([
  "- [P1] a.ts:1 It overflows",
  "1. **P1:** It overflows (a.ts:1)",
  "### F4 (P1) It overflows",
  "* P1 — It overflows",
  "FAIL. Two blocking findings: it overflows, and it leaks.",
  "- [P1] The fixed buffer overflows",
])("%s beside an empty block leads to a question, and to no finding", (prose) => {
  expect(readAnswer(`${prose}\n\n${block()}`)).toMatchObject({
    kind: "unreadable",
    reason: expect.stringContaining(prose),
    findsFault: false,
    findings: [],
  });
});

test.each([
  ["clean", [], false, "findings"],
  ["needs-fixes", [finding("F1")], false, "findings"],
  ["needs-fixes", [], false, "unreadable"],
  ["fail", [], false, "unreadable"],
  ["clean", [finding("F1")], false, "unreadable"],
  ["needs-fixes", [], true, "findings"],
])(
  "the verdict %s beside the list %j, with earlier findings in the round: %p, is %s",
  (verdict, findings, hasListed, kind) => {
    expect(readAnswer(fenced({ reviewed: true, verdict, findings }), [], [], hasListed)).toMatchObject({
      kind,
      findings,
    });
  },
);

test("a line in the file's name, a severity in words and a resolved finding are understood", () => {
  const findings = [finding("F2", { file: "src/a.js:2", line: undefined, severity: "high" })];
  expect(readAnswer(fenced({ reviewed: true, findings, closed: [{ id: "F1", as: "resolved" }] }))).toMatchObject({
    findings: [{ file: "src/a.js", line: 2, severity: "P1" }],
    closed: [{ id: "F1", as: "fixed" }],
  });
});

test.each([
  "P0: none",
  "- P1: no findings",
  "- [P1] F1 is fixed now",
  "No P1 remains.",
  "The previous [P1] is resolved.",
  "- Low: I did not run the browser tests.",
])("%s is no finding", (prose) => {
  expect(readAnswer(`${prose}\n\n${block()}`, [finding("F1")]).kind).toBe("findings");
});

test("prose that tells of the block's own findings adds none", () => {
  expect(readAnswer(`- [P1] Put in other words\n\n${ONE}`).findings).toEqual([finding("F1")]);
});

test("the findings of a broken block are saved", () => {
  const broken = listing(finding("F1"), finding("F2", { severity: "critical" })).replace(/\]\n\}/, ",]}");
  expect(readAnswer(broken).findings).toMatchObject([{ title: "Fault F1" }, { title: "Fault F2", severity: "P0" }]);
});

test("the brief's example is no answer, before or after the real one", () => {
  expect(readAnswer(`${ONE}\n${EXAMPLE}`).findings).toEqual([finding("F1")]);
  expect(readAnswer(`${EXAMPLE}\n${block()}`)).toMatchObject({ kind: "findings", findings: [] });
  expect(readAnswer(EXAMPLE)).toMatchObject({ kind: "unreadable", findings: [] });
});
