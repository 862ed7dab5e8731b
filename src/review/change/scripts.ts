// A file named `secrets` is a secret, unless it starts with `#!`. Only those two bytes of it are read.
import { closeSync, constants, openSync, readSync } from "node:fs";
import { looksSecret } from "../../base/secrets.ts";
import { pathIn } from "../../git/names.ts";
import { readBlobs } from "../../git/objects.ts";
import { blobOf } from "../../git/versions.ts";
import type { Candidate } from "./candidates.ts";
import { startsScript } from "./skip.ts";
import { repositoryOf, type Workspace } from "./workspace.ts";

/** The paths of the scripts whose names alone would make them secrets. A deleted file goes by its old content. */
export async function scriptsNamedAsSecrets(workspace: Workspace, candidates: Candidate[]): Promise<Set<string>> {
  const doubtful = candidates.filter(({ path }) => looksSecret(path) && !looksSecret(path, () => true));
  const storedAs = ({ before, present }: Candidate): string | undefined =>
    present.is === "staged" ? blobOf(present.version ?? before) : undefined;
  const ids = doubtful.flatMap((file) => storedAs(file) ?? []);
  const blobs = await readBlobs(repositoryOf(workspace), ids, 2);
  const scripts = doubtful.filter((file) => {
    const id = storedAs(file);
    const start = id ? blobs.get(id)?.start : startOnDisk(workspace.checkout.root, file.path);
    return start && startsScript(start);
  });
  return new Set(scripts.map(({ path }) => path));
}

/** Undefined for a link, and for a file that cannot be read. */
function startOnDisk(root: string, path: string): Buffer | undefined {
  const start = Buffer.alloc(2);
  try {
    const descriptor = openSync(pathIn(root, path), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      readSync(descriptor, start);
    } finally {
      closeSync(descriptor);
    }
    return start;
  } catch {
    return undefined;
  }
}
