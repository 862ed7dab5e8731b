// A reviewer that lives in the test's own process, for tests of the loop that need no Codex.
import { readFileSync } from "node:fs";
import { patchFilesIn } from "./model.ts";

export class Killed extends Error {}

/** One conversation, which like a pane takes one message at a time. `respond(prompt)` gives `{ text, received }`. */
export class FakeConversation {
  turns = [];

  constructor(respond) {
    this.respond = respond;
  }

  /** The reviewer of one call. The call is killed at its `dieAt`-th dealing with the reviewer. */
  reviewer({ dieAt = -1 } = {}) {
    let dealings = 0;
    const mayDie = () => {
      if (dealings++ === dieAt) throw new Killed();
    };
    return {
      name: "fake",
      history: async () => undefined,
      prepare: async ({ text }) => {
        mayDie();
        const hasWaited = this.#isBusy;
        await this.#finish();
        return { place: { reviewer: "fake", conversation: "only", details: text.split("\n").at(-1) }, hasWaited };
      },
      send: async (prompt, { details }) => {
        mayDie();
        if (this.#isBusy) return false;
        this.turns.push({
          details,
          prompt,
          isRunning: true,
          answer: { id: crypto.randomUUID(), ...this.respond(prompt) },
        });
        mayDie();
        return true;
      },
      collect: async ({ details }, { wait }) => {
        const turn = this.turns.findLast((each) => each.details === details);
        if (!turn) return { is: "lost" };
        if (wait) await this.#finish();
        return turn.isRunning ? { is: "running" } : { is: "answered", answer: turn.answer };
      },
    };
  }

  /** Lets the running turn end, as time would. */
  finishNow() {
    for (const turn of this.turns) turn.isRunning = false;
  }

  get #isBusy() {
    return this.turns.some(({ isRunning }) => isRunning);
  }

  async #finish() {
    const running = this.turns.filter(({ isRunning }) => isRunning);
    if (running.length > 0) await Bun.sleep(1);
    for (const turn of running) turn.isRunning = false;
  }
}

/** What a reviewer receives that prints the brief's patch files. */
export function readPatchFiles({ text }) {
  return patchFilesIn(text).map((file) => ({ command: `cat ${file}`, output: readFileSync(file, "utf8") }));
}
