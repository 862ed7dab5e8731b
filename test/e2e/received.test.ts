// What an answer says has reached the model, against the requests that the scripted model's server got.
import { expect } from "bun:test";
import { nativeListing, sourceLines } from "../support/answers.ts";
import { claudeAsReviewer } from "../support/claude-model.ts";
import { answerTo } from "../support/context.ts";
import { scenario } from "../support/scenario.ts";

/** Over the 80,000 bytes of the user's messages that Codex keeps when it compacts. */
const LONG = sourceLines(5700, "message").trim();
/** A response that reports this many tokens is followed by a compaction. */
const FULL = { tokens: 990_000 };

/** The numbered source lines that stand whole anywhere in a value. */
const linesIn = (value) => new Set(JSON.stringify(value).match(/(?<=\\n|"|\\t)(page\d|early|late)\(\d+\);(?=\\n|")/g));
const linesReceived = ({ received }) => linesIn(received.map(({ output }) => output));

function writeEarlyAndLate(rig) {
  for (const name of ["early", "late"]) rig.write(name, sourceLines(3, name));
}

const config = "tool_output_token_limit = 4000";

scenario(
  "of a long script's output, only what Codex passed on is received",
  { signedIn: true, config },
  async (rig) => {
    for (let page = 0; page < 10; page++) rig.write(`page${page}`, sourceLines(2700, `page${page}`));
    const read = '(await tools.exec_command({ cmd: "cat page" + page, login: false })).output';
    const scripts = [
      `for (let page = 0; page < 10; page++) text(${read})`,
      `let all = ""; for (let page = 0; page < 10; page++) all += ${read}; text(all)`,
    ];
    for (const script of scripts) {
      rig.model.will({ code: `// @exec: {"max_output_tokens": 100000}\n${script}` }).will("Done.");
      const received = linesReceived(await answerTo(rig, "codex", { text: script }));
      const sent = linesIn(rig.model.requests.at(-1).body.input.at(-1));
      expect(sent.size).toBeWithin(19_000, 24_000);
      expect([...received.difference(sent)]).toEqual([]);
      // The two lines that the cut runs through may have stayed whole.
      expect(sent.difference(received).size).toBeLessThanOrEqual(2);
    }
  },
);

for (const signedIn of [false, true]) {
  const summary = signedIn ? { compaction: "A summary." } : "A summary.";
  const mode = signedIn ? "signed in" : "with a custom provider";

  scenario(
    `${mode}, what a compaction took before the model's next step is not received`,
    { signedIn },
    async (rig) => {
      writeEarlyAndLate(rig);
      const { model } = rig;
      model.will({ say: "Looking.", phase: "commentary" }, { run: "cat early" });
      model.will({ run: "cat late" }, { run: "true" }, FULL).will(summary);
      model.will({ say: "Done.", phase: "final_answer" }, FULL);
      const answer = await answerTo(rig, "codex", { text: LONG });
      expect(model.requests[0].message).toBe(LONG);
      expect(linesIn(model.requests[3].body.input).size).toBe(0);
      expect(linesReceived(answer)).toEqual(linesIn(model.requests[1].body.input));
      expect(answer).toMatchObject({ text: "Done.", before: ["Looking."], gotPrompt: true });

      model.will(summary).will("A finding.", { run: "true" }).will("None.");
      const second = await answerTo(rig, "codex", { text: `Again. ${LONG}` });
      expect(model.requests[5].message).toBe(`Again. ${LONG}`);
      expect(second).toMatchObject({ text: "None.", before: ["A finding."], gotPrompt: true });

      model.will("Looking.", { run: "cat early" }).will({ run: "cat late" }, FULL).will(summary);
      model.will(`An aside.\n${nativeListing(rig)}`);
      const native = await answerTo(rig, "codex", { text: LONG, native: true });
      expect(model.requests[7].message).toBe(LONG);
      expect(linesReceived(native)).toEqual(linesIn(model.requests[8].body.input));
      expect(native).toMatchObject({ before: ["Looking.", "An aside."], gotPrompt: true });
    },
  );
}

scenario("the same holds for Claude", async (rig) => {
  writeEarlyAndLate(rig);
  const read = (name) => ({ name: "Read", input: { file_path: `${rig.repo}/${name}` } });
  const summary = "<summary>A summary.</summary>";
  const steps = [["Looking.", read("early")], [read("late"), read("a.ts"), FULL], summary, ["Done.", FULL]];
  using claude = claudeAsReviewer(rig, [...steps, summary, "Again."]);
  const answer = await answerTo(rig, "claude", { text: LONG });
  expect(claude.requests[0].messages[0].content.at(-1).text).toBe(LONG);
  expect(linesReceived(answer).size).toBe(3);
  expect(linesReceived(answer)).toEqual(linesIn(claude.requests[1].messages));
  expect(answer).toMatchObject({ text: "Done.", before: ["Looking."], gotPrompt: true });

  expect(await answerTo(rig, "claude", { text: LONG })).toMatchObject({ text: "Again.", gotPrompt: false });
});
