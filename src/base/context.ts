/** What a call needs from its surroundings. The front makes one, and a test can make another. */
export interface Context {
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
