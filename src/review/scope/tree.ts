// Takes a cheap record of the working tree, including files outside the scope, to tell later which files have changed.
import { lstatSync, readFileSync } from "node:fs";
import { looksSecret } from "../../base/secrets.ts";
import { digest } from "../../base/text.ts";
import { differencesBetween } from "../../git/history.ts";
import { pathIn } from "../../git/names.ts";
import { readStatus } from "../../git/status.ts";
import type { TreeNote } from "../core/records.ts";
import type { Workspace } from "./workspace.ts";

/**
 * Files are compared by size and modification time, without being read, if they are larger than `LARGEST_READ` or if
 * more than `MOST_READ` files are uncommitted. Secrets are always compared in that way.
 */
const LARGEST_READ = 1 << 20;
const MOST_READ = 1000;

export class Tree {
  readonly #root: string;
  readonly #readsContent: boolean;
  #fingerprints: Map<string, string> | undefined;

  constructor(private readonly workspace: Workspace) {
    this.#root = workspace.checkout.root;
    this.#readsContent = workspace.status.dirty.size <= MOST_READ;
  }

  get head(): string | null {
    return this.workspace.status.head;
  }

  /** Returns the fingerprint of each uncommitted file, as the file was when this getter was first called. */
  get fingerprints(): Map<string, string> {
    this.#fingerprints ??= new Map(this.workspace.status.dirty.keys().map((path) => [path, this.fingerprintOf(path)]));
    return this.#fingerprints;
  }

  /** Hashes HEAD and the uncommitted files. `except` is the absolute path of a file to leave out. */
  digest(except?: string): string {
    const files = [...this.fingerprints].filter(([path]) => `${this.#root}/${path}` !== except);
    return digest(JSON.stringify([this.head, files.map(([, fingerprint]) => fingerprint)]));
  }

  /** Lists the paths that have changed since this record of the tree was taken. */
  async changedPaths(): Promise<string[]> {
    if (!this.workspace.checkout.git) return [];
    const now = await readStatus(this.#root);
    const committed = await differencesBetween(this.#root, this.head, now.head);
    const paths = new Set([...this.fingerprints.keys(), ...now.dirty.keys(), ...committed.keys()]);
    return [...paths].filter((path) => this.fingerprints.get(path) !== this.fingerprintOf(path)).sort();
  }

  /** Hashes the path together with the current state of the file at that path. */
  fingerprintOf(path: string): string {
    try {
      const file = pathIn(this.#root, path);
      const stats = lstatSync(file);
      const isRead = this.#readsContent && stats.isFile() && stats.size <= LARGEST_READ && !looksSecret(path);
      return digest(`${path}\0${stats.mode} ${isRead ? digest(readFileSync(file)) : `${stats.size} ${stats.mtimeMs}`}`);
    } catch {
      return digest(path);
    }
  }
}

export function noteOf(tree: Tree): TreeNote {
  return { head: tree.head, dirty: [...tree.fingerprints.values()] };
}
