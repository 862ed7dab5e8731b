// Manages the folder that `$CODEX_PANE_PROOFS` names. Each round starts the folder with the work's proof files, the
// reviewer adds to it, and `in-copy` writes its files into every copy. The folder is inside the scratch folder, next to
// a note that says which round it belongs to.
import { lstatSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Failure } from "../base/failure.ts";
import { draftBeside, realPathOf, writePrivately } from "../base/files.ts";
import { asArray, asObject, asString, parseJson } from "../base/json.ts";
import { UNUSED_CACHE_MS } from "../base/timings.ts";
import { ifInReach } from "./disk.ts";
import { isPlainPath, type ProofFile, type ProofFolder, readProofFolder, readRegularFile } from "./proof-files.ts";
import { ensureFolder, sweep } from "./scratch.ts";

export const PROOFS_VARIABLE = "CODEX_PANE_PROOFS";

const CURRENT = "review";
const NOTE = "round.json";
const LONGEST_NOTE = 1_000_000;

export function proofFolderIn(scratch: string): string {
  return join(scratch, CURRENT, "proofs");
}

/**
 * Starts a round's proof folder with these files. The previous round's folder is moved aside instead of deleted,
 * because that round's answer may not have been collected yet.
 */
export function startProofFolder(scratch: string, round: string, files: ProofFile[]): void {
  const parent = ensureFolder(scratch);
  // The draft is written where no sandbox can reach it.
  const draft = draftBeside(parent);
  writePrivately(join(draft, NOTE), JSON.stringify({ round, owned: files.map(({ path }) => path) }));
  mkdirSync(join(draft, "proofs"));
  layFiles(join(draft, "proofs"), files);
  const last = readNote(parent, CURRENT).round;
  const aside = last && last !== round ? last : crypto.randomUUID();
  ifInReach(() => renameSync(join(parent, CURRENT), join(parent, `${CURRENT}-${aside}`)));
  renameSync(draft, join(parent, CURRENT));
  sweep(parent, `${CURRENT}-`, UNUSED_CACHE_MS);
}

/** Reads the files that the reviewer left for a round. There are none if the scratch folder has been cleaned up. */
export function collectProofFolder(scratch: string, round: string, root: string, owned: string[]): ProofFolder {
  // The scratch folder itself may have been replaced with a link, so only its parent is resolved.
  const parent = join(realPathOf(dirname(scratch)) ?? dirname(scratch), basename(scratch));
  const name = readNote(parent, CURRENT).round === round ? CURRENT : `${CURRENT}-${round}`;
  return readProofFolder(join(parent, name, "proofs"), root, owned);
}

/**
 * Writes the proof folder's files into a copy, or refuses them by the same rules as `collectProofFolder`. This function
 * runs inside the sandbox.
 */
export function layOverCopy(scratch: string, { original, root }: { original: string; root: string }): void {
  const parent = realPathOf(scratch) ?? scratch;
  const folder = readProofFolder(proofFolderIn(parent), original, readNote(parent, CURRENT).owned);
  if ("refusal" in folder) throw new Failure({ cause: "proof-files-refused", reason: folder.refusal });
  layFiles(root, folder.files);
}

/** Writes files beneath `root`, in place of whatever is there. A link on the way is replaced, and never followed. */
export function layFiles(root: string, files: ProofFile[]): void {
  for (const { path, base64, isExecutable } of files.filter((file) => isPlainPath(file.path))) {
    let folder = root;
    for (const name of dirname(path).split("/")) {
      folder = join(folder, name);
      if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
      rmSync(folder, { force: true });
      mkdirSync(folder);
    }
    rmSync(join(root, path), { force: true, recursive: true });
    writeFileSync(join(root, path), Buffer.from(base64, "base64"), { mode: isExecutable ? 0o755 : 0o644 });
  }
}

/** Reads a proof folder's note. The reviewer can rewrite the note, so only sandboxed code relies on `owned`. */
function readNote(scratch: string, name: string): { round?: string; owned: string[] } {
  const text = readRegularFile(join(scratch, name, NOTE), LONGEST_NOTE)?.content.toString() ?? "";
  const { round, owned } = asObject(parseJson(text));
  return {
    round: asString(round)?.match(/^\w{1,40}$/)?.[0],
    owned: asArray(owned).flatMap((path) => asString(path) ?? []),
  };
}
