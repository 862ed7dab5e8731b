// A format 2 store has one journal for each branch, in `branches/`. This module converts those journals into events of
// the single ledger.
import { existsSync, mkdirSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { createOnce, errorCodeOf, listFolder, PRIVATE_FOLDER } from "../../base/files.ts";
import { asArray, asObject, type JsonObject } from "../../base/json.ts";
import { type Event, type EventOf, EventSchema } from "../core/events.ts";
import { applyEvent, contentOf, EMPTY_LEDGER, newLoop } from "../core/fold.ts";
import { type Ledger, type Loop, NotesSchema, type Round, ScopeSchema, SeenSchema } from "../core/records.ts";
import { findingsOf, isPlan, loopById } from "../core/standing.ts";
import { lastStepIn, readOrFail, stepFile } from "../store/files.ts";

const JOURNALS = "branches";
const SET_ASIDE = "format-2-";
const REFUSAL = "This file keeps releases that know only format 2 from using the store.\n";

export interface OldStore {
  /** The names of the folders that hold the journals, relative to the store. */
  folders: string[];
  events: Event[];
  /** The snapshot folders of the old store's rounds and commits, keyed by name. */
  snapshots: Map<string, string>;
}

/**
 * Reads the format 2 data that has not been migrated yet. If another caller sets the journals aside in the meantime,
 * they are read again from their new location.
 */
export function readFormat2(store: string, isTakenOver: (folder: string) => boolean): OldStore | undefined {
  const left = (): string[] => journalFolders(store).filter((folder) => !isTakenOver(folder));
  for (let folders = left(); folders.length > 0; folders = left()) {
    const hasMoved = (): boolean => String(folders) !== String(left());
    try {
      const old = { folders, events: importsFrom(store, folders), snapshots: snapshotsIn(store, folders) };
      if (!hasMoved()) return old;
    } catch (error) {
      if (!hasMoved()) throw error;
    }
  }
  return undefined;
}

export function moveSnapshots({ snapshots }: OldStore, folder: string): void {
  mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  for (const [name, from] of snapshots) {
    try {
      renameSync(from, join(folder, name));
    } catch (error) {
      // Another caller may have moved the snapshot already.
      if (!existsSync(join(folder, name))) throw error;
    }
  }
}

function journalFolders(store: string): string[] {
  const holdsJournals = (name: string): boolean =>
    name.startsWith(SET_ASIDE) ||
    (name === JOURNALS && statSync(join(store, name), { throwIfNoEntry: false })?.isDirectory() === true);
  return listFolder(store).filter(holdsJournals).sort();
}

/**
 * Sets the journals aside, and puts a file in their place. Every command of a release that uses format 2 then fails
 * without writing anything.
 */
export function shutOutFormat2(store: string): void {
  const path = join(store, JOURNALS);
  for (;;) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isFile()) return;
    try {
      if (stats) renameSync(path, join(store, SET_ASIDE + Bun.randomUUIDv7()));
    } catch (error) {
      // A missing folder means that another caller has just moved the journals.
      if (errorCodeOf(error) !== "ENOENT") throw error;
    }
    createOnce(path, REFUSAL, { synced: true });
  }
}

function snapshotsIn(store: string, folders: string[]): Map<string, string> {
  const shelves = journalsIn(store, folders).map(({ path }) => join(path, "snapshots"));
  return new Map(shelves.flatMap((shelf) => listFolder(shelf).map((name) => [name, join(shelf, name)] as const)));
}

/** Returns one event for each loop, and one for each branch's notes. The same journals always give the same events. */
function importsFrom(store: string, folders: string[]): EventOf<"imported" | "noted">[] {
  const ids = new Set<string>();
  return journalsIn(store, folders).flatMap(({ label, path }) => {
    const ledger = readJournal(store, join(path, "events"), label);
    // A loop that continued on another branch was copied there, and the copies may have diverged.
    const idOf = new Map(ledger.loops.map(({ id }) => [id, ids.has(id) ? `${id}~${label.slice(-6)}` : id]));
    for (const { id } of ledger.loops) ids.add(id);
    const keys = new Map(ledger.findings.map(({ id, loop }) => [id, `${idOf.get(loop)}/${id}`]));
    const keyOf = (id: string): string => keys.get(id) ?? id;

    const loops = ledger.loops.map((loop, index): EventOf<"imported"> => {
      const id = idOf.get(loop.id) ?? loop.id;
      const before = isPlan(loop) ? undefined : ledger.loops.slice(0, index).findLast((each) => !isPlan(each));
      const follows = before ? [idOf.get(before.id) ?? before.id] : [];
      return {
        type: "imported",
        loop: { ...loop, id, follows, pending: loop.pending.map((round) => withKeys(round, keyOf)) },
        findings: findingsOf(ledger, loop).map((finding) => ({ ...finding, key: keyOf(finding.id), loop: id })),
      };
    });
    const notes = ledger.notes[label];
    return notes ? [...loops, { type: "noted", label, notes }] : loops;
  });
}

