// The way in, as a command. None of this needs a sandbox.
import { expect } from "bun:test";
import { readdirSync } from "node:fs";
import { scenario } from "../support/scenario.ts";

function inCopy(rig, words, { scratch = rig.root, ...options } = {}) {
  return rig.cli("in-copy", "--", ...words, { env: { CODEX_PANE_SCRATCH: scratch }, stdin: "", ...options });
}

scenario("the command is one word, several or stdin, and always starts at the copy's root", async (rig) => {
  rig.write("deep/b.ts", "");
  expect(await inCopy(rig, ["ls\necho oops >&2; exit 7"], { cwd: `${rig.repo}/deep` })).toEqual({
    code: 7,
    stdout: "a.ts\ndeep\noops\n",
    stderr: "",
  });
  expect((await inCopy(rig, ["echo", "it's $HOME", "--json", "--help"])).stdout).toBe("it's $HOME --json --help\n");
  expect((await inCopy(rig, [], { stdin: "cat\necho 'é'" })).stdout).toBe("é\n");
  expect((await inCopy(rig, ["wc -l | tr -d ' '"], { stdin: "1\n2\n" })).stdout).toBe("2\n");
  expect((await inCopy(rig, ["kill -9 $$"])).code).toBe(137);
  expect((await inCopy(rig, [])).stderr).toContain("in-copy takes a command");
  expect(await rig.ok("--help")).not.toContain("in-copy");
});

scenario("with nowhere to put the copy, the command does not run", async (rig) => {
  const { code, stdout, stderr } = await inCopy(rig, ["echo ran"], { scratch: rig.write("../file", "") });
  expect(code).toBe(1);
  expect(stdout).toBe("");
  expect(stderr).toContain("The checkout could not be copied");
});

scenario("each run deletes the copies of earlier runs, and of killed ones", async (rig) => {
  const copies = `${rig.root}/codex-pane-copies`;
  rig.sh(`mkdir -p ${copies}; cd ${copies}; mkdir copy-killed copy-running spent-1 spent-2 spent-3`);
  rig.sh(`touch -t 202001010000 ${copies}/copy-killed`);
  expect((await inCopy(rig, ["true"])).code).toBe(0);
  expect(readdirSync(copies).toSorted()).toEqual([
    "CACHEDIR.TAG",
    "copy-running",
    expect.stringMatching(/^spent-\w{6}$/),
  ]);
});
