// A finding's proof is run by the tool, in the real sandbox.
import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { closing, finding, judgment, listing } from "../support/answers.ts";
import { reviewing } from "../support/scenario.ts";

const proved = (id, command, shows = "changed") => finding(id, { repro: { command, shows } });
const BUG = proved("F1", "! grep changed a.ts");
const proofsOf = ({ findings }) => findings.map(({ proof }) => proof?.status);

async function raise(rig, ...findings) {
  rig.model.willRead(listing(...findings));
  return rig.json("review");
}

reviewing("a new proof is reproduced, not reproduced or inconclusive, and its finding stands", async (rig) => {
  const first = await raise(rig, BUG, proved("F2", "true"), proved("F3", "echo other; false"), finding("F4"));
  expect(proofsOf(first)).toEqual(["reproduced", "not-reproduced", "inconclusive", undefined]);
  expect(first.findings.map(({ status }) => status)).toEqual(["open", "open", "open", "open"]);
  expect(await rig.ok("findings")).toContain(
    "  Proof (reproduced): ! grep changed a.ts\n  Output: export const a = 'changed';",
  );
});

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
  expect(rig.model.messages[1]).toContain("The proof now: passes");
});

reviewing("a proof that now fails in another way goes to the reviewer, with its output", async (rig) => {
  await raise(rig, proved("F1", "cat a.ts; false"));
  rig.write("a.ts", "otherwise\n");
  rig.model.willRead(listing());
  expect(await rig.json("review", "--fixed", "F1")).toMatchObject({
    verdict: "clean",
    findings: [{ proof: { status: "inconclusive" } }],
  });
  expect(rig.model.messages[1]).toContain("is inconclusive, with this output: otherwise");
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

reviewing("--no-proofs runs none, and with no sandbox none runs outside it", async (rig) => {
  const outsider = proved("F1", `touch ${rig.root}/ran; echo changed; false`);
  rig.model.willRead(listing(outsider)).will(listing(outsider));
  expect(await rig.ok("review", "--no-proofs")).toEndWith("Next: codex-pane review --no-proofs --fixed F1");
  expect(proofsOf(await rig.json("findings"))).toEqual([undefined]);
  rig.wrapCodex('echo "bwrap: changed its mind"; exit 1');
  expect(proofsOf(await rig.json("review"))).toEqual(["inconclusive"]);
  expect(existsSync(`${rig.root}/ran`)).toBe(false);
});

reviewing("whatever a proof does ends within the limits, and leaves nothing behind", async (rig) => {
  for (const path of [".env", "../home/.ssh/id"]) rig.write(path, "hunter2\n");
  const mark = `sleep 9${process.pid}`;
  const commands = [
    `(setsid ${mark} &); ${mark} & echo changed; false`,
    "yes changed | head -c 9000000; false",
    'touch written ../ran; mkdir -m 0 "$TMPDIR/locked"; echo changed; false',
    "cat .env ~/.ssh/id; env | grep KEY; echo changed; false",
  ];
  rig.model.willRead(listing(...commands.map((command, index) => proved(`F${index + 1}`, command))));
  const result = await rig.json("review", { env: { API_KEY: "hunter2" } });
  expect(proofsOf(result)).toEqual(["reproduced", "reproduced", "reproduced", "reproduced"]);
  expect(JSON.stringify(result)).not.toContain("hunter2");
  expect(JSON.stringify(result).length).toBeLessThan(10_000);
  expect(rig.sh("ls . ..")).not.toMatch(/written|ran/);
  await rig.until(() => rig.sh("ls ../home/.local/state/codex-pane/scratch | wc -l").trim() === "1");
  await rig.until(() => !rig.sh("ps -A -o args=").includes(mark));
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
  expect(refused).toContain("Held: See line 3");
  expect(refused).not.toContain("Still listed");
  expect(refused).toEndWith("review --fixed F1");

  rig.write("a.ts", "mended\n");
  rig.model.willRead(listing(finding("F2"))).willRead(closing({ F2: "withdrawn" }));
  expect(await rig.ok("review", "--fixed", "F1")).toContain("Still listed: in spite of the hold");
  await rig.ok("review");
  expect(await rig.ok("report")).toContain("- Author: See line 3\n- Reviewer: Why F2 is withdrawn");
});

reviewing("a proof that prints a lot does not fail for that", async (rig) => {
  rig.model.willRead(listing(proved("F1", "yes changed | head -c 900000")));
  expect(proofsOf(await rig.json("review"))).toEqual(["not-reproduced"]);
});

reviewing("a proof ends when its caller is killed", async (rig) => {
  const mark = `sleep 8${process.pid}`;
  const isRunning = () => rig.sh("ps -A -o args=").split("\n").includes(mark);
  rig.model.willRead(listing(proved("F1", mark)));
  const killed = rig.cli("review");
  await rig.until(isRunning);
  killed.child.kill("SIGKILL");
  await rig.until(() => !isRunning());
  await rig.until(() => rig.sh("ls ../home/.local/state/codex-pane/scratch | wc -l").trim() === "1");
  expect(await rig.json("gate")).toMatchObject({ code: 6, findings: [{ id: "F1" }] });
});
