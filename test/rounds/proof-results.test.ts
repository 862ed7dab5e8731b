// What each result of a proof means for its finding, the verdict and the gate.
import { expect } from "bun:test";
import { closing, finding, listing, outdated } from "../support/answers.ts";
import { gate } from "../support/model.ts";
import { reviewing, scenario } from "../support/rounds.ts";

const proved = (id, command, shows = "got 2") => finding(id, { file: "value", repro: { command, shows } });
const BUG = proved("F1", "sh check.sh");
const NO_SANDBOX = { is: "not-run", output: "bwrap: No permissions to create a new namespace" };
const proofOf = ({ findings }) => findings[0].proof;

/** A scenario on a branch whose `value` is 2, where `check.sh` wants 3. Round 1 lists F1, which reproduces, and `more`. */
function afterProof(name, ...rest) {
  const body = rest.pop();
  scenario(name, async (rig) => {
    rig.sh("git switch -qc work");
    rig.write("check.sh", 'echo "got $(head -1 value)"; [ "$(head -1 value)" = 3 ]\n');
    rig.write("value", "2\n");
    rig.model.willRead(listing(BUG, ...rest));
    expect(proofOf(await rig.json("review"))).toMatchObject({ status: "reproduced", exitCode: 1, reason: null });
    await body(rig);
  });
}

/** Has every proof end in this way, and returns a function that undoes that. */
function proofsGive(rig, result) {
  const { runProof } = rig;
  rig.runProof = async () => result;
  return () => Object.assign(rig, { runProof });
}

for (const [what, result, status, exitCode, reason] of [
  ["exits 0", { is: "exited", code: 0, output: "got 2" }, "not-reproduced", 0, "exited 0"],
  ["fails in another way", { is: "exited", code: 127, output: "no such command" }, "inconclusive", 127, "exited 127"],
  ["runs out of time", { is: "timed-out", output: "got 2" }, "inconclusive", null, "120 s"],
  ["cannot be run", NO_SANDBOX, "inconclusive", null, "could not be run"],
]) {
  reviewing(`a new proof that ${what} is ${status}, and says why`, async (rig) => {
    proofsGive(rig, result);
    rig.model.willRead(listing(BUG));
    const first = await rig.json("review");
    expect(first.verdict).toBe("needs-fixes");
    expect(proofOf(first)).toMatchObject({ status, exitCode, reason: expect.stringContaining(reason) });
    expect(await rig.ok("findings")).toContain(`Reason: ${proofOf(first).reason}`);
    expect(await rig.ok("report")).toContain(reason);
  });
}

reviewing("a new proof that could not be run is tried again in the next round", async (rig) => {
  const mend = proofsGive(rig, NO_SANDBOX);
  const bug = proved("F1", "echo got 2; false");
  rig.model.willRead(listing(bug)).will(listing(bug));
  await rig.ok("review");
  mend();
  expect(proofOf(await rig.json("review")).status).toBe("reproduced");
});

for (const [what, act, output] of [
  ["gives another wrong value", (rig) => rig.write("value", "1\n"), "got 1"],
  ["deletes the test", (rig) => rig.sh("rm check.sh"), "check.sh"],
  ["floods the output", (rig) => rig.write("check.sh", "yes flood | head -c 2000000; exit 1\n"), "flood"],
  ["hangs", (rig) => proofsGive(rig, { is: "timed-out", output: "waiting" }), "waiting"],
]) {
  afterProof(`a fix that ${what} goes to the reviewer with the new output, and silence closes nothing`, async (rig) => {
    act(rig);
    rig.model.otherwise = () => [listing()];
    const text = await rig.ok("review", "--fixed", "F1");
    expect(text).toStartWith("needs-fixes");
    expect(text).toMatch(/Proof \(still-fails\): .*\n {2}Reason: it /);
    expect(rig.model.messages[1]).toMatch(
      new RegExp(`The proof now: still fails.*${output}.*"proof": "outdated"`, "s"),
    );
  });
}

