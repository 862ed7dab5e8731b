// A light note of all the files, whether in scope or not, to tell later which have changed.
import { lstatSync, readFileSync } from "node:fs";
import { looksSecret } from "../../base/secrets.ts";
import { digest } from "../../base/text.ts";
import { differencesBetween } from "../../git/history.ts";
import { pathIn } from "../../git/names.ts";
import { readStatus } from "../../git/status.ts";
import type { TreeNote } from "../core/records.ts";
import type { Workspace } from "./workspace.ts";

/** Past these, files are told apart by their size and time, and not read. So are secrets. */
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

  /** Of each uncommitted file, as it was when this was first asked for. */
  get fingerprints(): Map<string, string> {
    this.#fingerprints ??= new Map(this.workspace.status.dirty.keys().map((path) => [path, this.fingerprintOf(path)]));
    return this.#fingerprints;
  }

  /** `except` is a file's full path. */
  digest(except?: string): string {
    const files = [...this.fingerprints].filter(([path]) => `${this.#root}/${path}` !== except);
    return digest(JSON.stringify([this.head, files.map(([, fingerprint]) => fingerprint)]));
  }

  /** The paths that have changed since. */
  async changedPaths(): Promise<string[]> {
    if (!this.workspace.checkout.git) return [];
    const now = await readStatus(this.#root);
    const committed = await differencesBetween(this.#root, this.head, now.head);
    const paths = new Set([...this.fingerprints.keys(), ...now.dirty.keys(), ...committed.keys()]);
    return [...paths].filter((path) => this.fingerprints.get(path) !== this.fingerprintOf(path)).sort();
  }

  /** Stands for the path and what is there now. */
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
