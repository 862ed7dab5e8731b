import { checksum } from "../base/text.ts";
import type { CallState } from "./core/decide.ts";
import type { Proved } from "./core/proof.ts";
import type { ReviewedChange } from "./core/records.ts";

/** What a call has done. It outlasts a new look at the files. */
export class Progress {
  hasClaimed = false;
  hasBegun = false;
  own: CallState["own"];
  /** Set when the conversation is full, until a round has begun in a new one. */
  needsNewConversation = false;
  readonly running = new Set<string>();
  readonly #results = new Map<string, Map<string, Proved | "stale">>();

  resultsOn({ changes }: ReviewedChange): Map<string, Proved | "stale"> {
    const content = checksum(JSON.stringify(changes.map(({ path, after }) => [path, after])));
    return this.#results.getOrInsertComputed(content, () => new Map());
  }
}
