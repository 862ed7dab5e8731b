import { checksum } from "../base/text.ts";
import type { CallState } from "./core/decide.ts";
import type { Proved } from "./core/proof.ts";
import type { ReviewedChange } from "./core/records.ts";

/** Tracks what one call has done so far. This state is kept when the call takes a new look at the files. */
export class Progress {
  hasClaimed = false;
  hasBegun = false;
  own: CallState["own"];
  /** True from when the conversation is found to be full until a round has begun in a new conversation. */
  needsNewConversation = false;
  readonly running = new Set<string>();
  readonly #results = new Map<string, Map<string, Proved | "stale">>();

  resultsOn({ changes }: ReviewedChange): Map<string, Proved | "stale"> {
    const content = checksum(JSON.stringify(changes.map(({ path, after }) => [path, after])));
    return this.#results.getOrInsertComputed(content, () => new Map());
  }
}
