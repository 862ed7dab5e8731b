import type { Ran } from "./run.ts";
import type { Clock } from "./time.ts";

/** What a call needs from its surroundings. The front makes one for each call, and a test can make another. */
export interface Context {
  /** Tells this call from every other. */
  id: string;
  clock: Clock;
  /** Runs tmux with these arguments. */
  tmux(args: string[], stdin?: string): Promise<Ran>;
  report: Reporter;
}

/** Where all that is not the result goes. Nothing below the front prints. */
export interface Reporter {
  info(text: string): void;
  warn(text: string): void;
  debug(text: string): void;
  /** Says what the call is waiting for. */
  progress(step: string): void;
}
