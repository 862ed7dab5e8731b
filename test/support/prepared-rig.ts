// A rig for tests that come in hundreds. Its folder is in memory where the system allows, and git builds it only once.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { FastRig } from "./fast-rig.ts";

const IN_MEMORY = "/dev/shm";

/** By subclass: the folders and files that its `prepare` left. */
const prepared = new Map();

/** A subclass gives `prepare()`, which fills the repository. It must store no absolute path there. */
export class PreparedRig extends FastRig {
  constructor() {
    super(existsSync(IN_MEMORY) ? IN_MEMORY : undefined);
    if (prepared.has(new.target)) this.#restore(prepared.get(new.target));
    else {
      this.prepare();
      prepared.set(new.target, listEntries(this.root));
    }
  }

  /** A script stops at its first failure. */
  sh(script, cwd) {
    return super.sh(`set -e\n${script}`, cwd);
  }

  #restore(entries) {
    rmSync(join(this.repo, ".git"), { recursive: true });
    for (const { path, content } of entries) {
      if (content) this.write(join(this.root, path), content);
      else mkdirSync(join(this.root, path), { recursive: true });
    }
  }
}

function listEntries(root) {
  return readdirSync(root, { recursive: true, withFileTypes: true }).map((entry) => {
    const path = join(entry.parentPath, entry.name);
    return { path: relative(root, path), content: entry.isFile() ? readFileSync(path) : undefined };
  });
}
