// Makes a writable copy of a checkout.
import {
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  readlinkSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { isWithin } from "../base/files.ts";
import { ifInReach, onDisk } from "./disk.ts";
import { type CopyStep, planCopy, planPackagesAbove } from "./plan.ts";
import { relocator } from "./relocate.ts";

export interface Copy {
  /** The root of the checkout that was copied. */
  original: string;
  root: string;
  /** The checkout's Python environments. */
  environments: string[];
}

interface Times {
  latest: number;
  ofProducts: number;
}

/** Some file systems record file times only in steps of this size. */
const TIME_STEP_MS = 2000;

/**
 * Copies the checkout at `original` to `root`, which must not exist yet. The parent folder of `root` must be reserved
 * for this copy, because packages from above the checkout are placed there.
 */
export async function makeCopy(original: string, root: string): Promise<Copy> {
  const steps = await planCopy(original);
  const isEnvironment = ({ is, path }: CopyStep): boolean =>
    is === "environment" ||
    (is === "symlink" && existsSync(join(original, path, "pyvenv.cfg"))) ||
    (is === "linked" && !path.includes("node_modules/") && existsSync(join(original, path, "conda-meta")));
  const environments = steps.filter(isEnvironment).map(({ path }) => join(original, path));
  const copy = { original, root, environments };
  const times = timesFor(steps);
  mkdirSync(root);
  takeSteps(copy, steps, times);
  const above = planPackagesAbove(original);
  if (above) takeSteps({ original: above.folder, root: dirname(root), environments: [] }, above.steps, times);
  return copy;
}

function takeSteps(copy: Copy, steps: CopyStep[], times: Times): void {
  const relocate = relocator(copy, steps);
  for (const step of steps) ifInReach(() => takeStep(copy, step, times, relocate));
  // A folder can be build output too, and filling it has updated its modification time, so set the time last.
  for (const step of steps) {
    if (step.is === "folder" && step.isIgnored)
      ifInReach(() => setTime(onDisk(`${copy.root}/${step.path}`), times.ofProducts));
  }
}

/**
 * Chooses the file times for a copy. Sources keep their times, and all build output is dated before the oldest source.
 * A build tool that compares file times then never mistakes old output for that of the current source, and a tracked
 * generated file is rebuilt only when it would be in the checkout.
 */
function timesFor(steps: CopyStep[]): Times {
  const latest = Date.now();
  const oldest = steps.reduce((time, step) => (step.is === "source" ? Math.min(time, step.modifiedMs) : time), latest);
  return { latest, ofProducts: oldest - TIME_STEP_MS };
}

function setTime(path: string | Buffer, ms: number): void {
  utimesSync(path, new Date(ms), new Date(ms));
}

/** Maps a path within the checkout to the same place in the copy. Any other path is returned unchanged. */
export function inCopy({ original, root }: Copy, path: string): string {
  return isAbsolute(path) && isWithin(original, path) ? join(root, relative(original, path)) : path;
}

function takeStep(copy: Copy, step: CopyStep, times: Times, relocate: (path: string) => void): void {
  const from = onDisk(`${copy.original}/${step.path}`);
  const to = onDisk(`${copy.root}/${step.path}`);
  switch (step.is) {
    case "folder":
    case "environment":
      mkdirSync(to);
      break;
    case "source":
    case "ignored":
      copyFileSync(from, to, constants.COPYFILE_FICLONE);
      relocate(step.path);
      setTime(to, step.is === "source" ? Math.min(step.modifiedMs, times.latest) : times.ofProducts);
      break;
    case "symlink":
      symlinkSync(targetInCopy(copy, step.path, readlinkSync(from)), to);
      break;
    case "linked":
      symlinkSync(from, to);
      break;
    case "git":
      writeFileSync(to, `gitdir: ${step.gitFolder}\n`);
      break;
  }
}

/**
 * Returns the target for a copied link. A link into the checkout is redirected into the copy, and a link out of the
 * checkout keeps its destination.
 */
function targetInCopy(copy: Copy, link: string, target: string): string {
  const destination = resolve(copy.original, dirname(link), target);
  const staysInside = !isAbsolute(target) && !/^\.\.(\/|$)/.test(join(dirname(link), target));
  return staysInside ? target : inCopy(copy, destination);
}
