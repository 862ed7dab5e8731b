// The exact paths that a reviewer of a checkout is denied.
import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import { Failure } from "../base/failure.ts";
import { isWithin, realPathOf, stateFolder } from "../base/files.ts";
import { FEW_SECRETS, foldersAround, shortenList } from "../base/secret-list.ts";
import { entriesOf, type Found, type RepositoryFolder, type Suspect, searchForSecrets } from "../base/secret-search.ts";
import { isSource } from "../base/source.ts";
import { type Checkout, findCheckout } from "./checkout.ts";
import { credentialFilesIn } from "./credentials.ts";
import { type Blob, readBlobs } from "./objects.ts";
import { askGit, gitRecords, tryGit } from "./run.ts";

/** A commit, and a repository that has it. */
interface Start {
  folder: string;
  commit: string;
}

/** The folders in which git and the review store keep their own data. */
const GIT_DATA = ["objects", "refs", "logs", "modules", "worktrees", "lfs", "codex-pane"];
/** A larger file counts as changed. */
const LARGEST_COMPARED = 1 << 22;

/**
 * Lists the checkout's secret files, and the files in its git folders that hold a credential. A file that the commit
 * `start` has unchanged is left out: git's history gives it away, and git fails where it cannot read it. With null for
 * `start`, every file counts as new.
 */
export async function findSecrets(root: string, start: string | null = "HEAD"): Promise<string[]> {
  refuseHomeFolder(root);
  const finding = findCheckout(root);
  const { secrets, localSettings, gitFolders } = searchForSecrets(root, [stateFolder()]);
  const checkout = await finding;
  // The sandbox can read the whole git folder, and that of a bare repository often has other worktrees in it.
  const common = checkout.git?.common;
  if (common && !isWithin(root, common)) {
    const beside = searchForSecrets(common, [root, ...GIT_DATA.map((name) => join(common, name))]);
    secrets.push(...beside.secrets);
    localSettings.push(...beside.localSettings);
  }
  const [unchanged, ignored] = await Promise.all([
    checkout.git && start ? unchangedAmong(secrets, { folder: root, commit: start }) : [],
    ignoredAmong(localSettings),
  ]);
  const repositories = new Set([...gitFolders, ...(common ? [common] : [])]);
  const changed = new Set(secrets.map(({ path }) => path)).difference(new Set(unchanged));
  const files = [...new Set([...changed, ...ignored])];
  const needed = files.length > FEW_SECRETS ? await neededFolders(checkout) : undefined;
  const denied = shortenList(files, (folder) => needed?.has(folder) === false && isWithin(root, folder));
  return [...new Set([...denied, ...[...repositories].flatMap(credentialFilesIn)])];
}

/** A reviewer can read all of the folder that it works in, so that must not be the user's home folder or contain it. */
export function refuseHomeFolder(root: string): void {
  if (isWithin(root, realPathOf(homedir()) ?? homedir())) throw new Failure({ cause: "folder-holds-home", root });
}

async function ignoredAmong(files: Found["localSettings"]): Promise<string[]> {
  const groups = [...Map.groupBy(files, ({ repository }) => repository)].map(async ([repository, group]) => {
    const stdin = group.map(({ name }) => `./${name}`).join("\0");
    const { stdout } = await tryGit(repository.path, ["check-ignore", "-z", "--stdin"], { stdin });
    const ignored = new Set(stdout.split("\0"));
    return group.filter(({ name }) => ignored.has(`./${name}`)).map(({ path }) => path);
  });
  return (await Promise.all(groups)).flat();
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

/** Lists the folders that cannot be hidden whole: the checkout, and each with source code that git does not ignore. */
async function neededFolders({ root, git }: Checkout): Promise<Set<string>> {
  const names = git
    ? await gitRecords(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"])
    : listEverything(root);
  const folders = new Set([root, ...new Set(names.filter(isSource).map((name) => dirname(join(root, name))))]);
  return new Set([...folders].flatMap((folder) => [folder, ...foldersAround(folder)]));
}

function listEverything(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) =>
    entry.isDirectory() ? listEverything(join(folder, entry.name)).map((name) => `${entry.name}/${name}`) : entry.name,
  );
}
