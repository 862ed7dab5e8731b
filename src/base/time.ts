export class Deadline {
  readonly #end: number;

  constructor(readonly seconds: number) {
    this.#end = performance.now() + seconds * 1000;
  }

  get leftMs(): number {
    return Math.max(0, this.#end - performance.now());
  }

  get passed(): boolean {
    return this.leftMs === 0;
  }
}

/** Counts how often in a row, and for how long, something has looked the same. */
export class Streak {
  length = 0;
  #value: string | undefined;
  #since = 0;

  see(value: string): this {
    if (value !== this.#value) {
      this.#value = value;
      this.#since = performance.now();
      this.length = 0;
    }
    this.length++;
    return this;
  }

  get ms(): number {
    return performance.now() - this.#since;
  }
}

/** The first result that is not undefined, or undefined once the deadline has passed. */
export async function until<T>(deadline: Deadline, attempt: () => Promise<T | undefined>): Promise<T | undefined> {
  for (let pause = 15; ; pause = Math.min(pause * 1.3, 250)) {
    const result = await attempt();
    if (result !== undefined || deadline.passed) return result;
    await Bun.sleep(pause);
  }
}
