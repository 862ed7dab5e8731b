// A branch's events, as numbered files that are never changed. Only one caller can create the next number, so whoever
// writes has seen all that came before, and no lock is needed.
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { Failure } from "../../base/failure.ts";
import { createOnce, listFolder, PRIVATE_FILE, writeAtomically, writePrivately } from "../../base/files.ts";
import { readOrSkip, readStored, toStored } from "../compat/stored.ts";
import { type Event, EventSchema } from "../core/events.ts";
import { applyEvent, emptyLedger, withoutOldLoops } from "../core/fold.ts";
import { type Ledger, LedgerSchema } from "../core/records.ts";
import { isOpen } from "../core/standing.ts";

const StepSchema = v.object({ events: v.array(EventSchema) });
/** The fold of the first `steps` files, less what no loop needs. It only saves time, and may be deleted. */
const SummarySchema = v.object({ steps: v.number(), ledger: LedgerSchema });
const SUMMARY_EVERY = 16;

export class Journal {
  readonly folder: string;
  #ledger: Ledger = emptyLedger();
  #steps = 0;

  /** With `whole`, the ledger also has the loops that ended long ago. */
  constructor(
    readonly store: string,
    readonly key: string,
    { whole = false } = {},
  ) {
    this.folder = join(store, "branches", key);
    const names = listFolder(join(this.folder, "events"));
    const last = names.reduce(
      (most, name) => Math.max(most, name.endsWith(".json") ? Number.parseInt(name, 10) : 0),
      0,
    );
    const summary = whole ? undefined : readOrSkip(this.#summaryFile, SummarySchema);
    if (summary && summary.steps <= last) {
      this.#ledger = summary.ledger;
      this.#steps = summary.steps;
    }
    this.read();
    if (this.#steps < last) throw this.#damaged(false);
  }

  /** The branches that may have an open loop. */
  static keysWithOpenLoops(store: string): string[] {
    return listFolder(join(store, "open"));
  }

  /** The ledger as of the last read or write. */
  get ledger(): Ledger {
    return this.#ledger;
  }

  /** Grows with each write that has been read. */
  get steps(): number {
    return this.#steps;
  }

  /** Takes in what other callers have written since. */
  read(): Ledger {
    for (;;) {
      const step = readStored(this.#nextFile, StepSchema);
      if (step.is === "missing") return this.#ledger;
      if (step.is !== "read") throw this.#damaged(step.is === "newer");
      for (const event of step.value.events) applyEvent(this.#ledger, event);
      this.#steps++;
    }
  }

  /** Writes the events in one step. If another caller was first, `decide` is asked again. Returns whether any were. */
  append(decide: (ledger: Ledger) => Event[]): boolean {
    for (;;) {
      const events = decide(this.read());
      if (events.length === 0) return false;
      if (createOnce(this.#nextFile, toStored({ at: new Date().toISOString(), events }))) break;
    }
    this.#markIfOpen();
    if (this.#steps % SUMMARY_EVERY === 0) {
      const summary = toStored({ steps: this.#steps, ledger: withoutOldLoops(this.#ledger) });
      writeAtomically(this.#summaryFile, summary, PRIVATE_FILE);
    }
    return true;
  }

  /** It reads again after it unmarks, since another caller may have opened a loop just then. */
  #markIfOpen(): void {
    const mark = join(this.store, "open", this.key);
    const hasOpenLoop = (ledger: Ledger): boolean => ledger.loops.some((loop) => isOpen(ledger, loop));
    if (!hasOpenLoop(this.read())) rmSync(mark, { force: true });
    if (hasOpenLoop(this.read())) writePrivately(mark, "");
  }

  get #nextFile(): string {
    return join(this.folder, "events", `${String(this.#steps + 1).padStart(6, "0")}.json`);
  }

  get #summaryFile(): string {
    return join(this.folder, "summary.json");
  }

  #damaged(isNewer: boolean): Failure {
    return new Failure({ cause: "damaged-store", file: this.#nextFile, folder: this.folder, isNewer });
  }
}