afterProof("a refused fix is offered a note, with which the reviewer decides", async (rig) => {
  rig.write("value", "2\ndocumented\n");
  expect(await rig.ok("review", "--fixed", "F1")).toContain("codex-pane review --fixed F1=NOTE");
  expect(rig.model.messages).toHaveLength(1);
  rig.model.willRead(closing({ F1: "fixed" }));
  expect((await rig.json("review", "--fixed", "F1=Documented instead")).verdict).toBe("needs-fixes");
  expect(rig.model.messages[1]).toContain("Note: Documented instead");
});

afterProof("only exit 0 meets a proof, whatever the reviewer says", async (rig) => {
  rig.write("value", "1\n");
  rig.model
    .willRead(closing({ F1: "fixed" }))
    .will(closing({ F1: "fixed" }))
    .willRead(listing());
  expect(await rig.json("review")).toMatchObject({ verdict: "needs-fixes", findings: [{ status: "open" }] });
  expect((await rig.json("review")).verdict).toBe("needs-fixes");
  expect(rig.model.messages[2]).toContain('The proof now: still fails (it exited 1, and did not show "got 2")');

  rig.write("value", "3\n");
  const last = await rig.json("review", "--fixed", "F1");
  expect(last).toMatchObject({ verdict: "clean", noProofs: false });
  expect(proofOf(last)).toMatchObject({ status: "passes", exitCode: 0, reason: null });
});

for (const [answer, verdict, status] of [
  [closing({ F1: "fixed" }), "needs-fixes", "open"],
  [outdated("F1"), "clean", "fixed"],
]) {
  afterProof(
    `a later fix that breaks an earlier proof is in the same brief, and ends ${verdict}`,
    finding("F2"),
    async (rig) => {
      rig.write("value", "3\n");
      rig.model.willRead(listing(finding("F2"))).willRead(answer);
      await rig.ok("review", "--fixed", "F1");
      rig.write("value", "4\n");
      expect(await rig.json("review", "--fixed", "F2")).toMatchObject({
        verdict,
        findings: [{ status }, { status: "fixed" }],
      });
      expect(rig.model.messages).toHaveLength(3);
      expect(rig.model.messages[2]).toMatch(/their proofs fail again.*got 4/s);
      expect((await rig.json("gate")).code).toBe(verdict === "clean" ? 0 : 6);
    },
  );
}

for (const [how, value, isRisk] of [
  ["in the same way", 2, true],
  ["in another way", 1, false],
]) {
  afterProof(`a proof that fails ${how} is retired in one turn if the reviewer calls it outdated`, async (rig) => {
    rig.write("value", `${value}\nmended\n`);
    rig.model.willRead(outdated("F1"));
    const last = await rig.json("review", "--fixed", "F1=Another way");
    expect(last).toMatchObject({ verdict: "clean", findings: [{ status: "fixed" }] });
    expect(proofOf(last)).toMatchObject({ status: "retired", isRisk });
    expect(await rig.ok("findings")).toContain(`Proof of F1 (retired): ${proofOf(last).reason}`);
    expect((await rig.ok("report")).includes("so its proof still fails")).toBe(isRisk);
    expect((await rig.json("gate")).code).toBe(0);
  });
}

afterProof("a retired proof runs no more", finding("F2"), async (rig) => {
  rig.model.will(outdated("F1", finding("F2"))).will(listing());
  await rig.ok("review", "--held", "F1=Outdated");
  rig.proofs.length = 0;
  expect((await rig.json("review", "--fixed", "F2")).verdict).toBe("clean");
  expect(rig.proofs).toEqual([]);
});

afterProof("a retired proof is named once, and its finding is never called accepted", async (rig) => {
  rig.write("value", "2\nmended\n");
  rig.model.willRead(outdated("F1", finding("F2"))).willRead(closing({ F2: "fixed" }));
  expect(await rig.ok("review", "--fixed", "F1=Another way")).toContain("Proof of F1 (retired)");
  expect(await rig.ok("review", "--fixed", "F2")).not.toContain("F1");
  rig.model.willRead(listing());
  expect(await rig.ok("review", "--second-look")).not.toContain("F1");
  expect(await rig.ok("report")).toContain("A new conversation took a second look");
});

