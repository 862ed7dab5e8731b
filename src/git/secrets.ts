// The exact paths that a reviewer of a checkout is denied.
import { readFileSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { isWithin, stateFolder } from "../base/files.ts";
import { FEW_SECRETS, foldersAround, type Secrets, shortenList } from "../base/secret-list.ts";
import { entriesOf, type RepositoryFolder, type Suspect, searchForSecrets } from "../base/secret-search.ts";
import { isSource } from "../base/source.ts";
import { type Checkout, findCheckout } from "./checkout.ts";
import { type Blob, readBlobs } from "./objects.ts";
import { askGit, gitRecords } from "./run.ts";

/** A commit, and a repository that has it. */
interface Start {
  folder: string;
  commit: string;
}

/** A larger file counts as changed. */
const LARGEST_COMPARED = 1 << 22;

/**
 * The secrets of the checkout and of its main checkout, less those that are as the commit `start` has them: git's
 * history gives such a file away, and git fails where it cannot read it. With null for `start`, every file is new.
 */
export async function findSecrets(root: string, start: string | null = "HEAD"): Promise<Secrets> {
  const finding = findCheckout(root);
  const own = searchForSecrets(root, [stateFolder()]);
  const checkout = await finding;
  const main = mainFolderOf(checkout);
  const suspects = [...own, ...(main ? searchForSecrets(main, [stateFolder(), root]) : [])];

  const unchanged = checkout.git && start ? await unchangedAmong(suspects, { folder: root, commit: start }) : [];
  const files = [...new Set(suspects.map(({ path }) => path)).difference(new Set(unchanged))];
  const tops = main ? [root, main] : [root];
  const needed = files.length > FEW_SECRETS ? await neededFolders(checkout, tops) : undefined;
  return shortenList(files, (folder) => needed?.has(folder) === false && tops.some((top) => isWithin(top, folder)));
}

/** The worktree of a bare repository has no main checkout. */
function mainFolderOf({ git }: Checkout): string | undefined {
  return git && git.common !== git.own && basename(git.common) === ".git" ? dirname(git.common) : undefined;
}

async function unchangedAmong(suspects: Suspect[], start: Start): Promise<string[]> {
  const inside = suspects.filter(({ path, repository }) => isWithin(repository.path, path));
  const groups = [...Map.groupBy(inside, ({ repository }) => repository)].map(async ([repository, group]) => {
    const names = group.map(({ path }) => relative(repository.path, path));
    const { folder, commit } = await startOf(repository, start);
    const blobs = await readBlobs(
      folder,
      names.map((name) => `${commit}:${name}`),
      LARGEST_COMPARED,
    ).catch(() => new Map<string, Blob>());
    const same = names.filter((name) => isSame(join(repository.path, name), blobs.get(`${commit}:${name}`)));
    return (await withoutFilter(folder, same)).map((name) => join(repository.path, name));
  });
  return (await Promise.all(groups)).flat();
}

/** A submodule starts from the commit that its parent's start names. Another worktree is compared with ours. */
async function startOf({ path, parent }: RepositoryFolder, start: Start): Promise<Start> {
  if (!parent) return start;
  const { folder, commit } = await startOf(parent, start);
  const pinned = await askGit(folder, ["rev-parse", "--verify", "--quiet", `${commit}:${relative(parent.path, path)}`]);
  return pinned ? { folder: path, commit: pinned } : start;
}

/** It compares content, since git's own word can be turned off by `assume-unchanged`. Line ends do not count. */
function isSame(file: string, blob: Blob | undefined): boolean {
  if (!blob || blob.size > LARGEST_COMPARED) return false;
  const textOf = (bytes: Buffer): string => bytes.toString("latin1").replaceAll("\r\n", "\n");
  try {
    const stats = statSync(file);
    return stats.isFile() && stats.size <= 2 * blob.size && textOf(readFileSync(file)) === textOf(blob.start);
  } catch {
    return false;
  }
}

async function withoutFilter(folder: string, names: string[]): Promise<string[]> {
  if (names.length === 0) return [];
  const records = await gitRecords(folder, ["check-attr", "-z", "--stdin", "filter"], { stdin: names.join("\0") });
  return names.filter((_, index) => ["unspecified", "unset"].includes(records[3 * index + 2] ?? ""));
}

/** The checkouts themselves, and the folders with source code that git does not ignore. */
async function neededFolders({ root, git }: Checkout, tops: string[]): Promise<Set<string>> {
  const names = git
    ? await gitRecords(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"])
    : listEverything(root);
  const folders = new Set([...tops, ...new Set(names.filter(isSource).map((name) => dirname(join(root, name))))]);
  return new Set([...folders].flatMap((folder) => [folder, ...foldersAround(folder)]));
}

function listEverything(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) =>
    entry.isDirectory() ? listEverything(join(folder, entry.name)).map((name) => `${entry.name}/${name}`) : entry.name,
  );
}
