// A mark is a short text that stands for one fact about a change, such as a file's version. Loops and changes are
// compared by their marks, and the store files each loop under the marks that can make it apply.
import type { Change } from "./records.ts";

export const MARKS = {
  version: ({ path, after }: Pick<Change, "path" | "after">): string => `version ${path} ${after}`,
  patch: ({ path, patchId }: Change): string => `patch ${path} ${patchId}`,
  /**
   * Marks a phrase of a changed line. The mark uses the file's name without its folder, so that it survives a move of
   * that folder.
   */
  phrase: (path: string, phrase: string): string => `phrase ${path.replace(/.*\//s, "")} ${phrase}`,
  commit: (id: string | null): string => `commit ${id}`,
  /** Marks a commit anywhere in the history of a branch that has no base. */
  merged: (id: string | null): string => `merged ${id}`,
  label: (label: string): string => `label ${label}`,
  finding: (id: string): string => `finding ${id.replace(/.*\//, "")}`,
  /** Marks a loop that is open or has a blocking finding. Every call loads all such loops. */
  awake: "awake",
};

/** Returns the two marks by which a file's change is known: its resulting version, and its patch. */
export function marksOfChange(change: Change): string[] {
  return [MARKS.version(change), MARKS.patch(change)];
}
