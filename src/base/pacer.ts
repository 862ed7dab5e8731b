import { type FSWatcher, watch } from "node:fs";
import { sizeOf } from "./files.ts";
import type { Clock } from "./time.ts";
import { EXPECTANT_PAUSE_MS, PULSE_MS, SIZE_CHECK_MS } from "./timings.ts";

/** Sleeps between looks, and wakes early when a log grows or its process ends. */
export class Pacer implements Disposable {
  #file: string | undefined;
  #size: number | undefined;
  #watcher: FSWatcher | undefined;
  #getsEvents = false;
  #wake: (() => void) | undefined;

  constructor(
    private readonly clock: Clock,
    private pid: number | undefined,
  ) {}

  /**
   * Returns whether anything stirred. News that is urgent ends the pause at once, and any other soon: a look for every
   * line of the log would take the processor from its writer just when it is needed.
   */
  async pause(file: string | undefined, ms: number, isUrgent: () => boolean): Promise<boolean> {
    const { clock } = this;
    if (file !== this.#file) this.#watch(file);
    let end = clock.now() + ms;
    let hasStirred = false;
    do {
      if (this.#hasNews()) {
        hasStirred = true;
        if (isUrgent()) break;
        end = Math.min(end, clock.now() + EXPECTANT_PAUSE_MS);
      }
      const { promise, resolve } = Promise.withResolvers<void>();
      this.#wake = resolve;
      const between = file === undefined || this.#getsEvents ? PULSE_MS : SIZE_CHECK_MS;
      await clock.sleep(Math.min(end - clock.now(), between), promise);
    } while (clock.now() < end);
    return hasStirred;
  }

  [Symbol.dispose](): void {
    this.#watcher?.close();
  }

  /** The first check of a file always has news, since it may have grown after the caller's read. */
  #hasNews(): boolean {
    const size = this.#file === undefined ? undefined : sizeOf(this.#file);
    const hasGrown = size !== this.#size;
    this.#size = size;
    // Where the process is out of our sight, this is news once, and the looks alone tell.
    const hasEnded = this.pid !== undefined && !isAlive(this.pid);
    if (hasEnded) this.pid = undefined;
    return hasGrown || hasEnded;
  }

  #watch(file: string | undefined): void {
    this.#file = file;
    this.#watcher?.close();
    const onEvent = (): void => {
      this.#getsEvents = true;
      this.#wake?.();
    };
    try {
      this.#watcher = file === undefined ? undefined : watch(file, onEvent).on("error", () => {});
    } catch {
      // The checks of its size remain.
    }
  }
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
