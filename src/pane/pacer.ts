import { type FSWatcher, watch } from "node:fs";
import { log } from "../base/output.ts";

/** Asking whether a process lives costs next to nothing, unlike a call to tmux. */
const PULSE_MS = 400;

/** Sleeps between looks, and wakes early when the log grows or the pane's process ends. */
export class Pacer implements Disposable {
  #file: string | undefined;
  #watcher: FSWatcher | undefined;
  #changed = false;
  #wake: (() => void) | undefined;
  readonly #pulse: ReturnType<typeof setInterval>;

  constructor(pid: number) {
    // Where the process is out of our sight, this fires once, and the looks alone tell.
    this.#pulse = setInterval(() => {
      if (isAlive(pid)) return;
      clearInterval(this.#pulse);
      this.#stir();
    }, PULSE_MS);
  }

  /** Returns whether something cut the pause short. */
  async pause(file: string | undefined, ms: number): Promise<boolean> {
    if (file && file !== this.#file) this.#watch(file);
    if (!this.#changed) {
      const { promise, resolve } = Promise.withResolvers<void>();
      const timer = setTimeout(resolve, ms);
      this.#wake = resolve;
      await promise;
      clearTimeout(timer);
    }
    const stirred = this.#changed;
    this.#changed = false;
    return stirred;
  }

  [Symbol.dispose](): void {
    clearInterval(this.#pulse);
    this.#watcher?.close();
  }

  #watch(file: string): void {
    this.#file = file;
    this.#watcher?.close();
    // The file may have grown between the caller's read and now.
    this.#changed = true;
    try {
      this.#watcher = watch(file, () => this.#stir()).on("error", () => this.#stir());
    } catch (error) {
      log.debug(`polling ${file}, which cannot be watched: ${error}`);
    }
  }

  #stir(): void {
    this.#changed = true;
    this.#wake?.();
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
