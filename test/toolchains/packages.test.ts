// Installs by each package manager, from a registry of our own on loopback. Only the matrix runs them, since each one
// compiles the product.
import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { finding, listing } from "../support/answers.ts";
import { copyOfRepository, NPM, runnerFor } from "../support/installing.ts";
import { ROOT } from "../support/programs.ts";
import { serveDependencies } from "../support/registry.ts";
import { reviewing } from "../support/scenario.ts";

const PNPM = `${ROOT}/node_modules/@pnpm/exe.${process.platform}-${process.arch}/pnpm`;

/** Each puts the command in `prefix/bin`. */
const MANAGERS = {
  npm: (prefix) => [NPM, "install", "--global", "--prefix", prefix, "--no-audit", "--no-update-notifier"],
  pnpm: (prefix) => ["env", `PNPM_HOME=${prefix}`, PNPM, "add", "--global"],
  Bun: (prefix) => ["env", `BUN_INSTALL=${prefix}`, process.execPath, "add", "--global"],
};

const SOURCES = {
  "a tarball": async (rig, run) => `${rig.root}/${await run(NPM, "pack", "--pack-destination", rig.root, ROOT)}`,
  "a git URL": (rig) => `git+file://${copyOfRepository(rig)}`,
};

for (const [manager, install] of process.env.CODEX_PANE_TEST_NPM ? Object.entries(MANAGERS) : []) {
  for (const [name, source] of Object.entries(SOURCES)) {
    reviewing(`by ${manager} from ${name}, it reviews and ignores bunfig.toml`, async (rig) => {
      using registry = serveDependencies();
      const run = runnerFor(rig, registry);
      await run(...install(`${rig.root}/prefix`), await source(rig, run));

      rig.write("bunfig.toml", 'preload = ["./evil.ts"]\n');
      rig.write("evil.ts", `await Bun.write("${rig.root}/ran", "");\n`);
      rig.model.willRead(listing(finding("F1")));
      const installed = `${rig.root}/prefix/bin/codex-pane`;
      const reviewed = { code: 0, stdout: expect.stringContaining("needs-fixes (round 1") };
      expect(await rig.spawn([installed, "review"])).toMatchObject(reviewed);
      const { executable } = JSON.parse((await rig.spawn([installed, "install", "--json"])).stdout);
      expect(await rig.spawn([executable, "findings"])).toMatchObject(reviewed);
      expect(existsSync(`${rig.root}/ran`)).toBe(false);
    });
  }
}
