// Takes a snapshot: the exact content of a scope at one instant. Nothing is written outside a temporary folder.
import { lstatSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../../base/failure.ts";
import { readStart, readText } from "../../base/files.ts";
import { looksSecret, startsScript } from "../../base/secrets.ts";
import { resolveCommit } from "../../git/history.ts";
import { pathIn } from "../../git/names.ts";
import { type FileStart, readBlobs } from "../../git/objects.ts";
import { askGit } from "../../git/run.ts";
import { ScratchRepository } from "../../git/scratch.ts";
import { blobOf, EXECUTABLE, modeOf, PLAIN, SUBMODULE, SYMLINK, type Version } from "../../git/versions.ts";
import type { Loop, ReviewedChange, Skipped } from "../core/records.ts";
import { isSameContent } from "../core/standing.ts";
import { followScope, type PresentScope } from "../scope/follow.ts";
import { repositoryOf, type Workspace } from "../scope/workspace.ts";
import { objectFolders } from "../store/snapshots.ts";
import { readAttributes } from "./attributes.ts";
import { type Candidate, listCandidates } from "./candidates.ts";
import { type FilePatch, type Pair, patchesOf } from "./hunks.ts";
import { MOST_BYTES, MOST_COMPARED, MOST_SHOWN_DELETED, refuseIfOver, tooLarge } from "./limit.ts";
import { isNotebook, isWide } from "./readable.ts";
import {
  isBinary,
  isMarkedForReview,
  reasonByAttributes,
  reasonByName,
  SNIFFED_BYTES,
  scriptsNamedAsSecrets,
} from "./skip.ts";

export interface Snapshot extends Disposable {
  patches: FilePatch[];
  skipped: Skipped[];
  /** Files that are staged in one state, and reviewed in another. */
  partlyStaged: string[];
  /** The scratch repository holds the blobs of uncommitted files until the snapshot is disposed of. */
  scratch: ScratchRepository;
}

interface Marked extends Candidate {
  /**
   * Whether the file is tracked and the start commit gives it the attribute `codex-pane=review`. Such a file is never
   * skipped.
   */
  isMarked: boolean;
}

/**
 * A candidate with the first bytes of its old and new content. `mode` is set if the new content must be read from disk.
 */
interface Sized extends Marked {
  old?: FileStart;
  now?: FileStart;
  mode?: string;
}

/**
 * Takes a snapshot of the scope. With `unlimited`, no scope is refused for its size, but the patches beyond the size
 * limit have no hunks.
 */
export async function takeSnapshot(
  workspace: Workspace,
  scope: PresentScope,
  { unlimited = false } = {},
): Promise<Snapshot> {
  const limit: Limit = unlimited ? () => {} : refuseIfOver;
  const scratch = new ScratchRepository(workspace.checkout, objectFolders(workspace.store));
  try {
    const content = await (scope.kind === "plan" ? ofPlan(scope, scratch) : ofCode(workspace, scope, scratch, limit));
    const problem = unlimited ? undefined : tooLarge(content.patches);
    if (problem) throw new Failure(problem);
    return { ...content, scratch, [Symbol.dispose]: () => scratch[Symbol.dispose]() };
  } catch (error) {
    scratch[Symbol.dispose]();
    throw error;
  }
}

/**
 * Checks whether the files in scope now differ from the reviewed change. `of` is a loop, or a scope that has no loop
 * yet.
 */
export async function differsFrom(
  workspace: Workspace,
  of: Loop | PresentScope,
  { changes }: ReviewedChange,
): Promise<boolean> {
  try {
    using snapshot = await takeSnapshot(workspace, "scope" in of ? await followScope(workspace, of) : of);
    return !isSameContent(changes, snapshot.patches);
  } catch (error) {
    // If the snapshot can no longer be taken, the content cannot count as the content that was reviewed.
    if (error instanceof Failure) return true;
    throw error;
  }
}

type Limit = typeof refuseIfOver;
type SnapshotContent = Pick<Snapshot, "patches" | "skipped" | "partlyStaged">;

/** A plan is shown as a new file, so that all of it must be read. */
async function ofPlan({ name }: PresentScope, scratch: ScratchRepository): Promise<SnapshotContent> {
  const text = (await readText(name)).replaceAll("\r\n", "\n");
  const [id] = await scratch.storeUnconverted([Buffer.from(text)]);
  const pairs = text.trim() === "" ? [] : [{ path: name, before: null, after: `${PLAIN} ${id}` }];
  return { patches: await patchesOf(scratch, pairs), skipped: [], partlyStaged: [] };
}

async function ofCode(
  workspace: Workspace,
  scope: PresentScope,
  scratch: ScratchRepository,
  limit: Limit,
): Promise<SnapshotContent> {
  const skipped: Skipped[] = [];
  const without = <T extends Marked>(files: T[], reasonFor: (file: T) => string | undefined): T[] =>
    files.filter((file) => {
      const reason = file.isMarked ? undefined : reasonFor(file);
      if (reason) skipped.push({ path: file.path, reason });
      return !reason;
    });

  const candidates = await listCandidates(workspace, scope);
  const paths = candidates.map(({ path }) => path);
  const attributes = await readAttributes(workspace, scratch, scope.start, paths);
  const marked = candidates.map((file) => {
    const isTracked = file.present.is !== "untracked";
    return { ...file, isMarked: isTracked && isMarkedForReview(attributes.get(file.path)) };
  });
  const scripts = await scriptsNamedAsSecrets(workspace, candidates);
  const named = without(marked, ({ path }) => reasonByName(path, scripts.has(path)));
  const readable = without(named, ({ path }) => reasonByAttributes(attributes.get(path)));
  limit("files", leastFileCounts(readable));

  const files = without(await withContent(workspace, scope, readable), reasonByContent);
  const sizes = leastPatchSizes(files);
  limit("bytes", sizes);
  // A patch that no round could take is not worth computing, and git can need a great deal of memory for it.
  const huge = new Map(sizes.filter(([, bytes]) => bytes > MOST_BYTES));
  const stored = await storeAll(workspace, scratch, files);
  const pairs = stored.map((pair) => ({ ...pair, hugeBytes: huge.get(pair.path) }));
  // A submodule's patch is only two commit ids, so the changes inside it are reported as skipped.
  const bumped = pairs.filter(({ before, after }) => before !== after && after && modeOf(after) === SUBMODULE);
  for (const path of new Set([...files.filter((file) => file.changedInside), ...bumped].map((file) => file.path))) {
    skipped.push({ path: `${path}/`, reason: "nested repository" });
  }
  const differing = pairs.filter(({ before, after }) => before !== after);
  const patches = await patchesOf(scratch, differing, true);
  return {
    patches,
    skipped: skipped.sort((a, b) => (a.path < b.path ? -1 : 1)),
    partlyStaged: files.filter(({ partlyStaged }) => partlyStaged).map(({ path }) => path),
  };
}

async function withContent(workspace: Workspace, scope: PresentScope, files: Marked[]): Promise<Sized[]> {
  const stagedOf = ({ present }: Candidate): Version | null => (present.is === "staged" ? present.version : null);
  const ids = files.flatMap((file) => [blobOf(file.before) ?? [], blobOf(stagedOf(file)) ?? []].flat());
  const blobs = await readBlobs(repositoryOf(workspace), ids, SNIFFED_BYTES);
  if (ids.some((id) => !blobs.has(id))) {
    throw new Failure({ cause: "missing-history", commit: scope.start ?? "", shallow: false });
  }
  return files.map((file) => {
    const old = blobs.get(blobOf(file.before) ?? "");
    if (file.present.is === "staged") return { ...file, old, now: blobs.get(blobOf(stagedOf(file)) ?? "") };
    return { ...file, old, ...lookOnDisk(workspace.checkout.root, file) };
  });
}

/**
 * Reads a file's mode, size and first bytes from disk. Returns an empty object if the file has been removed since git
 * listed it.
 */
function lookOnDisk(root: string, { path, present }: Candidate): Pick<Sized, "now" | "mode"> {
  const file = pathIn(root, path);
  const stats = lstatSync(file, { throwIfNoEntry: false });
  const gitsMode = present.is === "edited" ? present.mode : undefined;
  if (gitsMode === SUBMODULE) return { mode: SUBMODULE };
  if (stats?.isSymbolicLink()) return { mode: SYMLINK, now: { size: stats.size, start: readlinkSync(file, "buffer") } };
  if (!stats?.isFile()) return {};
  const start = readStart(file, Math.min(stats.size, SNIFFED_BYTES));
  return { mode: gitsMode ?? (stats.mode & 0o100 ? EXECUTABLE : PLAIN), now: { size: stats.size, start } };
}

function reasonByContent({ path, before, present, old, now }: Sized): string | undefined {
  if (present.is === "untracked" && before === null && now?.size === 0) return "empty";
  const content = now ?? old;
  return content && isBinary(path, content.start) ? "binary" : undefined;
}

/** Checks whether the old content must be hidden because it was binary or a secret, though the new one is neither. */
function hidesBefore({ path, old, isMarked }: Sized): boolean {
  if (!old || isMarked) return false;
  return isBinary(path, old.start) || looksSecret(path, () => startsScript(old.start));
}

/**
 * Estimates the lowest possible number of changed files, as a count of 0 or 1 for each path. A deleted file and a new
 * file may turn out to be one renamed file, so the two kinds offset each other.
 */
function leastFileCounts(files: Candidate[]): [string, number][] {
  const gone = files.filter(({ present }) => present.is === "staged" && present.version === null);
  const added = files.filter(({ before }) => before === null);
  const mayBeRenamed = new Set([...gone.slice(0, added.length), ...added.slice(0, gone.length)]);
  return files.map((file) => [file.path, Number(!mayBeRenamed.has(file))]);
}

/**
 * Estimates the smallest possible size of each file's patch. Deleted and new files offset each other, because they may
 * be renames. A file that is too large to compare counts with its full size.
 */
function leastPatchSizes(files: Sized[]): [string, number][] {
  const sizeOf = (content: FileStart | undefined): number => content?.size ?? 0;
  const gone = files.reduce((total, { old, now }) => total + (now ? 0 : sizeOf(old)), 0);
  const added = files.reduce((total, { old, now }) => total + (old ? 0 : sizeOf(now)), 0);
  return files.map((file) => {
    const { path, old, now } = file;
    const largest = Math.max(sizeOf(old), sizeOf(now));
    if (largest > MOST_COMPARED && (isNotebook(path) ? now : old && now)) return [path, largest];
    if (isOnlyNamed(file) || isNotebook(path)) return [path, 0];
    const growth = hidesBefore(file) ? sizeOf(now) : Math.abs(sizeOf(now) - sizeOf(old));
    if (old && now) return [path, growth];
    const [ofItsKind, ofOtherKind] = now ? [added, gone] : [gone, added];
    return [path, Math.floor(growth * Math.max(0, 1 - ofOtherKind / (ofItsKind || 1)))];
  });
}

function isOnlyNamed({ old, now, mode }: Sized): boolean {
  return !now && !mode && old !== undefined && old.size > MOST_SHOWN_DELETED;
}

/** Stores each file that is on disk, and gives it the version that a commit would give it. */
async function storeAll({ checkout }: Workspace, scratch: ScratchRepository, files: Sized[]): Promise<Pair[]> {
  const { root } = checkout;
  const onDisk = files.filter(({ mode }) => mode && mode !== SUBMODULE);
  // Git leaves the line ends of a file alone if it was committed with CRLF.
  const asTheyAre = onDisk.filter(({ mode, old }) => mode === SYMLINK || old?.start.includes("\r\n"));
  const converted = onDisk.filter((file) => !asTheyAre.includes(file));
  const submodules = files.filter(({ mode }) => mode === SUBMODULE);
  const isNewExecutable = ({ mode, present }: Sized): boolean => mode === EXECUTABLE && present.is === "untracked";
  const [fileMode, ...ids] = await Promise.all([
    files.some(isNewExecutable) ? askGit(root, ["config", "--bool", "core.fileMode"]) : undefined,
    scratch.storeUnconverted(
      asTheyAre.map(({ path, mode, now }) => (mode === SYMLINK && now ? now.start : join(root, path))),
    ),
    scratch.storeFiles(converted.map(({ path }) => path)),
    Promise.all(submodules.map(({ path }) => resolveCommit(join(root, path), "HEAD"))),
  ]);
  const allIds = ids.flat();
  const idOf = new Map([...asTheyAre, ...converted, ...submodules].map((file, index) => [file, allIds[index]]));

  return files.map((file) => {
    const { path, before, present, isMarked, old, now } = file;
    const mode = isNewExecutable(file) && fileMode === "false" ? PLAIN : file.mode;
    const stored = idOf.get(file) ? `${mode} ${idOf.get(file)}` : null;
    const after = present.is === "staged" ? present.version : stored;
    const howToShow = {
      hidesBefore: hidesBefore(file),
      isOnlyNamed: isOnlyNamed(file) && !after,
      isWide: [old, now].some(isWide),
    };
    return { path, before, after, isMarked, ...howToShow };
  });
}
