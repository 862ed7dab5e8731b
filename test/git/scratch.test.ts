import { afterEach, beforeEach, expect, test } from "bun:test";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, utimesSync } from "node:fs";

const CALL = `
  import { ScratchRepository } from "${import.meta.dir}/../../src/git/scratch.ts";
  using scratch = new ScratchRepository({ root: "/" }, []);
  console.log("made");
  await Bun.stdin.text();
`;

let folder: string;
beforeEach(() => {
  folder = mkdtempSync("/var/tmp/cwc-");
});
afterEach(() => rmSync(folder, { recursive: true }));

/** A process that holds a scratch repository until its stdin closes. */
async function startCall() {
  const call = Bun.spawn([process.execPath, "-e", CALL], { env: { TMPDIR: folder, HOME: folder }, stdin: "pipe" });
  await call.stdout.getReader().read();
  return call;
}

async function finish(call) {
  await call.stdin.end();
  await call.exited;
}

const ours = () => readdirSync(folder).filter((name) => name.startsWith("codex-pane-"));

test("a later call sweeps a killed call's folder, and spares a living call's", async () => {
  const living = await startCall();
  const ofLiving = ours();
  const killed = await startCall();
  killed.kill("SIGKILL");
  await killed.exited;
  expect(ours()).toHaveLength(2);

  await finish(await startCall());
  const left = ours();
  await finish(living);
  expect(left).toEqual(ofLiving);
});

test("a folder of another container goes only when it is old, and a user's never", async () => {
  const [recent, old, users] = ["00000000-4000000-recent", "00000000-1-oldone", "master"].map(
    (end) => `codex-pane-${end}`,
  );
  for (const name of [recent, old, users]) mkdirSync(`${folder}/${name}`);
  for (const name of [old, users]) utimesSync(`${folder}/${name}`, 0, 0);

  await finish(await startCall());
  expect(ours().sort()).toEqual([recent, users]);
});
