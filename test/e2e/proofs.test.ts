// A finding's proof is run by the tool, in the real sandbox.
import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { finding, listing } from "../support/answers.ts";
import { BUG, proofsOf, proved, raise } from "../support/proofs.ts";
import { reviewing } from "../support/scenario.ts";

reviewing("a new proof is reproduced, not reproduced or inconclusive, and its finding stands", async (rig) => {
  const first = await raise(rig, BUG, proved("F2", "true"), proved("F3", "echo other; false"), finding("F4"));
  expect(proofsOf(first)).toEqual(["reproduced", "not-reproduced", "inconclusive", undefined]);
  expect(first.findings.map(({ status }) => status)).toEqual(["open", "open", "open", "open"]);
  expect(await rig.ok("findings")).toContain(
    "  Proof (reproduced): ! grep changed a.ts\n  Output: export const a = 'changed';",
  );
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
  await rig.until(() => rig.sh(`ls ${rig.workFolder}/proofs`) === "");
  await rig.until(() => !rig.sh("ps -A -o args=").includes(mark));
});

reviewing("a proof that prints 2 MB keeps its exit code", async (rig) => {
  const flood = "yes changed | head -c 2000000";
  const result = await raise(rig, proved("F1", flood), proved("F2", `${flood}; exit 7`));
  expect(proofsOf(result)).toEqual(["not-reproduced", "reproduced"]);
});

reviewing("a proof that hangs ends with the call's time limit", async (rig) => {
  const mark = `sleep 7${process.pid}`;
  await raise(rig, proved("F1", `grep changed a.ts && exit 1; ${mark}`));
  rig.write("a.ts", "export const a = 'mended';\n");
  const { code, error } = await rig.json("review", "--fixed", "F1", "--timeout", "5");
  expect(code).toBe(3);
  expect(error.message).toContain("proof of F1");
  await rig.until(() => !rig.sh("ps -A -o args=").includes(mark));
});

reviewing("a proof ends when its caller is killed", async (rig) => {
  const mark = `sleep 8${process.pid}`;
  const isRunning = () => rig.sh("ps -A -o args=").split("\n").includes(mark);
  rig.model.willRead(listing(proved("F1", mark)));
  const killed = rig.cli("review");
  await rig.until(isRunning);
  killed.child.kill("SIGKILL");
  await rig.until(() => !isRunning());
  await rig.until(() => rig.sh(`ls ${rig.workFolder}/proofs`) === "");
  expect(await rig.json("gate")).toMatchObject({ code: 6, findings: [{ id: "F1" }] });
});
