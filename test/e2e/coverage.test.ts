// What the model has seen is read from Codex's log.
import { expect } from "bun:test";
import { closing, finding, listing, nativeListing, sourceLines } from "../support/answers.ts";
import { AWKWARD, dataOf } from "../support/briefs.ts";
import { reviewing, scenario } from "../support/scenario.ts";

/** The brief has no room for its last few hundred lines, which this command prints. */
const OVER_A_BRIEF = sourceLines(5400);
const DIFF_OF_THE_REST = "git diff | tail -n 600";

for (const signedIn of [false, true]) {
  const mode = signedIn ? "in code mode" : "with a plain tool";
  reviewing(
    `${mode}, reading the patch files costs no extra turn, however long the change`,
    { signedIn },
    async (rig) => {
      rig.write("b.ts", sourceLines(6000, "é"));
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
    rig.write("b.ts", sourceLines(12_000));
    rig.model.will({ run: "cat b.ts" });
    rig.model.otherwise = () => [listing()];
    expect(await rig.json("review")).toMatchObject({ verdict: "clean", unseen: [] });
    const shown = rig.model.messages.join("");
    const received = JSON.stringify(rig.model.requests.map(({ toolOutput }) => toolOutput));
    expect(shown).not.toContain("+line(11999);");
    const missed = sourceLines(12_000)
      .split("\n")
      .filter((line) => !received.includes(line) && !shown.includes(line));
    expect(missed).toEqual([]);
  });
}

reviewing(
  "in code mode, JSON inside JSON is seen, and output that the script kept is not",
  { signedIn: true },
  async (rig) => {
    rig.write("a.ts", OVER_A_BRIEF);
    const diff = `await tools.exec_command({cmd: "${DIFF_OF_THE_REST}", login: false})`;
    rig.model.will({ code: `text(JSON.stringify([JSON.stringify(${diff})]))` }).will(listing());
    await rig.ok("review");
    expect(rig.model.messages).toHaveLength(1);
    rig.model
      .will({ code: `${diff}; text("done")` })
      .will(listing())
      .will(listing());
    await rig.ok("review", "--second-look");
    expect(rig.model.messages[2]).toContain("+line(5399);");
    expect(rig.model.requests.at(-1).userMessages).not.toContain(rig.model.messages[0]);
  },
);

reviewing("the patch reaches the model as it is, in one request, and the next brief is short", async (rig) => {
  rig.write("b.ts", AWKWARD);
  const patch = dataOf(await rig.ok("review", "--dry-run"));
  rig.model
    .will(listing(finding("F1")))
    .will(listing())
    .will(nativeListing(rig));
  expect(await rig.json("review")).toMatchObject({ unseen: [] });
  expect(await rig.json("review", "--fixed", "F1")).toMatchObject({ verdict: "clean" });
  expect(await rig.json("review", "--native", "--second-look")).toMatchObject({ verdict: "clean", unseen: [] });
  const { messages, requests } = rig.model;
  expect(requests).toHaveLength(3);
  expect(messages.map(dataOf)).toEqual([patch, "", patch]);
  expect(messages[1]).not.toContain("check the callers");
});

reviewing("a reviewer's own git diff counts", async (rig) => {
  rig.write("a.ts", OVER_A_BRIEF);
  rig.model.will({ run: DIFF_OF_THE_REST }).will(listing());
  expect(await rig.json("review")).toMatchObject({ verdict: "clean", tokens: { input: 200, output: 20 } });
  expect(rig.model.messages).toHaveLength(1);
});

reviewing(
  "the built-in reviewer is held to the same, and uses the model that was asked for",
  { config: 'review_model = "other"' },
  async (rig) => {
    rig.write("a.ts", OVER_A_BRIEF);
    rig.model.will(nativeListing(rig)).will(listing());
    expect(await rig.json("review", "--native", "--model", "chosen")).toMatchObject({ verdict: "clean", unseen: [] });
    expect(rig.model.messages[1]).toContain("+line(5399);");
    expect(rig.model.requests[0].body.model).toBe("chosen");
  },
);

reviewing("with no way to tell what the built-in reviewer saw, the verdict says so", async (rig) => {
  rig.model.will(() => {
    for (const log of rig.logs()) if (rig.read(log).includes('"subagent":"review"')) rig.sh(`rm ${log}`);
    return [nativeListing(rig)];
  });
  expect(await rig.ok("review", "--native")).toMatch(/^clean.*no way to tell.*\nNext: codex-pane review$/s);
  expect(await rig.json("findings")).toMatchObject({ unseen: null });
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