/**
 * Lists the journals in these folders. Names with a dot are skipped, because a journal that was found to be damaged was
 * renamed and no longer counted.
 */
function journalsIn(store: string, folders: string[]): { label: string; path: string }[] {
  return folders.flatMap((folder) => {
    const labels = listFolder(join(store, folder)).filter((name) => !name.includes("."));
    return labels.sort().map((label) => ({ label, path: join(store, folder, label) }));
  });
}

/** Folds one journal into a ledger. Within a single journal, a finding's id serves as its key. */
function readJournal(store: string, folder: string, label: string): Ledger {
  let ledger = EMPTY_LEDGER;
  const schema = v.pipe(
    v.object({ events: v.array(v.looseObject({})) }),
    v.rawTransform(({ dataset, addIssue, NEVER }) => {
      try {
        return dataset.value.events.reduce((before, event) => applyOldEvent(before, event, label), ledger);
      } catch (error) {
        if (!v.isValiError(error)) throw error;
        addIssue();
        return NEVER;
      }
    }),
  );
  for (let step = 1, last = lastStepIn(folder); step <= last; step++)
    ledger = readOrFail(store, stepFile(folder, step), schema);
  return ledger;
}

function applyOldEvent(ledger: Ledger, old: JsonObject, label: string): Ledger {
  const apply = (event: object, before = ledger): Ledger => applyEvent(before, v.parse(EventSchema, event));
  const notes = ledger.notes[label] ?? {};
  const note = (changes: object): Ledger =>
    apply({ type: "noted", label, notes: v.parse(NotesSchema, { ...notes, ...changes }) });
  switch (old.type) {
    case "first-seen":
      return note({ firstSeen: { commit: old.commit } });
    case "reminded":
      return note({ reminder: old.reminder });
    case "held-stop":
      return note({ heldFor: [old.content] });
    case "taken-over":
      return asArray(old.loops).reduce<Ledger>(
        (before, loop) => applyEvent(before, takenOver(asObject(loop), old, label)),
        ledger,
      );
    case "began":
      return apply({ ...old, label, follows: [] });
    case "concluded": {
      const after = apply({ ...old, record: old.judgement });
      const seen = v.parse(SeenSchema, old.seen);
      return {
        ...after,
        loops: after.loops.map((loop) => (loop === loopById(after, String(old.loop)) ? { ...loop, seen } : loop)),
      };
    }
  }
  if (old.type !== "ended" || old.why !== "moved") return apply(old);
  const loops = ledger.loops.filter(({ id }) => id !== old.loop);
  return { ...ledger, loops, findings: ledger.findings.filter(({ loop }) => loop !== old.loop) };
}

function takenOver(old: JsonObject, { findings }: JsonObject, label: string): Event {
  const blank = newLoop(String(old.id), label, v.parse(ScopeSchema, old.scope));
  const own = asArray(findings)
    .map(asObject)
    .filter(({ loop }) => loop === old.id);
  const event = v.parse(EventSchema.options[1], {
    type: "imported",
    loop: { ...blank, ...old, record: old.judgement, branches: old.formerBranches },
    findings: own.map((finding) => ({ ...finding, key: finding.id, raisedIn: asObject(old.judgement).round })),
  });
  return { ...event, loop: withContents(event.loop) };
}

/** Fills in the contents of a copied loop. Only the content of its last verdict and its pending rounds is known. */
function withContents(loop: Loop): Loop {
  const judged = loop.record ? [{ id: loop.record.round, subject: loop.record.subject }] : [];
  return { ...loop, contents: [...judged, ...loop.pending].map((round) => contentOf(round, loop.scope)) };
}

function withKeys(round: Round, keyOf: (id: string) => string): Round {
  return {
    ...round,
    mustAddress: round.mustAddress.map(keyOf),
    mayClose: round.mayClose.map(keyOf),
    claimedFixed: round.claimedFixed.map(keyOf),
    listed: round.listed.map(keyOf),
    closed: round.closed.map((closing) => ({ ...closing, id: keyOf(closing.id) })),
    answers: round.answers.map((answer) => ({ ...answer, listed: answer.listed.map(keyOf) })),
  };
}
