import { readFileSync, statSync } from "node:fs";
import { relative, resolve } from "node:path";
import { fileAt } from "../git/history.ts";
import { type Entry, isListed } from "./ledger.ts";
import type { Scope } from "./record.ts";

export interface CheckedEntry extends Entry {
  /** Null if it cites no file, or is closed. */
  citation: "ok" | "no-such-file" | "no-such-line" | null;
}

/** Checks each citation against the working tree, the reviewed commit, and for a deleted file the change's base. */
export function checkCitations(
  root: string,
  findings: Entry[],
  scope: Scope,
  from: string | undefined,
): Promise<CheckedEntry[]> {
  return Promise.all(
    findings.map(async (entry): Promise<CheckedEntry> => {
      if (entry.file === null) return { ...entry, citation: null };
      const path = resolve(root, entry.file);
      const inside = relative(root, path);
      const isOutside = inside === ".." || inside.startsWith("../");
      const file = isOutside ? entry.file : inside || ".";
      if (!isListed(entry)) return { ...entry, file, citation: null };
      // Codex chose the path, so nothing outside the checkout is opened but the plan.
      if (isOutside && !(scope.kind === "plan" && scope.file === path)) return { ...entry, citation: "no-such-file" };

      const versions = [present(path), scope.kind === "commit" ? await fileAt(root, scope.sha, file) : undefined];
      if (from && !versions.some((text) => text !== undefined)) versions.push(await fileAt(root, from, file));
      const lengths = versions.filter((text) => text !== undefined).map(lineCount);
      const citation =
        lengths.length === 0 ? "no-such-file" : (entry.line ?? 0) > Math.max(...lengths) ? "no-such-line" : "ok";
      return { ...entry, file, citation };
    }),
  );
}

/** A folder exists, and has no lines. */
function present(path: string): string | undefined {
  try {
    return statSync(path).isFile() ? readFileSync(path, "latin1") : "";
  } catch {
    return undefined;
  }
}

function lineCount(text: string): number {
  return text === "" ? 0 : text.replace(/\n$/, "").split("\n").length;
}
