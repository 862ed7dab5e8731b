// Rounds in the real pane: time-outs, kills, queues, interruptions and the built-in reviewer.
import { expect } from "bun:test";
import { finding, listing, nativeListing, statuses } from "../support/answers.ts";
import { gate } from "../support/model.ts";
import { reviewing, scenario } from "../support/scenario.ts";

reviewing("a round that timed out is collected by the command that it names", async (rig) => {
  const answer = gate();
  rig.model.will(answer, listing(finding("F1")));
  await rig.ok("ensure");
  const { code, error } = await rig.json("review", "--timeout", "0.2");
  expect([code, (await rig.cli("findings")).code]).toEqual([3, 3]);
  answer.open();
  expect((await rig.spawn(["sh", "-c", error.next])).stdout).toStartWith("DONE\nneeds-fixes (round 1");
});

reviewing("a killed review, run again, joins its round", async (rig) => {
  const answer = gate();
  rig.model
    .willRead(listing(finding("F1")))
    .will("Noted.")
    .will(answer, listing());
  await rig.ok("review");
  await rig.ok("ask", "an aside");
  const killed = rig.cli("review", "--fixed", "F1");
  await rig.until(() => rig.model.messages.length === 3);
  killed.child.kill("SIGKILL");
  const again = rig.cli("review", "--fixed", "F1", "--progress");
  await rig.until(() => again.stderrSoFar());
  answer.open();
  expect((await again).stdout).toStartWith("clean (round 2");
  expect(rig.model.messages).toHaveLength(3);
});

reviewing("a round that queues behind another is briefed from that one's findings", async (rig) => {
  const answer = gate();
  rig.model.will(answer, listing(finding("F1"))).willRead(listing(finding("F1")));
  const first = rig.json("review");
  await rig.untilRequests(1);
  const second = rig.cli("review", "--focus", "races", "--progress");
  await rig.until(() => second.stderrSoFar());
  answer.open();
  expect(await first).toMatchObject({ round: 1 });
  expect((await second).stdout).toStartWith("needs-fixes (round 2");
  expect(rig.model.messages[1]).toContain("Fault F1");
});

reviewing("the built-in reviewer's findings go through the ledger, and its prose is never clean", async (rig) => {
  rig.model.willRead(nativeListing(rig, "Off by one", "Leak")).will(nativeListing(rig, "Leak"));
  const first = await rig.json("review", "--native");
  expect(first.findings).toMatchObject([
    { id: "F1", severity: "P1", title: "Off by one", file: "a.ts", line: 1, citation: "ok" },
    { id: "F2" },
  ]);
  expect(JSON.stringify(rig.model.requests[0].body)).toMatch(/review guidelines/i);
  expect(statuses(await rig.json("review", "--native", "--fixed", "F1"))).toEqual({ F1: "fixed", F2: "open" });

  rig.model.will({ http: 500 });
  expect(await rig.json("review", "--native")).toMatchObject({ code: 4, error: { code: "model-error" } });
  rig.model.will("Seems fine.").will("Still fine.");
  expect(await rig.json("review", "--native")).toMatchObject({ code: 4, error: { code: "unreadable-verdict" } });
  rig.model.will(nativeListing(rig));
  expect(await rig.json("review", "--native", "--fixed", "F2")).toMatchObject({ verdict: "clean", round: 3 });
});

scenario("each scenario wraps the message in its brief", async (rig) => {
  const marks = {
    challenge: /do not agree[\s\S]*hidden assumptions/,
    diagnose: /ranked[\s\S]*observation/,
    plan: /independent plan/,
    consult: /trade-offs[\s\S]*recommendation/,
  };
  for (const [name, mark] of Object.entries(marks)) {
    await rig.ok("ask", "--scenario", name, "/the {{rules}} matter");
    expect(rig.model.messages.at(-1)).toMatch(mark);
    expect(rig.model.messages.at(-1)).toContain("\n\n/the {{rules}} matter\n\n");
  }
});

reviewing("an earlier clean verdict does not pass for a round that was stopped or broke off", async (rig) => {
  rig.model.willRead(listing()).will(gate()).will({ say: listing(), phase: "final_answer" }, { fail: "server_error" });
  await rig.ok("review");
  rig.write("a.ts", "a new bug\n");
  expect((await rig.cli("findings")).stderr).toContain("have changed since");
  const stopped = rig.json("review");
  await rig.until(() => rig.model.messages.length === 2);
  await rig.ok("interrupt");
  for (const result of [await stopped, await rig.json("findings")])
    expect(result).toMatchObject({ code: 4, error: { code: "interrupted" } });

  expect((await rig.cli("review")).code).toBe(4);
  rig.type(rig.panes()[0], "a later turn", "Enter");
  await rig.untilScreen(rig.panes()[0], "echo: a later turn");
  expect([(await rig.cli("wait")).code, (await rig.cli("findings")).code]).toEqual([4, 4]);
});

reviewing("a built-in reviewer that cannot tell is not clean", async (rig) => {
  rig.model.will(nativeListing(rig).replace("patch is correct", "cannot determine correctness")).will("No idea.");
  expect(await rig.json("review", "--native")).toMatchObject({ code: 4, error: { code: "unreadable-verdict" } });
});
