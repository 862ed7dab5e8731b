// Reads the changed files' git attributes from the start commit, so that a change cannot exempt itself from review.
import { readBlobs } from "../../git/objects.ts";
import type { ScratchRepository } from "../../git/scratch.ts";
import { repositoryOf, type Workspace } from "../scope/workspace.ts";
import { ATTRIBUTES } from "./skip.ts";

const LARGEST_FILE = 1 << 18;

export async function readAttributes(
  workspace: Workspace,
  scratch: ScratchRepository,
  start: string | null,
  paths: string[],
): Promise<Map<string, Record<string, string>>> {
  if (!start) return new Map();
  const names = foldersOnTheWay(paths).map((folder) => `${start}:${folder}.gitattributes`);
  const blobs = await readBlobs(repositoryOf(workspace), names, LARGEST_FILE);
  const files = new Map([...blobs].map(([name, blob]) => [name.slice(start.length + 1), blob.start]));
  const matter = files.values().some((content) => ATTRIBUTES.some((name) => content.includes(name)));
  return matter ? scratch.readAttributes(files, ATTRIBUTES, paths) : new Map();
}

/** Lists the folders that lead to these paths, outermost first, each with its final slash. */
export function foldersOnTheWay(paths: string[]): string[] {
  const folders = new Set([""]);
  for (const path of paths) {
    for (let cut = path.indexOf("/"); cut >= 0; cut = path.indexOf("/", cut + 1)) folders.add(path.slice(0, cut + 1));
  }
  return [...folders];
}
