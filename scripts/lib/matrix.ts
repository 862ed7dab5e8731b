import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { OLDEST_VERSION, TESTED_VERSIONS } from "../../src/codex/versions.ts";
import { codexBinary, PINNED_CODEX, ROOT } from "../../test/support/programs.ts";
import { repeatFailures, runSuite } from "./suite.ts";

const SHELLS = ["bash", "zsh", "fish"];
const TMUXES = ["3.2a", "3.3a", "3.6a", "3.7c"];
const MAIN_PATH = "test/e2e/round.test.ts";
const SANDBOX = "test/e2e/sandbox.test.ts";
const ISOLATION = "test/e2e/isolation.test.ts";
const CONFINEMENT = "test/e2e/confinement.test.ts";
/**
 * The Mac's row runs its programs from here. If they lay in a checkout under /tmp, the sandbox would have to hide /tmp
 * entry by entry, and every temporary file of another test would relaunch the pane.
 */
const OUTSIDE_TMP = "/var/tmp";
/** Rows for what only some machines have. `extras` names the variables that the tests read, and finds each value. */
const MACHINES = [
  { codex: OLDEST_VERSION, tests: [SANDBOX, ISOLATION] },
  {
    extras: { EXECUTABLE: buildAsIfForMac, CODEX_BINARY: copyCodex, MAC_FORM: () => "1" },
    tests: [MAIN_PATH, ISOLATION, CONFINEMENT],
  },
  { extras: { MICROMAMBA: () => Bun.which("micromamba") }, tests: ["test/toolchains/in-home.test.ts"] },
  { extras: { GIT: findNewGit }, tests: ["test/rounds/reftable.test.ts"] },
  { extras: { PRE_COMMIT: () => Bun.which("pre-commit") }, tests: ["test/toolchains/hook-managers.test.ts"] },
  { extras: { BWRAP: findBwrap }, tests: [MAIN_PATH, SANDBOX, ISOLATION] },
  { extras: { TMPDIR: () => temporaryFolder("/dev/shm") }, tests: [MAIN_PATH, SANDBOX] },
  { extras: { GO: () => Bun.which("go") }, tests: ["test/toolchains/compiled.test.ts"] },
  { extras: { CARGO: () => Bun.which("cargo") }, tests: ["test/toolchains/compiled.test.ts"] },
  { extras: { NPM: () => Bun.which("npm") }, tests: ["test/toolchains/packages.test.ts"] },
];
const HELP = `Usage: scripts/matrix [--quick] [--codex VERSION] [--tmux VERSION] [--shell NAME] [TEST_FILE...]

With no flag, runs the main path on every combination of Codex ${TESTED_VERSIONS.join(", ")}; ${SHELLS.join(", ")}; and
tmux ${TMUXES.join(", ")}. Then it runs all end-to-end tests on each Codex and each tmux. Other rows have
the Mac's form of the sandbox, toolchains under the home folder, the system's bwrap, TMPDIR on another file system,
a git with reftables, projects in Go and Rust, and installs by npm, pnpm and Bun.

  --quick   The main path only, and with no other flag, once for each shell, and those other rows
  --codex   All end-to-end tests on any version that npm has, "latest" too. A range, such as
            0.154.0..0.177.3, runs the main path on the last patch of each minor release
  --tmux    All end-to-end tests on a tmux: the system's, or one that scripts/lib/tmux.sh can get
  --shell   The same for a login shell`;

const text = { type: "string" };
const options = { quick: { type: "boolean" }, help: { type: "boolean" }, codex: text, tmux: text, shell: text };
const { values: flags, positionals: files } = parseArgs({ options, allowPositionals: true });
if (flags.help) {
  console.log(HELP);
  process.exit(0);
}

const systemTmux = Bun.spawnSync(["tmux", "-V"]).stdout.toString().trim().replace("tmux ", "");
const rows = [];
const allFailures = [];
for (const { codex = PINNED_CODEX, shell = "bash", tmux = systemTmux, extras = {}, tests } of plan()) {
  const name = [`Codex ${codex}`, shell, `tmux ${tmux}`, ...Object.keys(extras), tests.join(" ")].join(", ");
  const programs = { CODEX: findCodex(codex), SHELL: Bun.which(shell), TMUX: findTmux(tmux) };
  for (const [key, find] of Object.entries(extras)) programs[key] = find();
  const missing = Object.keys(programs).filter((key) => !programs[key]);
  if (missing.length > 0) {
    rows.push(`skipped  ${name}: no such ${missing.join(", ").toLowerCase()} here`);
    // What was asked for by name must not pass by being absent.
    if (flags.codex || flags.tmux || flags.shell) process.exitCode = 1;
    continue;
  }
  const env = Object.fromEntries(Object.entries(programs).map(([key, value]) => [`CODEX_PANE_TEST_${key}`, value]));
  const { passed, failed, skipped, failures } = await runSuite(["--only-failures", ...tests], env);
  allFailures.push(...failures);
  rows.push(`${failed ? "FAILED " : "ok     "}  ${name}: ${failed} of ${passed + failed} failed, ${skipped} skipped`);
  if (failed) process.exitCode = 1;
}
console.log(`\n${rows.join("\n")}`);
repeatFailures(allFailures);

