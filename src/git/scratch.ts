// A temporary repository of our own. It can read the user's objects, but none of their settings reaches it, and
// whatever is written goes here.
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { removeFolder } from "../base/files.ts";
import { type Line, linesForwards } from "../base/lines.ts";
import { makeTemporaryFolder } from "../base/temporary.ts";
import type { Checkout } from "./checkout.ts";
import { encodeName, pathIn, quoteName } from "./names.ts";
import { git, gitRecords, type Repository, withObjects } from "./run.ts";

/** Two versions of a file, by their blobs. */
export interface BlobPair {
  before?: string;
  after?: string;
}

export class ScratchRepository implements Disposable {
  repository: Repository;
  readonly root = makeTemporaryFolder();
  readonly #objects = join(this.root, ".git/objects");
  /** The same, with no objects but its own. */
  readonly #alone: Repository;
  #files = 0;

  /** `folders` hold further objects. */
  constructor(
    private readonly checkout: Checkout,
    folders: string[],
  ) {
    const gitDir = join(this.root, ".git");
    for (const folder of ["objects", "refs", "info"]) mkdirSync(join(gitDir, folder), { recursive: true });
    writeFileSync(join(gitDir, "HEAD"), "ref: refs/heads/main\n");
    const sha256 = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n";
    writeFileSync(join(gitDir, "config"), checkout.git?.hash === "sha256" ? sha256 : "");
    const env = {
      GIT_DIR: gitDir,
      GIT_WORK_TREE: this.root,
      HOME: this.root,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_ATTR_NOSYSTEM: "1",
      XDG_CONFIG_HOME: undefined,
      GIT_CONFIG_GLOBAL: undefined,
      GIT_COMMON_DIR: undefined,
      GIT_INDEX_FILE: undefined,
      GIT_OBJECT_DIRECTORY: undefined,
    };
    const users = checkout.git ? [join(checkout.git.common, "objects")] : [];
    this.#alone = { root: this.root, env };
    this.repository = withObjects(this.#alone, [...users, ...folders]);
  }

  /** Lets it read the objects in these folders too. */
  borrow(folders: string[]): void {
    this.repository = withObjects(this.repository, folders);
  }

  /** Stores working files as `git add` would convert them, and returns their ids. */
  storeFiles(paths: string[]): Promise<string[]> {
    return hashObjects({ root: this.checkout.root, env: { GIT_OBJECT_DIRECTORY: this.#objects } }, paths, []);
  }

  /** Stores files, or bytes, just as they are. Git would skip what a borrowed folder has, and that may soon be gone. */
  storeUnconverted(sources: (string | Uint8Array)[]): Promise<string[]> {
    const paths = sources.map((source) => (typeof source === "string" ? source : this.#write(source)));
    return hashObjects(this.#alone, paths, ["--no-filters"]);
  }

  /** The attributes that are set for each path, by these `.gitattributes` files alone. */
  async readAttributes(
    files: Map<string, Buffer>,
    names: string[],
    paths: string[],
  ): Promise<Map<string, Record<string, string>>> {
    for (const [path, content] of files) {
      mkdirSync(pathIn(this.root, posix.dirname(path)), { recursive: true });
      writeFileSync(pathIn(this.root, path), content);
    }
    const stdin = encodeName(paths.join("\0"));
    const records = await gitRecords(this.repository, ["check-attr", "-z", "--stdin", ...names], { stdin });
    const attributes = new Map<string, Record<string, string>>();
    for (let index = 0; index < records.length; index += 3) {
      const [path = "", name = "", value = ""] = records.slice(index, index + 3);
      attributes.set(path, { ...attributes.get(path), [name]: value });
    }
    return attributes;
  }

  /** The lines of a patch, in which each file is named by its index in `pairs`. */
  async diff(pairs: BlobPair[], { findRenames }: { findRenames: boolean }): Promise<Iterable<Line>> {
    if (pairs.length === 0) return [];
    const listing = (side: keyof BlobPair): string =>
      pairs.map((pair, index) => (pair[side] ? `100644 blob ${pair[side]}\t${index}\n` : "")).join("");
    const stdin = `${listing("before")}\n${listing("after")}\n`;
    const trees = (await git(this.repository, ["mktree", "--batch", "--missing"], { stdin })).trim().split("\n");
    const output = this.#write("");
    const flags = ["--patch", "--text", "--unified=3", findRenames ? "--find-renames" : "--no-renames"];
    await git(this.repository, ["diff-tree", ...flags, `--output=${output}`, ...trees]);
    return linesForwards(output, 0, statSync(output).size);
  }

  [Symbol.dispose](): void {
    removeFolder(this.root);
  }

  #write(content: string | Uint8Array): string {
    const file = join(this.root, ".git", `file-${this.#files++}`);
    writeFileSync(file, content);
    return file;
  }
}

async function hashObjects(repository: Repository, paths: string[], flags: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const stdin = paths.map((path) => `${quoteName(path)}\n`).join("");
  return (await git(repository, ["hash-object", "-w", ...flags, "--stdin-paths"], { stdin })).trim().split("\n");
}
