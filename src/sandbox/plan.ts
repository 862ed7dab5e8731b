// Decides what a copy of a checkout holds. Installed packages are linked, caches are left out, and the rest is copied.
import { type Dirent, existsSync, lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { looksSecret, startsScript } from "../base/secrets.ts";
import { findCheckout } from "../git/checkout.ts";
import { listCheckout } from "../git/listing.ts";
import { entriesOf, ifInReach, onDisk, startOf } from "./disk.ts";
import { isStaleBuild } from "./stale-builds.ts";

/** Describes one entry of a copy. `path` is relative to the checkout's root. A folder comes before its contents. */
export type CopyStep = { path: string } & (
  | { is: "folder"; isIgnored?: boolean }
  /** A tracked or untracked file. */
  | { is: "source"; modifiedMs: number }
  | { is: "ignored"; size: number; modifiedMs: number }
  /** A symbolic link that exists in the checkout itself. */
  | { is: "symlink" }
  /** The file or folder stays in the checkout, and the copy gets a link to it. */
  | { is: "linked"; isLarge?: boolean }
  /** A Python virtual environment. The copy gets a real folder, in which the packages are linked. */
  | { is: "environment" }
  | { is: "git"; gitFolder: string }
);

/**
 * Limits the total of ignored files and folders that is copied. The largest entries, which exceed the limit, are
 * assumed to be data and are linked instead.
 */
const MOST_IGNORED = { bytes: 500_000_000, files: 20_000 };
/** Matches the folders of a virtual environment whose files name the checkout, and the parents of those folders. */
const ENVIRONMENT_FOLDER = /^(bin|lib(\/[^/]+(\/site-packages)?)?)$/;
const LARGEST_SCRIPT = 200_000;
/** Matches the caches that tools create in `node_modules`. They are left out so that the tools can recreate them. */
const PACKAGE_CACHE = /^\.(vite|tmp$|.*(cache|state|temp))/;

/** An ignored file, or an ignored folder with all that is in it. */
interface IgnoredEntry {
  path: string;
  steps: CopyStep[];
  bytes: number;
  files: number;
}

export async function planCopy(root: string): Promise<CopyStep[]> {
  const planner = new Planner(root);
  await planner.addCheckout("");
  const { steps, ignoredEntries } = planner;
  const sources = steps.filter((step) => step.is === "source");
  const kept = withinLimit(ignoredEntries, ({ path, steps: own }, isTooLargeToCopy) => {
    const modifiedMs = own.reduce((newest, step) => Math.max(newest, step.is === "ignored" ? step.modifiedMs : 0), 0);
    return own[0]?.is === "folder" && isStaleBuild(root, { path, modifiedMs, isTooLargeToCopy }, sources);
  });
  // If a `.tsbuildinfo` file were copied, TypeScript would treat output that has been left out as up to date.
  return [...steps, ...kept.filter(({ path }) => !path.endsWith(".tsbuildinfo"))];
}

/**
 * Plans the copy of the nearest `node_modules` above the checkout. Node also looks for packages in parent folders, and
 * a worktree inside its main checkout gets all of its packages that way. The steps' paths are relative to `folder`.
 */
export function planPackagesAbove(root: string): { folder: string; steps: CopyStep[] } | undefined {
  const folder = dirname(root);
  if (folder === root) return undefined;
  if (!existsSync(join(folder, "node_modules"))) return planPackagesAbove(folder);
  const steps = new Planner(folder).packageSteps("node_modules");
  // The targets of these packages' symbolic links are not copied, so the copy links to the originals.
  return {
    folder,
    steps: steps.map((step): CopyStep => (step.is === "symlink" ? { ...step, is: "linked" } : step)).toArray(),
  };
}

/** Copies the smallest entries first, links those for which no room is left, and leaves out stale build output. */
function withinLimit(
  entries: IgnoredEntry[],
  isStale: (entry: IgnoredEntry, isTooLarge: boolean) => boolean,
): CopyStep[] {
  const room = { ...MOST_IGNORED };
  return entries
    .toSorted((a, b) => a.bytes - b.bytes)
    .flatMap((entry): CopyStep[] => {
      const { path, steps, bytes, files } = entry;
      const isTooLarge = bytes > room.bytes || files > room.files;
      if (isStale(entry, isTooLarge || steps.some((step) => step.is === "linked" && step.isLarge))) return [];
      if (isTooLarge) return [{ is: "linked", path }];
      room.bytes -= bytes;
      room.files -= files;
      return steps;
    });
}

class Planner {
  readonly steps: CopyStep[] = [];
  readonly ignoredEntries: IgnoredEntry[] = [];
  readonly #root: string;
  /** The tracked files, and the folders that hold any. */
  readonly #tracked = new Set<string>();
  readonly #ignored = new Set<string>();

  constructor(root: string) {
    this.#root = root;
  }

  /** Adds the checkout itself, or a submodule or another repository within it. */
  async addCheckout(path: string): Promise<void> {
    const folder = this.#absolute(path);
    const { root, git } = await findCheckout(folder);
    if (git && root === folder) {
      const { tracked, ignored } = await listCheckout(folder);
      for (const file of tracked) this.#track(within(path, file));
      for (const file of ignored) this.#ignored.add(within(path, file));
      this.steps.push({ is: "git", path: within(path, ".git"), gitFolder: git.own });
    }
    await this.#addEntries(path, entriesOf(folder) ?? new Map());
  }

  #track(file: string): void {
    for (let path = file; path !== "." && !this.#tracked.has(path); path = dirname(path)) this.#tracked.add(path);
  }

  async #addEntries(folder: string, entries: Map<string, Dirent>): Promise<void> {
    for (const [name, entry] of entries) {
      if (name === ".git") continue;
      const path = within(folder, name);
      const isIgnored = this.#ignored.has(path);
      if (isIgnored)
        this.#addIgnored(path, entry.isDirectory() ? this.#ignoredSteps(path) : this.#fileSteps(path, entry, true));
      else if (!entry.isDirectory()) this.steps.push(...this.#fileSteps(path, entry, false));
      else await this.#addFolder(path);
    }
  }

  async #addFolder(path: string): Promise<void> {
    const entries = entriesOf(this.#absolute(path));
    if (!entries) return;
    const byKind = this.#tracked.has(path) ? undefined : this.#stepsByKind(path, entries);
    for (const step of byKind ?? [{ is: "folder", path }]) this.steps.push(step);
    if (!byKind) await (entries.has(".git") ? this.addCheckout(path) : this.#addEntries(path, entries));
  }

  /** Records an ignored entry, and stops listing its contents as soon as it is too large to be copied. */
  #addIgnored(path: string, steps: Iterable<CopyStep>): void {
    const entry: IgnoredEntry = { path, steps: [], bytes: 0, files: 0 };
    this.ignoredEntries.push(entry);
    for (const step of steps) {
      entry.steps.push(step);
      if (step.is !== "ignored") continue;
      entry.bytes += step.size;
      if (++entry.files > MOST_IGNORED.files || entry.bytes > MOST_IGNORED.bytes) return;
    }
  }

  *#ignoredSteps(folder: string): Generator<CopyStep> {
    const entries = entriesOf(this.#absolute(folder));
    if (!entries) return;
    // An ignored repository is a dependency, or somebody's worktree.
    if (entries.has(".git")) return yield { is: "linked", path: folder };
    const byKind = this.#stepsByKind(folder, entries);
    if (byKind) return yield* byKind;
    yield { is: "folder", path: folder, isIgnored: true };
    for (const [name, entry] of entries) {
      const path = within(folder, name);
      yield* entry.isDirectory() ? this.#ignoredSteps(path) : this.#fileSteps(path, entry, true);
    }
  }

  /** Returns the steps for a folder that a tool manages, such as `node_modules`, or undefined for any other folder. */
  #stepsByKind(path: string, entries: Map<string, Dirent>): Iterable<CopyStep> | undefined {
    if (/(^|\/)node_modules$/.test(path)) return this.packageSteps(path);
    if (entries.has("pyvenv.cfg")) return [{ is: "environment", path }, ...this.#environmentSteps(path, "")];
    if (entries.has("conda-meta")) return [{ is: "linked", path }];
    if (/(^|\/)__pycache__$/.test(path) || entries.has("CACHEDIR.TAG")) return [];
    return undefined;
  }

  /**
   * Yields the steps for `node_modules`. The copy gets a real folder, so that tools can write in it and a workspace's
   * links lead into the copy.
   */
  *packageSteps(folder: string): Generator<CopyStep> {
    yield { is: "folder", path: folder };
    for (const [name, entry] of entriesOf(this.#absolute(folder)) ?? []) {
      const path = within(folder, name);
      if (entry.isSymbolicLink()) yield { is: "symlink", path };
      else if (!entry.isDirectory()) yield* this.#fileSteps(path, entry, true);
      else if (name === ".bin" || name.startsWith("@")) yield* this.packageSteps(path);
      else if (!PACKAGE_CACHE.test(name)) yield { is: "linked", path };
    }
  }

  /**
   * Yields the steps for a Python environment. Its scripts and `.pth` files are copied, so that the paths in them can
   * be rewritten to point at the copy.
   */
  *#environmentSteps(environment: string, folder: string): Generator<CopyStep> {
    for (const [name, entry] of entriesOf(this.#absolute(join(environment, folder))) ?? []) {
      const path = join(environment, folder, name);
      if (entry.isDirectory() && ENVIRONMENT_FOLDER.test(within(folder, name))) {
        yield { is: "folder", path };
        yield* this.#environmentSteps(environment, within(folder, name));
      } else if (entry.isDirectory()) yield { is: "linked", path };
      else {
        const steps = this.#fileSteps(path, entry, true);
        yield* steps.map(
          (step): CopyStep => (step.is === "ignored" && step.size > LARGEST_SCRIPT ? { is: "linked", path } : step),
        );
      }
    }
  }

  #fileSteps(path: string, entry: Dirent, isIgnored: boolean): CopyStep[] {
    if (!(entry.isFile() || entry.isSymbolicLink()) || this.#isWithheld(path)) return [];
    if (entry.isSymbolicLink()) return [{ is: "symlink", path }];
    const stats = ifInReach(() => lstatSync(onDisk(this.#absolute(path))));
    if (!stats) return [];
    if (!isIgnored) return [{ is: "source", path, modifiedMs: stats.mtimeMs }];
    if (stats.size > MOST_IGNORED.bytes) return [{ is: "linked", path, isLarge: true }];
    return [{ is: "ignored", path, size: stats.size, modifiedMs: stats.mtimeMs }];
  }

  /**
   * Checks whether a file is a secret that must be left out of the copy. A tracked secret, such as a test's key, is
   * copied if the sandbox lets it be read. No other secret is copied.
   */
  #isWithheld(path: string): boolean {
    const start = (): Buffer => startOf(this.#absolute(path));
    return looksSecret(path, () => startsScript(start())) && !(this.#tracked.has(path) && start().length > 0);
  }

  #absolute(path: string): string {
    return path === "" ? this.#root : `${this.#root}/${path}`;
  }
}

function within(folder: string, name: string): string {
  return folder === "" ? name : `${folder}/${name}`;
}
