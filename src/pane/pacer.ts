import { type FSWatcher, watch } from "node:fs";
import { log } from "../base/output.ts";

/** Asking whether a process lives costs next to nothing, unlike a call to tmux. */
const PULSE_MS = 400;
export const SOON_MS = 100;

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

  /**
   * Returns whether anything stirred. News that is urgent ends the pause at once, and any other within `SOON_MS`:
   * a look for every line of the log would take the processor from Codex just when it is needed.
   */
  async pause(file: string | undefined, ms: number, isUrgent: () => boolean): Promise<boolean> {
    if (file && file !== this.#file) this.#watch(file);
    let end = performance.now() + ms;
    let stirred = false;
    while (await this.#sleep(end - performance.now())) {
      stirred = true;
      end = Math.min(end, performance.now() + SOON_MS);
      if (isUrgent() || performance.now() >= end) break;
    }
    return stirred;
  }

  [Symbol.dispose](): void {
    clearInterval(this.#pulse);
    this.#watcher?.close();
  }

  async #sleep(ms: number): Promise<boolean> {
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
