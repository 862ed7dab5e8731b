// `review --second-look`: a new conversation reads the whole change once more.
import { expect } from "bun:test";
import { finding, listing, sourceLines } from "../support/answers.ts";
import { dataOf } from "../support/briefs.ts";
import { idsOf, NOTHING, P0, working } from "../support/work.ts";

const IDLE = { text: NOTHING, received: [] };
const FIRST = listing(finding("F1", P0));

working("it shows all of the change to a new conversation, and the loop goes on", async (work) => {
  await work.raise(P0);
  const result = await work.review(listing(finding("F1", P0), finding("F2")), "--second-look");
  expect(result).toMatchObject({ verdict: "needs-fixes", round: 2 });
  expect(idsOf(result)).toEqual(["F1", "F2"]);
  expect(result.sent[0]).toMatch(/\n\+bug;/);
  expect(new Set(work.model.turns.map(({ conversation }) => conversation)).size).toBe(2);
});

working("what was seen before does not count", async (work) => {
  await work.approve();
  expect(await work.review({ ...IDLE, gotPrompt: false }, "--second-look")).toMatchObject({ verdict: null });
});

working("after a clean verdict, what it finds shuts the gate", async (work) => {
  await work.approve();
  expect(await work.review(FIRST, "--second-look")).toMatchObject({ verdict: "needs-fixes" });
  expect(await work.json("gate")).toMatchObject({ code: 6 });
});

working("an acceptance beside it does not spare the round", async (work) => {
  await work.raise(P0);
  expect((await work.review(IDLE, "--second-look", "--accept", "F1=Known")).sent).toHaveLength(1);
});

for (const [name, before] of Object.entries({ "in mid-loop": FIRST, "after a clean verdict": NOTHING })) {
  working(`the other vendor's look ${name} is for that round alone`, async (work) => {
    await work.review(before);
    work.model.will(FIRST);
    const next = /^Next: (.*)/m.exec(await work.ok("review", "--second-look", "--reviewer", "claude"))[1];
    expect(next).not.toMatch(/second-look|reviewer/);
    await work.followNext(next);
    const [first, second, third] = work.model.turns;
    expect(second.reviewer).toBe("claude");
    expect(third.conversation).toBe(first.conversation);
  });
}

working("a call that timed out joins its round when it is repeated", async (work) => {
  await work.approve();
  await work.review({ text: FIRST, isLate: true }, "--second-look");
  await work.finishTurn();
  expect(await work.review(IDLE, "--second-look")).toMatchObject({ verdict: "needs-fixes", sent: [] });
});

working("a call that was killed joins its round when it is repeated", async (work) => {
  await work.approve();
  work.model.will(NOTHING);
  await work.cli("review", "--second-look", { killAt: "sent" });
  expect(await work.review(FIRST, "--second-look")).toMatchObject({ verdict: "clean", sent: [] });
});

working("repeated calls finish a large change in one conversation", async (work) => {
  work.write("big.ts", sourceLines(4000, "x".repeat(92)));
  await work.approve();
  const first = await work.review(IDLE, "--second-look", "--reviewer", "claude");
  expect(first.error.code).toBe("not-reviewed");
  const second = await work.followNext(first.error.next, IDLE);
  expect(second.verdict).toBe("clean");
  expect([...first.sent, ...second.sent].flatMap((text) => dataOf(text).match(/^\+x/gm) ?? [])).toHaveLength(4000);
  expect(work.model.conversations).toHaveLength(2);
});

working("a second look that gives no verdict is repeated as a second look", async (work) => {
  const { error } = await work.review("No block.", "--second-look");
  expect(error).toMatchObject({ code: "unreadable-verdict", next: expect.stringContaining("--second-look") });
});

working("a second look that fails names its own reviewer, and not the loop's", async (work) => {
  await work.approve();
  work.model.will({ fail: "usage-limit" });
  const { error } = await work.json("review", "--second-look", "--reviewer", "claude");
  expect(error.message).toBe("Claude has reached its usage limit.");
});
