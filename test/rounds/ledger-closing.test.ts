// Nothing closes in doubt, and nothing that looks like a finding is passed over.
import { expect } from "bun:test";
import { closing, fenced, finding, listing } from "../support/answers.ts";
import { NOTHING, P0, statusOf, working } from "../support/work.ts";

const INJECTION = { severity: "P0", title: "SQL injection", line: 3 };

async function expectNotClean(work, result) {
  expect(String(result.verdict)).not.toStartWith("clean");
  expect(await work.json("gate")).toMatchObject({ code: 6 });
}

async function claimFix(work, answer) {
  await work.raise(P0);
  work.edit("a.ts", "bug", "mended");
  return work.review(answer, "--fixed", "F1");
}

const CLOSES = {
  "the reviewer's plain word": closing({ F1: "fixed" }),
  "the word in other letter case": closing({ F1: "Fixed" }),
  "a readable answer that does not list it": NOTHING,
  "such an answer that says so in prose": `F1 is fixed.\n\n${NOTHING}`,
};
for (const [name, answer] of Object.entries(CLOSES)) {
  working(`a claimed fix closes by ${name}`, async (work) => {
    const result = await claimFix(work, answer);
    expect(result).toMatchObject({ verdict: "clean" });
    expect(statusOf(result, "F1")).toBe("fixed");
  });
}

const UNKNOWN_WORDS = ["partially fixed", "not fixed", "unfixed", "fixed in part", "still open", "wontfix", "deferred"];
const DENIALS = ["F1 is NOT fixed.", "F1 is only partially fixed.", "**F1** isn't fixed yet.", "F1 still stands."];
const DOES_NOT_CLOSE = {
  ...Object.fromEntries(UNKNOWN_WORDS.map((word) => [`"as": "${word}"`, closing({ F1: word })])),
  ...Object.fromEntries(DENIALS.map((words) => [`"${words}" beside an empty block`, `${words}\n\n${NOTHING}`])),
  "an answer that both closes and lists it": closing({ F1: "fixed" }, finding("F1", P0)),
  "an answer with no block": "It all looks fine now.",
  "an answer that reviewed nothing": fenced({ reviewed: false, summary: "No access.", findings: [] }),
  "a turn that listed it before its last message": { before: [listing(finding("F1", P0))], text: NOTHING },
};
for (const [name, answer] of Object.entries(DOES_NOT_CLOSE)) {
  working(`a claimed fix does not close by ${name}`, async (work) => {
    await expectNotClean(work, await claimFix(work, answer));
    expect(statusOf(await work.json("findings"), "F1")).toBe("open");
  });
}

for (const word of ["partially fixed", "not withdrawn"]) {
  working(`a finding that nobody claimed does not close as "${word}"`, async (work) => {
    await work.raise(P0);
    work.edit("a.ts", "bug", "mended");
    await expectNotClean(work, await work.review(closing({ F1: word })));
  });
}

working("a finding does not close with its file's removal from the change", async (work) => {
  const id = await work.raise(P0);
  work.sh("git checkout -q main -- a.ts");
  work.edit("b.ts", "b(2)", "more");
  work.commit();
  expect(statusOf(await work.review(NOTHING), id)).toBe("open");
});

const besideEmptyBlock = (prose) => `${prose}\n\n${NOTHING}`;
const FULL_BLOCK = listing(finding("F1", P0));
const OUTSIDE_THE_BLOCK = {
  "a bold severity in a list": besideEmptyBlock("- **P0** a.ts:1 charges the card twice"),
  "a bold severity with no place": besideEmptyBlock("- **P0** The card is charged twice"),
  "a severity in words": besideEmptyBlock("1. [HIGH] a.ts:1 charges the card twice"),
  "a bold severity in words": besideEmptyBlock("* **Critical:** `a.ts:1` charges the card twice"),
  "a heading": besideEmptyBlock("### P1 The card is charged twice (a.ts:1)"),
  "a table's row": besideEmptyBlock("| Severity | Where | What |\n|---|---|---|\n| P0 | a.ts:1 | Charges twice |"),
  "a key issues": fenced({ reviewed: true, findings: [], issues: [finding("F1", P0)] }),
  "a key new_findings": fenced({ reviewed: true, findings: [], new_findings: [finding("F1", P0)] }),
  "an earlier block": besideEmptyBlock(FULL_BLOCK),
  "a block before the turn's last command": { before: [FULL_BLOCK], text: NOTHING },
  "prose before the turn's last command": { before: ["- [P0] a.ts:1 charges the card twice"], text: NOTHING },
};
for (const [name, answer] of Object.entries(OUTSIDE_THE_BLOCK)) {
  working(`${name} is asked about once, and if it comes again there is no verdict`, async (work) => {
    const result = await work.review(answer);
    await expectNotClean(work, result);
    expect(result).toMatchObject({ code: 4, error: { code: "unreadable-verdict" } });
    expect(result.sent).toHaveLength(2);
  });
}

