// A finding's proof is a fact that nobody's word overrules.
import { expect } from "bun:test";
import { closing, finding, judgment, listing } from "../support/answers.ts";
import { BUG, proofsOf, proved, raise } from "../support/proofs.ts";
import { reviewing } from "../support/rounds.ts";

reviewing("a false fix is refused with no model turn, and the other claims wait for the true one", async (rig) => {
  await raise(rig, BUG, finding("F2"));
  rig.write("a.ts", "half changed\n");
  expect(await rig.ok("review", "--fixed", "F1,F2")).toMatch(
    /^needs-fixes[\s\S]*The proof of F1 still fails[\s\S]*Output: half changed/,
  );
  expect(rig.model.messages).toHaveLength(1);

  rig.write("a.ts", "mended\n");
  rig.model.willRead(listing());
  const last = await rig.json("review", "--fixed", "F1");
  expect(last).toMatchObject({ verdict: "clean", round: 2 });
  expect(proofsOf(last)).toEqual(["passes", undefined]);
  expect(rig.model.messages[1]).toContain("Its proof now passes.");
});

reviewing("a reviewer can neither call fixed what its proof still shows, nor swap the proof", async (rig) => {
  await raise(rig, BUG);
  rig.model.will(listing(proved("F1", "true"))).will(closing({ F1: "fixed" }));
  await rig.ok("review");
  expect(await rig.json("review")).toMatchObject({
    verdict: "needs-fixes",
    findings: [{ status: "open", proof: BUG.repro }],
  });
});

reviewing("a fault that comes back reopens its finding before a clean verdict", async (rig) => {
  await raise(rig, BUG, finding("F2"));
  rig.write("a.ts", "mended\n");
  rig.model.willRead(listing(finding("F2"))).willRead(listing());
  await rig.ok("review", "--fixed", "F1");
  rig.write("a.ts", "changed again\n");
  rig.model.will(listing());
  const last = await rig.json("review", "--fixed", "F2");
  expect(last).toMatchObject({ verdict: "needs-fixes", findings: [{ status: "open" }, { status: "fixed" }] });
  expect(last.findings[0].history.at(-1).event).toBe("reopened");
});

reviewing("a wrong proof can be held and withdrawn, and an accepted or mild one does not block", async (rig) => {
  await raise(rig, BUG, { ...BUG, id: "F2", title: "Second" }, judgment("F3", { repro: BUG.repro }));
  rig.model.will(closing({ F1: "withdrawn" }, judgment("F3")));
  const last = await rig.json(
    "review",
    "--held",
    "F1=The proof tests the wrong thing",
    "--accept",
    "F2=Later",
    "--until",
    "P2",
  );
  expect(last.verdict).toBe("clean-with-recorded-disagreements");
});

reviewing("an abandoned finding does not close while its proof still fails", async (rig) => {
  await raise(rig, BUG);
  rig.model.willRead(closing({ F1: "fixed" })).willRead(closing({ F1: "fixed" }));
  await rig.ok("review", "--new");
  expect(await rig.json("gate")).toMatchObject({ code: 6, findings: [{ id: "F1" }] });

  rig.write("a.ts", "mended\n");
  await rig.ok("review");
  expect(await rig.json("gate")).toMatchObject({ code: 0 });
});

reviewing("a hold shows at once when a fix is refused, and says when the reviewer has turned it down", async (rig) => {
  await raise(rig, BUG, finding("F2"));
  const refused = await rig.ok("review", "--fixed", "F1", "--held", "F2=See line 3");
  expect(refused).toContain("[held: See line 3]");
  expect(refused).not.toContain("Still listed");
  expect(refused).toEndWith("review --fixed F1  # only after you have changed the code again");

  rig.write("a.ts", "mended\n");
  rig.model.willRead(listing(finding("F2"))).willRead(closing({ F2: "withdrawn" }));
  expect(await rig.ok("review", "--fixed", "F1")).toContain("Still listed: in spite of the hold");
  await rig.ok("review");
  expect(await rig.ok("report")).toContain("- Author: See line 3\n- Reviewer: Why F2 is withdrawn");
});