afterProof("the reply to a dispute does not read as a reply to the later fix", async (rig) => {
  rig.model.willRead(listing({ ...BUG, failure: "I insist." })).willRead(closing({ F1: "fixed" }));
  await rig.ok("review", "--held", "F1=It is meant to");
  rig.write("value", "3\n");
  await rig.ok("review", "--fixed", "F1=Mended");
  expect(await rig.ok("report")).toMatch(/Reviewer's earlier reply: I insist.*Author: Mended/s);
  expect(await rig.ok("findings", "F1")).toMatch(/Earlier reply: I insist.*Your note: Mended/s);
});

afterProof("a hold retires nothing by itself, nor a proof that passes", async (rig) => {
  rig.model.will(listing(BUG)).willRead(closing({ F1: "fixed" }));
  expect(proofOf(await rig.json("review", "--held", "F1=Outdated")).status).toBe("reproduced");
  rig.write("value", "3\n");
  expect(await rig.json("review")).toMatchObject({ verdict: "clean", findings: [{ proof: { status: "passes" } }] });
});

afterProof("a claimed fix whose proof cannot be run is exit 4, and passes once that is cured", async (rig) => {
  rig.write("value", "3\n");
  const mend = proofsGive(rig, NO_SANDBOX);
  const { code, error } = await rig.json("review", "--fixed", "F1");
  expect(code).toBe(4);
  expect(error).toMatchObject({ code: "proof-not-run", next: expect.stringContaining("doctor") });
  expect(error.message).toContain("--no-proofs");
  expect(error.message).toContain(NO_SANDBOX.output);
  expect(rig.model.messages).toHaveLength(1);

  mend();
  rig.model.willRead(listing());
  expect((await rig.json("review", "--fixed", "F1")).verdict).toBe("clean");
});

afterProof("--no-proofs gets past a sandbox that broke in mid-round, and is named everywhere", async (rig) => {
  rig.write("value", "3\n");
  rig.model.willRead(closing({ F1: "fixed" }));
  proofsGive(rig, NO_SANDBOX);
  expect((await rig.json("review")).error.code).toBe("proof-not-run");
  expect((await rig.json("gate")).code).toBe(6);

  expect(await rig.ok("review", "--no-proofs")).toMatch(/^clean[\s\S]*--no-proofs/);
  expect(rig.model.messages).toHaveLength(2);
  expect(await rig.json("findings")).toMatchObject({ verdict: "clean", noProofs: true });
  expect(await rig.json("gate")).toMatchObject({ code: 0, noProofs: ["check.sh", "value"] });
  for (const command of ["findings", "gate", "report"]) expect(await rig.ok(command)).toContain("--no-proofs");
});

reviewing("the gate names a path only while all its approvals rest on --no-proofs", async (rig) => {
  rig.sh("git switch -qc work");
  rig.model.otherwise = () => [listing()];
  await rig.ok("review", "--no-proofs");
  rig.sh("git commit -qam one");
  rig.write("a.ts", "more\n");
  rig.write("b.ts", "new\n");
  await rig.ok("review", "--uncommitted");
  expect(await rig.json("gate")).toMatchObject({ code: 0, covered: ["a.ts", "b.ts"], noProofs: ["a.ts"] });
  await rig.ok("review");
  expect((await rig.json("gate")).noProofs).toEqual([]);
});

afterProof("a verdict with no model turn says --no-proofs too", async (rig) => {
  expect((await rig.json("review", "--accept", "F1=Later", "--no-proofs")).noProofs).toBe(true);
  expect((await rig.json("gate")).noProofs).toEqual(["check.sh", "value"]);
});

afterProof(
  "a false fix is not approved by a file that is mended while the model thinks",
  finding("F2"),
  async (rig) => {
    rig.write("value", "3\n");
    rig.model.willRead(listing(finding("F2")));
    await rig.ok("review", "--fixed", "F1");
    rig.write("value", "1\n");
    rig.sh("git add -A && git commit -qm broken");
    const answer = gate();
    rig.model.willRead(answer, closing({ F1: "fixed" }));
    const at = (moment) => moment === "collect" && rig.write("value", "3\n") && answer.open();
    expect(await rig.json("review", "--fixed", "F2", { at })).toMatchObject({ verdict: "needs-fixes", stale: true });
    expect((await rig.json("gate", "--head", "HEAD")).code).toBe(6);
  },
);

afterProof("a result does not count if the files change while the proof runs", async (rig) => {
  rig.write("value", "1\n");
  rig.sh("git add -A && git commit -qm broken");
  rig.model.willRead(closing({ F1: "fixed" }));
  const at = (moment) => moment === "proof" && rig.write("value", "3\n");
  expect(await rig.json("review", { at })).toMatchObject({ stale: true, findings: [{ status: "open" }] });
  expect((await rig.json("gate", "--head", "HEAD")).code).toBe(6);
});

reviewing("a new proof is not frozen by content that the reviewer never saw", async (rig) => {
  rig.model.willRead(listing(proved("F1", "! grep later a.ts", "later")));
  const at = (moment) => moment === "collected" && rig.write("a.ts", "later\n");
  const proof = proofOf(await rig.json("review", { at }));
  expect(proof).toMatchObject({ status: "inconclusive", reason: expect.stringContaining("no longer") });
});

afterProof("a proof gets no more time than its call, which is not held against it", async (rig) => {
  rig.write("value", "3\n");
  const { runProof } = rig;
  const limits = [];
  rig.runProof = async (_command, { timeoutMs }) => limits.push(timeoutMs) && { is: "timed-out", output: "" };
  const call = ["review", "--fixed", "F1", "--timeout", "5"];
  const next = expect.stringMatching(/--timeout 600$/);
  expect(await rig.json(...call)).toMatchObject({ code: 3, error: { code: "timeout", retryable: true, next } });
  expect(limits[0]).toBeLessThanOrEqual(5000);
  expect(proofOf(await rig.json("findings")).status).toBe("reproduced");

  rig.runProof = runProof;
  rig.model.willRead(listing());
  expect((await rig.json(...call)).verdict).toBe("clean");
});

reviewing("a round whose new proof outlasts the call goes on with no second turn", async (rig) => {
  const mend = proofsGive(rig, { is: "timed-out", output: "" });
  rig.model.willRead(listing(proved("F1", "echo got 2; false")));
  expect((await rig.json("review", "--timeout", "5")).code).toBe(3);
  mend();
  expect(proofOf(await rig.json("review", "--timeout", "5")).status).toBe("reproduced");
  expect(rig.model.messages).toHaveLength(1);
});

reviewing("the brief says how proofs run, and names the way in only to a reviewer with a shell", async (rig) => {
  const forCodex = await rig.ok("review", "--dry-run");
  const forClaude = await rig.ok("review", "--dry-run", "--reviewer", "claude");
  expect(forCodex).toContain("in-copy -- 'COMMAND'");
  expect(forClaude).not.toContain("in-copy");
  for (const brief of [forCodex, forClaude]) expect(brief).toContain("in bash for at most 120 s");
  rig.write("plan.md", "A plan.\n");
  expect(await rig.ok("review", "--dry-run", "--plan", "plan.md")).not.toMatch(/proof|repro\b/i);
});

afterProof("an outdated proof that a later call runs again does not count as a refused fix", async (rig) => {
  rig.write("value", "2\nmended\n");
  rig.model.willRead(outdated("F1"));
  await rig.cli("review", "--fixed", "F1=Another way", { killAt: "collect" });
  const { verdict, findings } = await rig.json("findings");
  expect(verdict).toBe("clean");
  expect(findings[0].history.map(({ event }) => event)).toEqual(["raised", "claimed-fixed", "fixed"]);
});
