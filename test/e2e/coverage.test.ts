// What the model has seen is read from Codex's log.
import { expect } from "bun:test";
import { closing, finding, listing, nativeListing, sourceLines } from "../support/answers.ts";
import { reviewing, scenario } from "../support/scenario.ts";

const CHANGED = "-export const a = 1;\n-export const b = 2;\n+export const a = 'changed';\n";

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
