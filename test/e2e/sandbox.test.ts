// What a command gets in the real sandbox, as a proof and as the reviewer's own. The matrix varies the machine.
import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { quote } from "../../src/base/shell.ts";
import { listing } from "../support/answers.ts";
import { asProof, asReviewer, copiesIn, fingerprint, WAY_IN, withProofs } from "../support/in-copy.ts";
import { reviewing } from "../support/scenario.ts";

const NODE = `export PATH="$PATH:${dirname(Bun.which("node"))}"`;
const EXPORTS = "export RUSTUP_HOME=/opt/rustup NPM_TOKEN=hunter2 DATABASE_URL=postgres://me:hunter2@localhost/db";

const PROBE = `set -o pipefail; false | true; echo "pipefail $?"
echo "rustup $RUSTUP_HOME, secrets [$NPM_TOKEN$DATABASE_URL]"
cat >written.txt <<'TEXT'
it's "quoted", $not expanded
TEXT
cat written.txt; ls -A | tr '\\n' ' '; echo
git status --short --untracked-files=no; git log --format=%s
node -e 'console.log("from Node")'
node -e 'require("child_process").exec("node -p 6*7", (_, out) => console.log("from its child", out.trim()))'
node -p 'require("child_process").execSync("cat", { input: "through execSync" }).toString()'
exit 3`;
const PROBED = `pipefail 1
rustup /opt/rustup, secrets []
it's "quoted", $not expanded
.git a.ts written.txt 
 M a.ts
first
from Node
from its child 42
through execSync`;

reviewing("a command does the same for the reviewer and as a proof", { rc: `${NODE}\n${EXPORTS}` }, async (rig) => {
  rig.write(".env", "hunter2");
  const before = fingerprint(rig);
  rig.model.willRead(listing());
  await rig.ok("review");
  expect(copiesIn(rig)).toEqual([]);

  const output = await asReviewer(rig, `${WAY_IN} ${quote(PROBE)}`);
  expect(output).toContain(PROBED);
  expect(output).toMatch(/code:? 3/);
  expect(await asReviewer(rig, `${WAY_IN} <<'END'\n${PROBE}\nEND`)).toContain(PROBED);

  rig.model.willRead(listing(...withProofs([PROBE, PROBED], [`${WAY_IN} ${quote(PROBE)}`, PROBED])));
  const { findings } = await rig.json("review", "--new");
  expect(findings.map(({ proof }) => proof)).toMatchObject([{ status: "reproduced" }, { status: "reproduced" }]);
  expect(fingerprint(rig)).toBe(before);
});

const PYTHON = Bun.which("python3", { PATH: "/usr/bin:/opt/homebrew/bin" });

reviewing(
  "programs that talk to their own children and threads work in a proof",
  { rc: NODE, skip: !PYTHON },
  async (rig) => {
    rig.write("echo.js", 'process.stdin.on("data", (data) => console.log("read", String(data)));\n');
    rig.write(
      "parent.js",
      'require("child_process").execFile("node", ["echo.js"], (_, out) => console.log(out)).stdin.end("it");\n',
    );
    // This is how the command `tsx` begins.
    rig.write("tsx.js", 'require("net").createServer().listen("/tmp/tsx-0/1.pipe", () => console.log("runs"));\n');
    rig.write("own/sitecustomize.py", "print('customized', end=' ')\n");
    rig.write(
      "thread.py",
      `import asyncio, time
async def main():
    started = time.time()
    await asyncio.wait_for(asyncio.get_running_loop().run_in_executor(None, time.sleep, 0.05), 30)
    print("woken" if time.time() - started < 30 else "late")
asyncio.run(main())
`,
    );
    const proofs = withProofs(
      ["node parent.js; false", "read it"],
      ["node tsx.js; false", "runs"],
      [`PYTHONPATH="$PYTHONPATH:own" ${quote(PYTHON)} thread.py; false`, "customized woken"],
    );
    rig.model.willRead(listing(...proofs));
    const { findings } = await rig.json("review");
    expect(findings.map(({ proof }) => proof)).toMatchObject(proofs.map(() => ({ status: "reproduced" })));
  },
);

const ZSH = Bun.which("zsh");

reviewing("a here-document works in the reviewer's own zsh", { skip: !ZSH }, async (rig) => {
  // Codex takes the account's shell, whatever SHELL says.
  expect(await asReviewer(rig, `${ZSH} -c 'cat <<END\nzsh $((6 * 7))\nEND'`)).toContain("zsh 42");
});

reviewing("proofs do not see each other's writes, and a later one sweeps what a killed one left", async (rig) => {
  const leftOver = dirname(rig.write(`${rig.workFolder}/proofs/0/file`, ""));
  rig.sh(`touch -t 202001010000 ${leftOver}`);
  const places = '. "$TMPDIR" "$XDG_CACHE_HOME" "$npm_config_cache"';
  const command = `for place in ${places}; do mkdir -p "$place"; mkdir "$place/mine" || exit; done; echo alone; false`;
  rig.model.willRead(listing(...withProofs(...Array(6).fill([command, "alone"]))));
  const { findings } = await rig.json("review");
  expect(findings.map(({ proof }) => proof.status)).toEqual(Array(6).fill("reproduced"));
  expect(existsSync(leftOver)).toBe(false);
  await rig.until(() => copiesIn(rig).length === 0);
});

reviewing("the cache that proofs share has its mount points before any sandbox could make one", async (rig) => {
  const caches = `${rig.home}/.local/state/codex-pane/caches`;
  rig.wrapCodex(`case "$*" in *in-copy*) ls -A ${caches}/* >~/before ;; esac; exec "$REAL" "$@"`);
  rig.model.willRead(listing(...withProofs(['ls -A "$(dirname "$GOCACHE")"; false', ".git"])));
  const [{ proof }] = (await rig.json("review")).findings;
  expect(proof.status).toBe("reproduced");
  expect(rig.read(`${rig.home}/before`).split("\n")).toContainValues(proof.output.split("\n"));
});

reviewing("no folder on the way to a copy is hidden, since web servers would refuse its files", async (rig) => {
  const command = 'pwd -P; echo "$TMPDIR"';
  expect(await asProof(rig, command)).toMatch(/^(?!.*\/\.)\/.*\/repo\n/s);
  expect(await asReviewer(rig, `${WAY_IN} ${quote(command)}`)).toMatch(/^(?!.*\/\.).*\/repo\n/s);
});
