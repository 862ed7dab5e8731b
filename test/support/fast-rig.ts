// One world for one test of git and the ledger. The commands run in this process, with no tmux and no Codex.
import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { toJson } from "../../src/base/json.ts";
import { withoutControls } from "../../src/base/text.ts";
import { readArguments } from "../../src/cli/arguments.ts";
import { COMMANDS } from "../../src/cli/commands/index.ts";
import { execute, failedOutcome, newContext } from "../../src/cli/execute.ts";
import { shellVoice } from "../../src/cli/wording/voice.ts";
import { layFiles } from "../../src/sandbox/proof-folder.ts";
import { GIT } from "./programs.ts";
import { runInBash, ScriptedReviewer } from "./scripted-reviewer.ts";
import { World } from "./world.ts";

const KILLED = { code: 137, stdout: "", stderr: "" };
/** The files of the first repository that was made, as `[path, content]`. Writing them is faster than running git. */
const template = [];

/** The product reads the process's variables and folder, so only one such rig can be in use at a time. */
export class FastRig extends World {
  env = {
    HOME: this.home,
    // Bun keeps the home folder that it started with, so whatever has a default under it is named.
    XDG_STATE_HOME: `${this.home}/.local/state`,
    CODEX_HOME: `${this.home}/.codex`,
    CLAUDE_CONFIG_DIR: `${this.home}/.claude`,
    TMPDIR: `${this.root}/tmp`,
    PATH: `${dirname(GIT)}:/usr/bin:/bin`,
    LANG: "C.UTF-8",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_TEMPLATE_DIR: `${this.root}/template`,
  };
  model = new ScriptedReviewer(this.env);
  /** The command of each proof that was to be run. */
  proofs = [];
  /** It stands in for the sandbox, and a test may put another in its place. */
  runProof = async (command, { timeoutMs, files = [] } = {}, root = this.repo) => {
    if (files.length === 0) return runInBash(command, root, this.env, timeoutMs);
    const copy = join(this.root, `copy-${crypto.randomUUID()}`);
    cpSync(root, copy, { recursive: true, verbatimSymlinks: true });
    layFiles(copy, files);
    return runInBash(command, copy, this.env, timeoutMs);
  };
  #outside = { env: { ...process.env }, cwd: process.cwd(), argv0: process.argv0 };

  constructor(parent) {
    super(parent);
    for (const folder of ["tmp", "template/info", "template/hooks"])
      mkdirSync(join(this.root, folder), { recursive: true });
    this.repo = this.#copyRepo("repo");
    enter({ env: this.env, cwd: this.repo, argv0: "codex-pane" });
  }

  /**
   * Runs a command as `main.ts` does, and gives `{ code, stdout, stderr }`. A last argument that is an object has options:
   *   env, cwd, stdin   as for a process; calls that overlap must agree in the first two
   *   killAt            a moment of the reviewer's, or "proof", or the number of one: there the call stops for ever
   *   at                a function that is awaited at each such moment
   *   realReviewer      the reviewers are the product's own, and find no pane
   */
  async cli(...argv) {
    const { env, cwd = this.repo, killAt, at, ...options } = typeof argv.at(-1) === "object" ? argv.pop() : {};
    const killed = Promise.withResolvers();
    let moments = 0;
    const reach = async (moment) => {
      await at?.(moment);
      if (killAt !== moments++ && killAt !== moment) return;
      killed.resolve(KILLED);
      await new Promise(() => {});
    };
    enter({ env: { ...this.env, ...env }, cwd });
    return Promise.race([this.#run(argv, reach, options), killed.promise]);
  }

  /** Runs a command line that a command has printed, such as what follows `Next:`. */
  follow(line, options = {}) {
    const words = this.sh(line.replace(/^codex-pane /, "printf '%s\\0' ")).split("\0");
    return this.cli(...words.slice(0, -1), options);
  }

  [Symbol.dispose]() {
    enter(this.#outside);
    this.remove();
  }

  #copyRepo(name) {
    const repo = join(this.root, name);
    if (template.length > 0) {
      for (const [path, content] of template) this.write(join(repo, path), content);
      for (const folder of ["info", "hooks"]) mkdirSync(join(repo, ".git", folder), { recursive: true });
    } else {
      const paths = new Bun.Glob("**").scanSync({ cwd: this.makeRepo(name), dot: true });
      for (const path of paths) template.push([path, readFileSync(join(repo, path))]);
    }
    return repo;
  }

  async #run(argv, reach, { stdin = "", realReviewer }) {
    const command = (await COMMANDS.get(argv[0])()).default;
    const { flags, words, mistake } = readArguments(command, argv.slice(1));
    const voice = shellVoice(argv);
    let stderr = "";
    const say = (text) => {
      stderr += `codex-pane: ${withoutControls(text)}\n`;
    };
    const debug = (text) => this.#outside.env.CODEX_PANE_DEBUG && console.error(text);
    const context = { ...newContext({ info: say, warn: say, debug, progress() {} }), tmux: noTmuxServer };
    const standIns = {
      reviewer: (...args) => (realReviewer ? undefined : this.model.reviewer(...args, reach)),
      sandbox: (root) => async (proof, limits) => {
        await reach("proof");
        this.proofs.push(proof);
        return this.runProof(proof, limits, root);
      },
    };
    const { exitCode, text, json, error } = mistake
      ? failedOutcome({ cause: "usage", message: mistake }, voice)
      : await execute(command, { flags, words, context, voice, stdin, standIns });
    if (error) say(error);
    const printed = withoutControls(flags.json ? toJson(json) : text);
    return { code: exitCode, stdout: printed.replace(/[^\n]$/, "$&\n"), stderr };
  }
}

function enter({ env, cwd, argv0 = process.argv0 }) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] = value;
  process.chdir(cwd);
  process.argv0 = argv0;
}

async function noTmuxServer() {
  return { ok: false, stdout: "", stderr: "no server running on the socket" };
}
