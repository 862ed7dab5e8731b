// Seen means received: uncut, and in its present place.
import { expect } from "bun:test";
import { finding, listing, sourceLines } from "../support/answers.ts";
import { NOTHING, P0, working } from "../support/work.ts";

/** A reviewer that opens no file, and so has only what the messages hold. */
const IDLE = { text: NOTHING, received: [] };
/** The same, where even the messages did not reach the model, as after a compaction. */
const DEAF = { ...IDLE, gotPrompt: false };

/** Writes a new file of about this size, and returns its lines as a patch has them. */
function addKilobytes(work, kilobytes) {
  const text = sourceLines(kilobytes * 10, "x".repeat(92));
  work.write("big.ts", text);
  return text
    .trimEnd()
    .split("\n")
    .map((line) => `+${line}`);
}

const missingFrom = (texts, lines) => [
  ...new Set(lines).difference(new Set(texts.flatMap((text) => text.split("\n")))),
];

working("a small change is seen in the brief, with no second message", async (work) => {
  const result = await work.review(IDLE);
  expect(result).toMatchObject({ verdict: "clean", unseen: [] });
  expect(result.sent).toEqual([expect.stringContaining("\n-a(10);\n+bug;\n")]);
});

working("a message that did not reach the model shows it nothing", async (work) => {
  expect(await work.review(DEAF)).toMatchObject({ code: 4, verdict: null });
  expect(await work.json("gate")).toMatchObject({ code: 6 });
});

working("a patch that did not reach the model is sent again", async (work) => {
  const result = await work.review([DEAF, IDLE]);
  expect(result).toMatchObject({ verdict: "clean" });
  expect(result.sent[1]).toContain("+bug");
});

working("a later message that did not reach the model is sent again too", async (work) => {
  const lines = addKilobytes(work, 100);
  const result = await work.review([IDLE, DEAF, IDLE]);
  expect(result).toMatchObject({ verdict: "clean" });
  expect(missingFrom(result.sent.toSpliced(1, 1), lines)).toEqual([]);
});

working("accepting the one finding of a round that saw nothing does not approve the change", async (work) => {
  await work.review({ ...DEAF, text: listing(finding("F1", P0)) });
  await work.review(DEAF, "--accept", "F1=Known");
  expect(await work.json("gate")).toMatchObject({ code: 6 });
});

working("what the brief has no room for is sent before a clean verdict", async (work) => {
  const lines = addKilobytes(work, 150);
  const result = await work.review(IDLE);
  expect(result).toMatchObject({ verdict: "clean" });
  expect(missingFrom(result.sent, lines)).toEqual([]);
});

working("what was cut from a page is sent", async (work) => {
  const lines = addKilobytes(work, 100);
  const outputs = [];
  const cutting = (message) => {
    const received = work.readPages(message).map(({ command, output }) => {
      const rows = output.split("\n");
      return { command, output: rows.toSpliced(rows.length >> 1, 1, "…25 tokens truncated…").join("\n") };
    });
    outputs.push(...received.map(({ output }) => output));
    return { text: NOTHING, received };
  };
  const result = await work.review(cutting);
  expect(result).toMatchObject({ verdict: "clean" });
  expect(missingFrom([...result.sent, ...outputs], lines)).toEqual([]);
});

working("one call finishes a file of 200 KB in three messages, of which a compaction would cut none", async (work) => {
  addKilobytes(work, 200);
  const { verdict, sent } = await work.review(IDLE);
  expect(verdict).toBe("clean");
  expect(sent.map((text) => Buffer.byteLength(text) < 80_000)).toEqual([true, true, true]);
});

working("repeated calls finish one file of 500 KB for a reviewer that reads nothing", async (work) => {
  const lines = addKilobytes(work, 500);
  const results = [await work.review(IDLE)];
  while (results.length < 4 && results.at(-1).code !== 0)
    results.push(await work.followNext(results.at(-1).error.next, IDLE));
  expect(results.at(-1)).toMatchObject({ verdict: "clean" });
  expect(
    missingFrom(
      results.flatMap(({ sent }) => sent),
      lines,
    ),
  ).toHaveLength(0);
  expect(await work.json("gate")).toMatchObject({ code: 0 });
});

working("what an unreadable answer was about is sent again, since its findings may be lost", async (work) => {
  addKilobytes(work, 100);
  expect(await work.review("I have read it all.")).toMatchObject({ code: 4 });
  const result = await work.review(IDLE);
  expect(result).toMatchObject({ verdict: "clean" });
  expect(result.sent.length).toBeGreaterThan(1);
});

const BLOCK = "open();\ncheck();\nlock();\nwrite();\nunlock();\nflush();\nclose();\n";
const AUDITED = BLOCK.replace("write();", "audit();\nwrite();");

for (const [verdict, answer] of Object.entries({ clean: NOTHING, "needs-fixes": listing(finding("F1", P0)) })) {
  working(`a line that moves to a place with the same context after ${verdict} is sent`, async (work) => {
    work.sh("git switch -q main");
    work.write("twice.ts", `${BLOCK}${sourceLines(10)}${BLOCK}`);
    work.commit();
    work.sh("git push -q; git switch -qC topic");
    work.write("twice.ts", `${AUDITED}${sourceLines(10)}${BLOCK}`);
    expect(await work.review(answer)).toMatchObject({ verdict });

    work.write("twice.ts", `${BLOCK}${sourceLines(10)}${AUDITED}`);
    expect(await work.json("gate")).toMatchObject({ code: 6 });
    const result = await work.review(IDLE, ...(verdict === "clean" ? [] : ["--fixed", "F1"]));
    expect(result).toMatchObject({ verdict: "clean" });
    expect(result.sent.join("\n")).toContain("+audit();");
  });
}

working("the same lines in another file are not seen", async (work) => {
  work.write("one.ts", BLOCK);
  await work.approve();
  work.write("two.ts", BLOCK);
  expect(await work.review(DEAF)).toMatchObject({ verdict: null });
});
