import { uptime } from "node:os";

/** All in milliseconds. */
export interface Clock {
  /** Never steps, and means something only within this process. For deadlines. */
  now(): number;
  /** For what another process will read. */
  moment(): Moment;
  /** Ends early if `wake` resolves. It throws once the call has been cancelled. */
  sleep(ms: number, wake?: Promise<void>): Promise<void>;
}

/** The wall clock and, since that can be set back, how long the machine has been up. Release 0.1 stored only `at`. */
export interface Moment {
  at: number;
  uptime?: number;
}

/** On macOS the uptime comes in whole seconds, so the wall clock is the finer one while the two agree. */
const UPTIME_GRAIN_MS = 2000;

export function systemClock(cancelled?: AbortSignal): Clock {
  return {
    now: () => performance.now(),
    moment: () => ({ at: Date.now(), uptime: Math.round(uptime() * 1000) }),
    async sleep(ms, wake) {
      cancelled?.throwIfAborted();
      const { promise, resolve } = Promise.withResolvers<unknown>();
      const timer = setTimeout(resolve, Math.max(0, ms));
      cancelled?.addEventListener("abort", resolve);
      await Promise.race([promise, wake ?? promise]);
      clearTimeout(timer);
      cancelled?.removeEventListener("abort", resolve);
      cancelled?.throwIfAborted();
    },
  };
}

/** Infinite for a moment that seems to lie ahead, as one from before a restart does. */
export function msBetween(then: Moment, now: Moment): number {
  const byWall = now.at - then.at;
  const byUptime = then.uptime === undefined || now.uptime === undefined ? byWall : now.uptime - then.uptime;
  const ms = byWall >= 0 && Math.abs(byWall - byUptime) <= UPTIME_GRAIN_MS ? byWall : byUptime;
  return ms < 0 ? Number.POSITIVE_INFINITY : ms;
}

export class Deadline {
  readonly #end: number;

  constructor(
    private readonly clock: Clock,
    readonly ms: number,
  ) {
    this.#end = clock.now() + ms;
  }

  get leftMs(): number {
    return Math.max(0, this.#end - this.clock.now());
  }

  get passed(): boolean {
    return this.leftMs === 0;
  }

  /** Whether it passed at least this long ago. */
  passedBy(ms: number): boolean {
    return this.clock.now() >= this.#end + ms;
  }
}
