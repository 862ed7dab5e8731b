// Codex as a signed-in user has it: WebSockets, the bundled catalogue, code mode, rate limits and account dialogs.
import { expect } from "bun:test";
import { expireSignIn } from "../support/account.ts";
import { finding, listing } from "../support/answers.ts";
import { gate, RESETS_AT } from "../support/model.ts";
import { CODEX_VERSION, PINNED_CODEX } from "../support/programs.ts";
import { reviewing, scenario } from "../support/scenario.ts";

const signedIn = true;
/** These come with the newest Codex's catalogue and tools. */
const NEWEST = { signedIn, skip: CODEX_VERSION !== PINNED_CODEX };

scenario(
  "the five commands make a round, and status and log tell what it cost and ran",
  { signedIn, trusted: false },
  async (rig) => {
    const pane = await rig.ok("ensure");
    rig.model.will({ run: "cat a.ts" }).will({ used: 42 }, "Fine.");
    await rig.ok("send", pane, "go");
    expect(await rig.ok("wait", pane)).toBe("DONE");
    expect(await rig.ok("capture", pane)).toContain("Fine.");
    expect(await rig.json("status")).toMatchObject({
      sandbox: "read-only",
      limits: [{ usedPercent: 42, windowMinutes: 300, resetsAt: RESETS_AT }, { usedPercent: 7 }],
    });
    expect(await rig.ok("status")).toContain("5-hour limit: 42% used, resets 2100-01-01 00:00 UTC");
    expect(await rig.ok("log")).toMatch(/### Commands\n\n.*cat a\.ts/);
    await rig.ok("cleanup", pane);
  },
);

reviewing("a whole loop runs, with a proof, a false fix and the gate", { signedIn }, async (rig) => {
  rig.model
    .willRead(listing(finding("F1", { repro: { command: "! grep changed a.ts", shows: "changed" } })))
    .willRead(listing());
  expect((await rig.json("review")).findings).toMatchObject([{ proof: { status: "reproduced" } }]);
  expect(await rig.json("review", "--fixed", "F1")).toMatchObject({ verdict: "needs-fixes", round: 1 });
  rig.write("a.ts", "mended\n");
  expect(await rig.json("review", "--fixed", "F1")).toMatchObject({ verdict: "clean", round: 2 });
  expect(await rig.json("gate")).toMatchObject({ code: 0, covered: ["a.ts"] });
  expect(rig.model.messages).toHaveLength(2);
});

scenario("a usage limit says when to come back", { signedIn }, async (rig) => {
  rig.model.will({ http: 429, error: { type: "usage_limit_reached", plan_type: "plus", resets_at: RESETS_AT } });
  expect((await rig.json("ask", "go")).error).toMatchObject({
    code: "usage-limit",
    next: expect.stringMatching(/come back: .*2100/),
  });
});

scenario(
  "the model-upgrade dialog is never cancelled, since Escape would accept it",
  { ...NEWEST, config: 'model = "gpt-5.5"' },
  async (rig) => {
    const { code, error } = await rig.json("ensure");
    expect(code).toBe(2);
    expect(error.next).not.toContain("--cancel");
    expect((await rig.cli("answer", "--cancel")).code).toBe(2);
    await rig.ok("answer", "--option", "2");
    expect(await rig.json("ask", "hello")).toMatchObject({ model: "gpt-5.5" });
    expect(rig.read(`${rig.codexHome}/config.toml`)).toContain('model = "gpt-5.5"');
  },
);

// Codex shows its sign-in dialog for a token that is past its date. For one that only the server refuses, it usually
// exits, and now and then shows the dialog.
for (const [token, isPastItsDate] of [
  ["is past its date", true],
  ["the server refuses", false],
]) {
  scenario(`a sign-in whose token ${token} is auth, in ask and in doctor, until it is renewed`, NEWEST, async (rig) => {
    const signInAgain = expireSignIn(rig, { isPastItsDate });
    const lapsed = { code: 4, error: { code: "auth", next: expect.stringContaining("codex login") } };
    expect(await rig.json("ask", "hello")).toMatchObject(lapsed);
    expect(await rig.json("ask", "hello")).toMatchObject(lapsed);
    const { code, checks } = await rig.json("doctor");
    expect(code).toBe(1);
    expect(checks).toContainEqual({
      name: "sign-in",
      status: "fail",
      detail: expect.stringMatching(/^auth: the sign-in has lapsed/),
      cure: "codex login",
    });

    signInAgain();
    expect(await rig.ok("ask", "hello")).toBe("echo: hello");
  });
}

scenario("a question in mid-turn is shown with the timeout, and is no part of the reply", NEWEST, async (rig) => {
  const answer = gate();
  rig.model.will({ call: "request_user_input_async", args: { questions: [{ title: "Which port?" }] } });
  rig.model.will(answer, { say: "Port 80, then.", phase: "final_answer" });
  await rig.ok("send", await rig.ok("ensure", "--sandbox", "config"), "go");
  await rig.untilRequests(2);
  expect(await rig.json("wait", "--timeout", "0")).toMatchObject({
    code: 3,
    error: { message: expect.stringContaining("Which port?") },
  });
  answer.open();
  await rig.ok("wait");
  expect(await rig.ok("reply")).toBe("Port 80, then.");
});

scenario("effort ultra has a prompt of its own, and a model that lacks it is warned of", NEWEST, async (rig) => {
  expect(await rig.cli("ask", "--effort", "ultra", "one")).toEqual({ code: 0, stdout: "echo: one\n", stderr: "" });
  expect((await rig.cli("ask", "--fresh", "--model", "gpt-6-luna", "two")).stderr).toMatch(/effort \w+, not ultra/);
});
