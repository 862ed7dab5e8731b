// A reviewer in the test's own process, scripted as the model is, for rounds that need no Codex.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../../src/base/failure.ts";
import { collectProofFolder, proofFolderIn, startProofFolder } from "../../src/sandbox/proof-folder.ts";
import { patchFilesIn } from "./model.ts";

/**
 * One response is a list of steps, or a function that makes one from `{ message, prompt }`. A response that runs or
 * reads something is followed by the next one, in the same turn.
 *   "text"        the answer
 *   { run }       a shell command in the checkout, whose output the reviewer receives
 *   { read }      a file, which it receives
 *   { fail }      the turn fails with this code, such as "context-full"
 *   { answer }    fields that replace those of the answer, such as `{ gotPrompt: false }`
 *   { lost }      the prompt never arrives
 *   a promise     the turn goes on until it resolves, so a call with `--timeout 0` leaves it running
 */
export class ScriptedReviewer {
  /** Every turn: { prompt, reviewer, conversation, outcome, ended }. The outcome is undefined while it runs. */
  turns = [];
  /** The ids, oldest first. */
  conversations = [];
  /** What `history` gives. */
  history = undefined;
  otherwise = ({ message }) => [`echo: ${message}`];
  #queue = [];
  /** By reviewer and checkout, as there is one pane for each. */
  #present = new Map();

  constructor(env) {
    this.env = env;
  }

  get messages() {
    return this.turns.map(({ prompt }) => prompt.text);
  }

  /** Queues one response. */
  will(...steps) {
    this.#queue.push(typeof steps[0] === "function" ? steps[0] : steps);
    return this;
  }

  /** Queues the turn of a reviewer that does as it is told: it reads each patch file, and then takes these steps. */
  willRead(...steps) {
    return this.will(({ message }) => {
      const reads = patchFilesIn(message).map((read) => ({ read }));
      if (reads.length === 0) return steps;
      this.#queue.unshift(steps);
      return reads;
    });
  }

  /** Resolves when no turn runs any more. */
  idle() {
    return Promise.all(this.turns.map(({ ended }) => ended));
  }

  /** As when the pane is closed. With `forGood`, no conversation can be gone back to. */
  close({ forGood = false } = {}) {
    this.#present.clear();
    if (forGood) this.conversations = [];
  }

  /** The reviewer of one call. It awaits `at(moment)` at "prepare", "send", "sent", "collect" and "collected". */
  reviewer(name, launch, timeoutMs, at) {
    const seat = `${name} ${launch.root}`;
    const running = () => this.turns.find((turn) => turn.seat === seat && !turn.outcome);
    let { fresh, resume } = launch;
    return {
      name,
      history: async () => this.history,
      proofFiles: async (round, root, owned) => collectProofFolder(this.#scratch(root), round, root, owned),
      prepare: async (_prompt, choice) => {
        await at("prepare");
        const hasWaited = running() !== undefined;
        while (running()) await waitFor(running(), timeoutMs, { cause: "busy" });
        const earlier = this.conversations.find((id) => id === choice.earlier?.conversation);
        const present = this.#present.get(seat);
        const isEmpty = present && !this.turns.some(({ conversation }) => conversation === present);
        const usual = isEmpty || hasWaited ? present : earlier;
        const kept = fresh || choice.is === "new" ? undefined : (resume ?? usual);
        const conversation = kept ?? crypto.randomUUID();
        if (!kept) this.conversations.push(conversation);
        this.#present.set(seat, conversation);
        [fresh, resume] = [false, undefined];
        return { place: { reviewer: name, conversation, details: crypto.randomUUID() }, hasWaited };
      },
      send: async (prompt, { conversation, details }) => {
        await at("send");
        if (running()) return false;
        if (prompt.proofs) startProofFolder(this.#scratch(launch.root), prompt.proofs.round, prompt.proofs.files);
        const turn = { prompt, reviewer: name, conversation, seat, details };
        this.turns.push(turn);
        turn.ended = this.#play(prompt, launch.root).then((outcome) => Object.assign(turn, { outcome }));
        await at("sent");
        return true;
      },
      collect: async ({ details }, { wait }) => {
        await at("collect");
        const turn = this.turns.find((each) => each.details === details);
        if (!turn) return { is: "lost" };
        if (wait) await waitFor(turn, timeoutMs, { cause: "turn-running", seconds: timeoutMs / 1000 });
        await at("collected");
        return turn.outcome ?? { is: "running" };
      },
    };
  }

  #scratch(root) {
    return join(this.env.HOME, "../scratch", Bun.hash(root).toString(36));
  }

  async #play(prompt, root) {
    const env = { ...this.env, CODEX_PANE_PROOFS: proofFolderIn(this.#scratch(root)) };
    const received = [];
    const answer = { id: crypto.randomUUID(), text: "", model: "scripted", received, gotPrompt: true, before: [] };
    for (let responses = 1, goesOn = true; goesOn; responses++) {
      answer.tokens = { input: 100 * responses, cached: 40 * responses, output: 10 * responses };
      const next = this.#queue.shift() ?? this.otherwise;
      const steps = typeof next === "function" ? next({ message: prompt.text, prompt }) : next;
      for (const step of steps) {
        if (step instanceof Promise) await step;
        else if (typeof step === "string") answer.text = step;
        else if (step.read) received.push({ command: `cat '${step.read}'`, output: readFileSync(step.read, "utf8") });
        else if (step.run) received.push({ command: step.run, output: runInBash(step.run, root, env).output });
        else if (step.answer) Object.assign(answer, step.answer);
        else if (step.fail) return { is: "failed", failure: { code: step.fail } };
        else if (step.lost) return { is: "lost" };
        else throw new Error(`no such step: ${JSON.stringify(step)}`);
      }
      goesOn = steps.some((step) => step.read || step.run);
    }
    return { is: "answered", answer };
  }
}

/** It gives what the sandbox gives for a proof. */
export function runInBash(command, cwd, env, timeout) {
  const script = `exec 2>&1\n${command}`;
  const { exitCode, stdout, exitedDueToTimeout } = Bun.spawnSync(["bash", "-c", script], { cwd, env, timeout });
  const output = stdout.toString();
  return exitedDueToTimeout ? { is: "timed-out", output } : { is: "exited", code: exitCode, output };
}

async function waitFor(turn, timeoutMs, problem) {
  const { promise, resolve } = Promise.withResolvers();
  const timer = setTimeout(resolve, timeoutMs);
  await Promise.race([turn.ended, promise]).finally(() => clearTimeout(timer));
  if (!turn.outcome) throw new Failure(problem);
}
