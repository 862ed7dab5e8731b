// What the author is told when Codex's account or model gets in the way.
import { expect } from "bun:test";
import { listing } from "../support/answers.ts";
import { reviewing, scenario } from "../support/scenario.ts";

reviewing("a review says so when over half of a usage limit is spent", { signedIn: true }, async (rig) => {
  rig.model.will({ used: 40 }, listing()).will({ used: 62 }, listing());
  expect((await rig.cli("review")).stderr).not.toContain("usage limit");
  expect((await rig.cli("review")).stderr).toContain("Codex has used 62% of its 5-hour usage limit.");
});

for (const [message, advice] of [
  ["The 'old' model is not supported when using Codex with a ChatGPT account.", "another --model"],
  ["This request has been flagged for possible cybersecurity risk.", "with other words"],
]) {
  reviewing(`after "${message}", Next: says what to change`, async (rig) => {
    rig.model.will({ http: 400, error: { message } });
    expect(await rig.json("review")).toMatchObject({ code: 4, error: { next: expect.stringContaining(advice) } });
  });
}

scenario("ask offers Claude too when Codex is signed out", async (rig) => {
  rig.write("../bin/claude", "#!/bin/sh\n", 0o755);
  rig.model.will({ http: 401 });
  expect((await rig.json("ask", "hello")).error.next).toMatch(
    /^codex-pane ask .*--reviewer claude.* {2}# tell the user/,
  );
});