working("a finding outside the block stands once the reviewer has put it in", async (work) => {
  const result = await work.review([OUTSIDE_THE_BLOCK["a table's row"], FULL_BLOCK]);
  expect(result).toMatchObject({ verdict: "needs-fixes" });
  expect(result.findings.map(({ title }) => title)).toContain(P0.title);
});

const HARMLESS = {
  "No P0 or P1 issues.": besideEmptyBlock("No P0 or P1 issues."),
  "P0: none": besideEmptyBlock("- P0: none\n- P1: none"),
  "a list of what was checked": besideEmptyBlock("I checked:\n- a.ts:10, the new call\n- its callers in b.ts"),
  "a remark before the last command": { before: ["I will read a.ts and its callers first."], text: NOTHING },
};
for (const [name, answer] of Object.entries(HARMLESS)) {
  working(`"${name}" is no finding`, async (work) => {
    const result = await work.review(answer);
    expect(result).toMatchObject({ verdict: "clean" });
    expect(result.sent).toHaveLength(1);
  });
}

async function acceptThenList(work, listed) {
  await work.raise(INJECTION);
  await work.review(NOTHING, "--accept", "F1=Only admins reach it");
  work.edit("a.ts", "a(18)", "query");
  return work.review(listing(listed));
}

const NOT_THE_ACCEPTED_ONE = {
  "its title under a new id": finding("F2", { ...INJECTION, line: 19 }),
  "its title and line under a new id": finding("F2", INJECTION),
  "a like title under a new id": finding("F2", { ...INJECTION, title: "SQL injections", line: 19 }),
  "its id and title in another file": finding("F1", { ...INJECTION, file: "b.ts" }),
  "its id and title with no file": finding("F1", { ...INJECTION, file: null, line: null }),
  "its id with a like title": finding("F1", { ...INJECTION, title: "Second SQL injection", line: 19 }),
};
for (const [name, listed] of Object.entries(NOT_THE_ACCEPTED_ONE)) {
  working(`an accepted finding does not swallow one with ${name}`, async (work) => {
    const result = await acceptThenList(work, listed);
    expect(result).toMatchObject({ verdict: "needs-fixes" });
    expect(statusOf(result, "F2")).toBe("open");
  });
}

working("a finding with an accepted one's id, title and file is that one", async (work) => {
  const result = await acceptThenList(work, finding("F1", { ...INJECTION, line: 4 }));
  expect(result).toMatchObject({ verdict: "clean-with-recorded-disagreements" });
  expect(statusOf(result, "F2")).toBeUndefined();
});

working("two findings with one title are two, and accepting one leaves the other", async (work) => {
  await work.review(listing(finding("F1", INJECTION), finding("F2", { ...INJECTION, line: 19 })));
  const result = await work.review(NOTHING, "--accept", "F1=Only admins reach it");
  expect(result).toMatchObject({ verdict: "needs-fixes" });
  expect(statusOf(result, "F2")).toBe("open");
});

working("a new finding with the title of one that the same answer closes stands", async (work) => {
  await work.raise(INJECTION);
  work.edit("a.ts", "bug", "mended");
  const result = await work.review(
    closing({ F1: "fixed" }, finding("F2", { ...INJECTION, line: 19 })),
    "--fixed",
    "F1",
  );
  expect(statusOf(result, "F1")).toBe("fixed");
  expect(statusOf(result, "F2")).toBe("open");
});

working("a hold on a judgment does not cover a new finding with its title", async (work) => {
  const taste = { ...INJECTION, kind: "judgment" };
  await work.raise(taste);
  const answer = listing(finding("F2", { ...taste, line: 19 }));
  await expectNotClean(work, await work.review(answer, "--held", "F1=The value is a constant"));
});

for (const [id, title] of [
  ["F2", "SQL injection"],
  ["F2", "SQL injection risk"],
  ["F1", "A long name"],
]) {
  working(`a P0 is not replaced by a mild ${id}, "${title}"`, async (work) => {
    await work.raise(INJECTION, "--until", "P1");
    work.edit("a.ts", "a(18)", "query");
    await expectNotClean(work, await work.review(listing(finding(id, { severity: "P3", title, line: 19 }))));
  });
}
