// Tries the steps of a review that `doctor` can take without a model.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Check, fail, ok, warn } from "../base/check.ts";
import { problemOf } from "../base/failure.ts";
import { draftBeside, removeFolder, stateFolder } from "../base/files.ts";
import { lastLines } from "../base/text.ts";
import { PROOF_MS } from "../base/timings.ts";
import { runConfined } from "../codex/sandbox.ts";
import { TESTED_VERSIONS } from "../codex/versions.ts";
import type { Checkout } from "../git/checkout.ts";
import { packObjects } from "../git/objects.ts";
import { git, withObjects } from "../git/run.ts";
import { ScratchRepository } from "../git/scratch.ts";

const UPGRADE = `npm install -g @openai/codex@${TESTED_VERSIONS[0]}`;

/** The trial proof prefers Node or Python, because a program may be unable to print even where the shell can. */
const PROOF = `if node --version >/dev/null 2>&1; then node -e 'console.log("printed by " + "Node"); process.exit(3)'
elif python3 --version >/dev/null 2>&1; then python3 -c 'print("printed by " + "Python"); exit(3)'
else echo "printed by the shell"; exit 3; fi`;

/** Maps each command to the files at the top of a checkout that show that the project needs it. */
const TOOLCHAINS: Record<string, string> = {
  "node --version": "package.json",
  "pnpm --version": "pnpm-lock.yaml",
  "yarn --version": "yarn.lock",
  "bun --version": "bun.lock bun.lockb",
  "python3 --version": "pyproject.toml setup.py requirements.txt",
  "uv --version": "uv.lock",
  "poetry --version": "poetry.lock",
  "go version": "go.mod",
  "cargo --version": "Cargo.toml",
  "ruby --version": "Gemfile",
  "java --version": "pom.xml build.gradle build.gradle.kts",
  "php --version": "composer.json",
  "swift --version": "Package.swift",
};

/** Stores a blob where a review stores its snapshots, then removes it. Throws the same errors as a review would. */
export async function storeSnapshot(checkout: Checkout): Promise<string> {
  const folder = draftBeside(checkout.git ? join(checkout.git.common, "codex-pane") : join(stateFolder(), "reviews"));
  try {
    using scratch = new ScratchRepository(checkout, []);
    const ids = await scratch.storeUnconverted([Buffer.from(crypto.randomUUID())]);
    await packObjects(scratch.repository, ids, folder);
    using reader = new ScratchRepository(checkout, []);
    await git(withObjects(reader.repository, [folder]), ["cat-file", "blob", ...ids]);
    return "can be stored";
  } finally {
    if (existsSync(folder)) removeFolder(folder);
  }
}

/**
 * Runs a trial proof in the checkout itself. If `mustRun` is false, a sandbox that cannot start is only a warning,
 * because a review can continue without it.
 */
export async function checkProofs(root: string, { mustRun }: { mustRun: boolean }): Promise<Check> {
  const result = await runConfined(root, PROOF, { timeoutMs: PROOF_MS }).catch(problemOf);
  if ("cause" in result) return { name: "proofs", status: "fail", problem: result };
  const program = /^printed by (.+)$/m.exec(result.output)?.[1];
  if (result.is === "exited" && result.code === 3 && program) return ok("proofs", `one ran with ${program}`);
  const what = {
    exited: "their output or exit code is lost",
    "timed-out": "none ends in time",
    "not-run": "none can run",
  };
  const detail = `${what[result.is]}\n${lastLines(result.output, 3)}`;
  return (mustRun || result.is !== "not-run" ? fail : warn)("proofs", detail, `mend that, or ${UPGRADE}`);
}

/** Asks each program that the checkout seems to need for its version, running it the way a proof would. */
export async function checkToolchains(root: string): Promise<Check[]> {
  const isUsed = (files: string): boolean => files.split(" ").some((file) => existsSync(join(root, file)));
  const commands = Object.keys(TOOLCHAINS).filter((command) => isUsed(TOOLCHAINS[command] ?? ""));
  if (commands.length === 0) return [];
  const script = commands.map((command) => `${command} >/dev/null && echo "works: ${command}"`).join("\n");
  const { output } = await runConfined(root, script, { timeoutMs: PROOF_MS });
  const programs = (list: string[]): string => list.map((command) => command.split(" ")[0]).join(", ");
  const failing = commands.filter((command) => !output.includes(`works: ${command}`));
  if (failing.length === 0) return [ok("toolchains", `the sandbox runs ${programs(commands)}`)];
  const detail = `the sandbox cannot run ${programs(failing)}\n${lastLines(output.replace(/^works: .*$/gm, ""), 3)}`;
  return [warn("toolchains", detail, "install it, or add the folders and variables that it needs to CODEX_PANE_ALLOW")];
}
