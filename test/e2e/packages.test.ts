// The ways to install, each outside the checkout. Dependencies come from a registry of our own on loopback.
import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { finding, listing } from "../support/answers.ts";
import { bash, runClaude, scriptClaude } from "../support/claude-model.ts";
import { claudeBinary, ROOT } from "../support/programs.ts";
import { serveDependencies } from "../support/registry.ts";
import { reviewing } from "../support/scenario.ts";

const NPM = Bun.which("npm");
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

/** So that what is tested is the working tree, and not the last commit. */
function copyOfRepository(rig) {
  const copy = `${rig.root}/source`;
  const files = "git -c safe.directory='*' ls-files -co --exclude-standard";
  rig.sh(`mkdir ${copy}; ${files} | tar -cf - -T - | tar -xf - -C ${copy}`, ROOT);
  rig.sh("git init -q; git add .; git commit -qm all", copy);
  return copy;
}

function runnerFor(rig, registry) {
  Object.assign(rig.env, {
    PATH: `${rig.env.PATH}:${rig.root}/prefix/bin:${dirname(NPM)}:${dirname(Bun.which("node"))}`,
    npm_config_registry: registry.url,
  });
  rig.write(`${rig.home}/.npmrc`, `registry=${registry.url}\n`);
  return async (...argv) => {
    const { code, stdout, stderr } = await rig.spawn(argv, { cwd: rig.root, stdin: "" });
    if (code !== 0) throw new Error(`${argv.join(" ")}: ${stdout}${stderr}`);
    return stdout.trim();
  };
}

for (const [manager, install] of Object.entries(MANAGERS)) {
  for (const [name, source] of Object.entries(SOURCES)) {
    reviewing(`by ${manager} from ${name}, it reviews and ignores bunfig.toml`, { skip: !NPM }, async (rig) => {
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

reviewing("from this repository as a marketplace, Claude Code gets a review", { skip: !NPM }, async (rig) => {
  using registry = serveDependencies();
  const run = runnerFor(rig, registry);
  await run(claudeBinary(), "plugin", "marketplace", "add", copyOfRepository(rig));
  await run(claudeBinary(), "plugin", "install", "codex-pane@codex-pane");

  const commandIn = (request) => /stands for `([^`]+)`/.exec(JSON.stringify(request))[1];
  rig.model.willRead(listing(finding("F1")));
  using claude = scriptClaude([
    { name: "Skill", input: { skill: "codex-pane:codex-pane" } },
    (request) => bash(`${commandIn(request)} review`),
    { name: "Write", input: { file_path: `${rig.repo}/auth.ts`, content: "export const key = 1;\n" } },
    "Reviewed.",
  ]);
  expect((await runClaude(rig, claude, "--allowedTools", "Skill,Write")).stdout).toBe("Reviewed.\n");
  expect(claude.results()[2]).toContain(`Next: ${commandIn(claude.requests[1])} review --fixed F1`);
  expect(JSON.stringify(claude.requests[3])).toContain("security-sensitive");
});
