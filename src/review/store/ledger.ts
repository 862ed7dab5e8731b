// Keeps the ledger on disk as numbered files of events, which are synced and never changed. Only one caller can create
// the file with the next number, so a writer has always seen every earlier event, and no lock is needed.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { createOnce, PRIVATE_FILE, sync, writeAtomically } from "../../base/files.ts";
import { digest } from "../../base/text.ts";
import { type Event, EventSchema } from "../core/events.ts";
import { applyEvent, EMPTY_LEDGER } from "../core/fold.ts";
import { MARKS } from "../core/marks.ts";
import type { Ledger } from "../core/records.ts";
import { marksOf } from "../core/select.ts";
import { loopById } from "../core/standing.ts";
import type { TrackedFinding } from "../core/tracked-finding.ts";
import { moveSnapshots, type OldStore, readFormat2, shutOutFormat2 } from "../migrations/format-2.ts";
import { FORMAT, lastStepIn, readOrFail, stepFile, toStored } from "./files.ts";

/** `about` has the ids of the loops that the events change, and the labels whose notes they replace. */
const StepSchema = v.object({ about: v.array(v.string()), events: v.array(EventSchema) });
type Step = v.InferOutput<typeof StepSchema>;

/**
 * Records which steps to read for each loop, so that a call spends no time on old loops. The index file is safe to
 * delete.
 */
interface Index {
  steps: number;
  nextNumber: number;
  /** Maps each loop or label to the numbers of its steps and the short digests of its marks. */
  entries: Record<string, { steps: number[]; marks: string[] }>;
}

/**
 * Each format has its own index. An older executable therefore finds its index out of date, reads the later steps, and
 * refuses the first one in a newer format. With a shared index, it could accept a cancelled approval.
 */
const INDEX_FILE = `index-${FORMAT}`;

export class Store {
  readonly #events: string;
  readonly #index: Index;
  /** The steps that have been read, and the loops and labels whose steps are all among them. */
  readonly #steps = new Map<number, Step>();
  readonly #loaded = new Set<string>();
  /** The reverse index, which maps the digest of each mark to the loops and labels that have the mark. */
  #byMark: Map<string, string[]> | undefined;
  #ledger = EMPTY_LEDGER;
  /** The contents of a format 2 store, until they are migrated. */
  #old: OldStore | undefined;

  constructor(readonly folder: string) {
    this.#events = join(folder, "ledger");
    const index = readIndex(join(folder, INDEX_FILE));
    this.#index = index ?? { steps: 0, nextNumber: 1, entries: {} };
    this.#readUpTo(index ? index.steps : lastStepIn(this.#events));
    this.#readFormat2();
    this.#fold();
  }

  /** The loops that have been loaded, as of the last read or write. */
  get ledger(): Ledger {
    return this.#ledger;
  }

  get isEmpty(): boolean {
    return this.#index.steps === 0 && !this.#old;
  }

  has(loop: string): boolean {
    return this.#isIndexed(loop) || loopById(this.#ledger, loop) !== undefined;
  }

