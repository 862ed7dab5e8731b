// The real programs under test. The matrix picks others than the defaults through the CODEX_PANE_TEST_ variables.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const ROOT = join(import.meta.dir, "../..");
export const EXECUTABLE = process.env.CODEX_PANE_TEST_EXECUTABLE ?? join(ROOT, "dist/codex-pane");
export const TMUX = process.env.CODEX_PANE_TEST_TMUX ?? Bun.which("tmux");
export const GIT = process.env.CODEX_PANE_TEST_GIT ?? Bun.which("git");
export const SHELL = process.env.CODEX_PANE_TEST_SHELL ?? Bun.which("bash");
/** A `bwrap` to put on PATH, which Codex then prefers to its own. */
export const BWRAP = process.env.CODEX_PANE_TEST_BWRAP;
export const TMPDIR = process.env.CODEX_PANE_TEST_TMPDIR;
/** Whether the sandbox has the form for a Mac: on one, or where the matrix has built the executable as if for one. */
export const IS_MAC_FORM = process.platform === "darwin" || process.env.CODEX_PANE_TEST_MAC_FORM !== undefined;
export const PINNED_CODEX = require("../../package.json").devDependencies["@openai/codex"];
export const CODEX_VERSION = process.env.CODEX_PANE_TEST_CODEX ?? PINNED_CODEX;

/** The native binary of a Codex version, fetched from npm into .cache/ unless it is the pinned one. */
export function codexBinary(version = CODEX_VERSION) {
  if (version === CODEX_VERSION && process.env.CODEX_PANE_TEST_CODEX_BINARY)
    return process.env.CODEX_PANE_TEST_CODEX_BINARY;
  const folder = version === PINNED_CODEX ? ROOT : join(ROOT, ".cache", `codex-${version}`);
  if (folder !== ROOT && !findBinary(folder)) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "package.json"), "{}");
    Bun.spawnSync([process.execPath, "add", "--ignore-scripts", `@openai/codex@${version}`], { cwd: folder });
  }
  const binary = findBinary(folder);
  if (!binary) throw new Error(`Codex ${version} could not be installed`);
  return binary;
}

/** The bwrap that comes with the pinned Codex, on Linux. */
export function bwrapBinary() {
  return join(dirname(codexBinary(PINNED_CODEX)), "../codex-resources/bwrap");
}

/** Claude Code's native binary. The package's own launcher needs an install script, which we do not run. */
export function claudeBinary() {
  return join(ROOT, `node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`);
}

function findBinary(folder) {
  const scope = join(folder, "node_modules/@openai");
  if (!existsSync(scope)) return undefined;
  return [...new Bun.Glob("*/vendor/*/{bin,codex}/codex").scanSync({ cwd: scope, absolute: true })][0];
}
