// Neither a damaged file nor a second caller closes a finding.
import { expect } from "bun:test";
import { rmSync } from "node:fs";
import { finding, listing, sourceLines } from "../support/answers.ts";
import { NOTHING, P0, PROVED, working } from "../support/work.ts";

const DAMAGES = {
  emptied: () => "",
  "filled with zeros": (text) => "\0".repeat(text.length),
  "cut inside the finding": (text) => `${text.slice(0, text.indexOf(P0.title))}\n`,
};

/** Approved bytes get a P0, and then each file of the ledger that has it is damaged. */
async function damageObjection(work, damage) {
  await work.approve();
  await work.raise(P0, "--focus", "once more");
  const files = Object.entries(work.storeFiles()).filter(
    ([path, text]) => /events|ledger/.test(path) && text.includes(P0.title),
  );
  expect(files).not.toBeEmpty();
  for (const [path, text] of files) {
    rmSync(path);
    work.write(path, damage(text));
  }
}

async function runCure(work) {
  const { error } = await work.json("findings");
  expect(error?.next).toBeString();
  await work.followNext(error.next);
}

for (const [name, damage] of Object.entries(DAMAGES)) {
  working(`the gate does not pass when a finding's file is ${name}, before the cure or after it`, async (work) => {
    await damageObjection(work, damage);
    expect((await work.json("gate")).code).not.toBe(0);
    await runCure(work);
    expect(await work.json("gate")).toMatchObject({ code: 6 });
  });
}

working("a damaged store does not pass the change on another branch", async (work) => {
  await damageObjection(work, DAMAGES.emptied);
  work.sh("git switch -q --detach");
  expect((await work.json("gate")).code).not.toBe(0);
});

working("a damaged store gives no clean verdict", async (work) => {
  await damageObjection(work, DAMAGES.emptied);
  expect((await work.review(NOTHING)).code).not.toBe(0);
});

working("after the cure, a round that shows the reviewer the change opens the gate", async (work) => {
  await damageObjection(work, DAMAGES.emptied);
  await runCure(work);
  const result = await work.review({ text: NOTHING, received: [] });
  expect(result).toMatchObject({ verdict: "clean" });
  expect(result.sent.join("\n")).toContain("+bug");
  expect(await work.json("gate")).toMatchObject({ code: 0 });
});

working("a proof that reproduced for one caller stays binding, whatever a second caller got", async (work) => {
  await work.review({ text: listing(finding("F1", PROVED)), isLate: true });
  await work.finishTurn();
  // The first run sees the fault. A second one ends after it, and sees none.
  const { runProof } = work;
  const results = [{ is: "exited", code: 1, output: "bug" }];
  let turn = Promise.resolve();
  work.runProof = () => {
    turn = turn.then(() => Bun.sleep(50)).then(() => results.shift() ?? { is: "exited", code: 0, output: "" });
    return turn;
  };
  await Promise.all([work.json("findings"), work.json("findings")]);

  work.runProof = runProof;
  expect(await work.review(NOTHING, "--fixed", "F1")).toMatchObject({ verdict: "needs-fixes" });
});

working("the pages of a round are still there when another worktree's round has come and gone", async (work) => {
  const other = work.addWorktree("-b", "other", "main");
  work.edit(`${other}/b.ts`, "b(2)", "unrelated");
  work.write("big.ts", sourceLines(1000, "x".repeat(92)));
  const { sent } = await work.review({ text: NOTHING, isLate: true });
  const pages = work.readPages(sent[0]);
  expect(pages).not.toBeEmpty();
  await work.approve("--repo", other);
  expect(work.readPages(sent[0])).toEqual(pages);
});