  /** Returns the path of a snapshot's folder. `name` is the id of a round or a commit. */
  snapshotFolder(name: string): string {
    const folder = join(this.folder, "snapshots", name);
    return existsSync(folder) ? folder : (this.#old?.snapshots.get(name) ?? folder);
  }

  /** Reads the loops and the notes that have any of these marks. */
  load(marks: Iterable<string>): Ledger {
    const byMark = this.#namesByMark();
    const found = Iterator.from(marks).flatMap((mark) => byMark.get(shortDigest(mark)) ?? []);
    const names = [...new Set(found)].filter((name) => !this.#loaded.has(name));
    if (names.length > 0) {
      this.#include(names);
      this.#fold();
    }
    return this.#ledger;
  }

  /** Finds the findings that have cancelled any of these marks, in whichever loop they are. */
  cancellersOf(marks: string[]): TrackedFinding[] {
    return this.load(marks).findings.filter(({ cancels }) => marks.some((mark) => cancels?.includes(mark)));
  }

  /** Reads the steps that other callers have written since the last read or write. */
  refresh(): Ledger {
    if (existsSync(stepFile(this.#events, this.#index.steps + 1))) {
      this.#readUpTo(this.#index.steps);
      this.#readFormat2();
      this.#fold();
    }
    return this.#ledger;
  }

  /**
   * Writes the events in one step. Returns false, and writes none of them, if the ledger has changed since it was read.
   */
  append(events: Event[]): boolean {
    if (this.migrate() || !this.#write(events)) return false;
    this.#saveIndex();
    return true;
  }

  /**
   * Migrates the contents of a format 2 store, if there are any. The old journals are kept, so if the process is
   * killed, a later call finishes the migration.
   */
  migrate(): boolean {
    shutOutFormat2(this.folder);
    this.#readFormat2();
    const old = this.#old;
    if (!old) return false;
    this.#old = undefined;
    this.#fold();
    const writeOnce = (event: Event): void => {
      while (!this.#isIndexed(nameOf(event)) && !this.#write([event])) {
        this.#readUpTo(this.#index.steps);
        this.#fold();
      }
    };
    for (const event of old.events) writeOnce(event);
    moveSnapshots(old, join(this.folder, "snapshots"));
    for (const folder of old.folders) writeOnce({ type: "noted", label: folder, notes: {} });
    this.#saveIndex();
    return true;
  }

  #write(events: Event[]): boolean {
    const number = this.#index.steps + 1;
    const after = events.reduce(applyEvent, this.#ledger);
    const step = { about: [...changedBetween(this.#ledger, after, events)], events };
    const content = toStored({ at: new Date().toISOString(), ...step });
    if (!createOnce(stepFile(this.#events, number), content, { synced: true })) return false;
    if (number === 1) sync(this.folder);
    this.#ledger = after;
    this.#addToIndex(number, step);
    for (const name of step.about) this.#loaded.add(name);
    this.#mark(step.about);
    return true;
  }

  /** Reads the steps that the index lacks. Every step up to `last` must exist. */
  #readUpTo(last: number): void {
    const about = new Set<string>();
    for (let next = this.#index.steps + 1; next <= last || existsSync(stepFile(this.#events, next)); next++) {
      const step = readOrFail(this.folder, stepFile(this.#events, next), StepSchema);
      this.#addToIndex(next, step);
      for (const name of step.about) about.add(name);
    }
    if (about.size === 0) return;
    this.#include([...about]);
    this.#fold();
    this.#mark([...about]);
  }

  /**
   * Loads the steps of these loops and labels, and of related loops. A loop cannot be folded without the loops that it
   * follows, or with which it has exchanged a finding.
   */
  #include(first: string[]): void {
    const names = new Set(first);
    for (const name of names) {
      this.#loaded.add(name);
      for (const number of this.#index.entries[name]?.steps ?? []) {
        const { about, events } = this.#steps.getOrInsertComputed(number, () =>
          readOrFail(this.folder, stepFile(this.#events, number), StepSchema),
        );
        for (const other of [...about, ...events.flatMap(followedIn)]) if (!this.#loaded.has(other)) names.add(other);
      }
    }
  }

  #fold(): void {
    const written = [...this.#steps].sort(([a], [b]) => a - b).flatMap(([, { events }]) => events);
    const imports = this.#old?.events.filter((event) => !this.#isIndexed(nameOf(event))) ?? [];
    this.#ledger = [...written, ...imports].reduce(applyEvent, { ...EMPTY_LEDGER, nextNumber: this.#index.nextNumber });
  }

  #addToIndex(number: number, step: Step): void {
    this.#steps.set(number, step);
    this.#index.steps = number;
    const labels = step.events.flatMap((event) => (event.type === "noted" ? [event.label] : []));
    for (const name of step.about) {
      const earlier = labels.includes(name) ? [] : (this.#index.entries[name]?.steps ?? []);
      this.#index.entries[name] = { steps: [...earlier, number], marks: [] };
    }
  }

  #mark(names: string[]): void {
    this.#index.nextNumber = this.#ledger.nextNumber;
    this.#byMark = undefined;
    for (const name of names) {
      const [entry, loop] = [this.#index.entries[name], loopById(this.#ledger, name)];
      if (entry) entry.marks = (loop ? marksOf(this.#ledger, loop) : [MARKS.label(name)]).map(shortDigest);
    }
  }

  #namesByMark(): Map<string, string[]> {
    if (this.#byMark) return this.#byMark;
    this.#byMark = new Map();
    for (const [name, { marks }] of Object.entries(this.#index.entries))
      for (const mark of marks) this.#byMark.getOrInsert(mark, []).push(name);
    return this.#byMark;
  }

  #readFormat2(): void {
    this.#old = readFormat2(this.folder, (name) => this.#isIndexed(name));
  }

  #isIndexed(name: string): boolean {
    return Object.hasOwn(this.#index.entries, name);
  }

  #saveIndex(): void {
    const json = JSON.stringify(this.#index);
    writeAtomically(join(this.folder, INDEX_FILE), `${digest(json)}\n${json}`, PRIVATE_FILE);
  }
}

/**
 * Reads the index, or returns undefined if it is missing or damaged. The file's first line is a digest of the rest,
 * which is quicker to check than the shape of the data.
 */
function readIndex(file: string): Index | undefined {
  const [sum, json = ""] = existsSync(file) ? readFileSync(file, "utf8").split("\n") : [];
  return sum === digest(json) ? JSON.parse(json) : undefined;
}

/**
 * Returns the loops and labels that the events changed. The fold reuses every object that an event does not change, so
 * comparing objects by identity is enough.
 */
function changedBetween(before: Ledger, after: Ledger, events: Event[]): Set<string> {
  const differing = <T>(one: readonly T[], other: readonly T[]): T[] => [
    ...new Set(one).symmetricDifference(new Set(other)),
  ];
  return new Set([
    ...events.map(nameOf).filter(Boolean),
    ...differing(before.loops, after.loops).map(({ id }) => id),
    ...differing(before.findings, after.findings).map(({ loop }) => loop),
  ]);
}

/** Returns the label or loop that an event replaces as a whole, or an empty string for any other event. */
function nameOf(event: Event): string {
  if (event.type === "noted") return event.label;
  return event.type === "imported" ? event.loop.id : "";
}

function followedIn(event: Event): string[] {
  if (event.type === "began") {
    const { beside = [], cancellers = [] } = event.round;
    return [...event.follows, ...beside, ...cancellers.map(({ loop }) => loop)];
  }
  return event.type === "imported" ? event.loop.follows : [];
}

function shortDigest(mark: string): string {
  return digest(mark).slice(-7);
}