function plan() {
  const all = files.length > 0 ? files : ["test/e2e"];
  const tests = files.length > 0 ? files : [MAIN_PATH];
  if (flags.codex?.includes(".."))
    return releasesIn(...flags.codex.split("..")).map((codex) => ({ ...flags, codex, tests }));
  if (flags.codex || flags.tmux || flags.shell) return [{ ...flags, tests: flags.quick ? tests : all }];
  const machines = files.length > 0 ? [] : MACHINES;
  if (flags.quick)
    return SHELLS.map((shell, i) => ({
      codex: TESTED_VERSIONS[i % TESTED_VERSIONS.length],
      shell,
      tmux: TMUXES[i],
      tests,
    })).concat(machines);
  return [
    ...TESTED_VERSIONS.flatMap((codex) =>
      SHELLS.flatMap((shell) => TMUXES.map((tmux) => ({ codex, shell, tmux, tests }))),
    ),
    ...TESTED_VERSIONS.slice(1).map((codex) => ({ codex, tests: all })),
    ...TMUXES.map((tmux) => ({ tmux, tests: all })),
    ...machines,
  ];
}

function releasesIn(first, last) {
  const { stdout } = Bun.spawnSync([process.execPath, "info", "@openai/codex", "versions", "--json"]);
  const inRange = JSON.parse(stdout).filter((version) => Bun.semver.satisfies(version, `${first} - ${last}`));
  const byMinor = new Map(
    inRange.toSorted(Bun.semver.order).map((version) => [version.replace(/\.\d+$/, ""), version]),
  );
  if (byMinor.size === 0) throw new Error(`npm has no Codex from ${first} to ${last}`);
  return [...byMinor.values()];
}

/** The exact version that a name such as `latest` stands for. */
function findCodex(name) {
  try {
    return Bun.spawnSync([codexBinary(name), "--version"], { env: { HOME: "/nonexistent" } })
      .stdout.toString()
      .trim()
      .split(" ")
      .at(-1);
  } catch {
    return undefined;
  }
}

function findTmux(version) {
  if (version === systemTmux) return Bun.which("tmux");
  const prefix = join(ROOT, ".cache", `tmux-${version}`);
  const path = join(prefix, "bin/tmux");
  if (!existsSync(path)) Bun.spawnSync(["sh", join(ROOT, "scripts/lib/tmux.sh"), version, prefix]);
  return existsSync(path) ? path : undefined;
}

function findNewGit() {
  const prefix = join(ROOT, ".cache", "git");
  const path = join(prefix, "bin/git");
  const install = [
    "micromamba",
    "create",
    "-qy",
    "-p",
    prefix,
    "--override-channels",
    "-c",
    "conda-forge",
    "git>=2.45",
  ];
  if (!existsSync(path) && Bun.which("micromamba")) Bun.spawnSync(install);
  return existsSync(path) ? path : undefined;
}

function findBwrap() {
  if (process.platform !== "linux") return undefined;
  const prefix = join(ROOT, ".cache", "bwrap");
  const path = Bun.which("bwrap") ?? join(prefix, "usr/bin/bwrap");
  if (!existsSync(path)) Bun.spawnSync(["sh", join(ROOT, "scripts/lib/bwrap.sh"), prefix]);
  return existsSync(path) ? path : undefined;
}

/** Builds an executable for Linux that takes itself to be on a Mac, and so gives Codex the Mac's form of the profile. */
function buildAsIfForMac() {
  if (process.platform !== "linux") return undefined;
  const file = join(temporaryFolder(OUTSIDE_TMP), "codex-pane");
  const flags = ["--compile", "--no-compile-autoload-bunfig", "--no-compile-autoload-dotenv", `--outfile=${file}`];
  const build = [process.execPath, "build", "src/main.ts", '--define=process.platform="darwin"', ...flags];
  if (!Bun.spawnSync(build, { cwd: ROOT }).success) throw new Error("The executable for the Mac's form was not built.");
  return file;
}

function copyCodex() {
  const folder = temporaryFolder(OUTSIDE_TMP);
  cpSync(join(dirname(codexBinary()), ".."), folder, { recursive: true });
  return join(folder, "bin/codex");
}

function temporaryFolder(parent) {
  if (!existsSync(parent)) return undefined;
  const folder = mkdtempSync(join(parent, "codex-pane-test-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
