import type { Event } from "./core/events.ts";
import type { Ledger, Notes } from "./core/records.ts";
import type { Workspace } from "./scope/workspace.ts";

/** The one way into the ledger. It returns false, with nothing written, if the ledger has moved since it was read. */
export function append({ store }: Workspace, events: Event[]): boolean {
  return events.length === 0 || store.append(events);
}

/** Appends what `make` gives for the latest ledger, and asks it again if another caller was first. False for nothing. */
export function record(workspace: Workspace, make: (ledger: Ledger) => Event[]): boolean {
  for (;;) {
    const events = make(workspace.store.refresh());
    if (events.length === 0) return false;
    if (append(workspace, events)) return true;
  }
}

/** Changes some of the notes of the label that is checked out. False if `change` gives nothing. */
export function note(workspace: Workspace, change: (notes: Notes) => Notes | undefined): boolean {
  const { label } = workspace;
  return record(workspace, ({ notes }) => {
    const changes = change(notes[label] ?? {});
    return changes ? [{ type: "noted", label, notes: { ...notes[label], ...changes } }] : [];
  });
}
