import type { Event } from "./core/events.ts";
import type { Ledger, Notes } from "./core/records.ts";
import type { Workspace } from "./scope/workspace.ts";

/**
 * Appends events to the ledger. Every write except the migration of an older store goes through this function. Returns
 * false, and writes nothing, if the ledger has changed since it was read.
 */
export function append({ store }: Workspace, events: Event[]): boolean {
  return events.length === 0 || store.append(events);
}

/**
 * Appends the events that `make` returns for the latest ledger, and calls `make` again if another caller wrote first.
 * Returns false if `make` returns no events.
 */
export function record(workspace: Workspace, make: (ledger: Ledger) => Event[]): boolean {
  for (;;) {
    const events = make(workspace.store.refresh());
    if (events.length === 0) return false;
    if (append(workspace, events)) return true;
  }
}

/** Updates some of the notes of the checked-out label. Returns false if `change` returns undefined. */
export function note(workspace: Workspace, change: (notes: Notes) => Notes | undefined): boolean {
  const { label } = workspace;
  return record(workspace, ({ notes }) => {
    const changes = change(notes[label] ?? {});
    return changes ? [{ type: "noted", label, notes: { ...notes[label], ...changes } }] : [];
  });
}
