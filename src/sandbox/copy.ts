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
  /** The checkout's root. */
  original: string;
  root: string;
  /** The checkout's Python environments. */
  environments: string[];
}

interface Times {
  latest: number;
  ofProducts: number;
}

/** Some file systems keep times no finer than this. */
const TIME_STEP_MS = 2000;

/** `root` must not exist yet, and its folder must be the copy's alone. */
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
  // A folder can be a build's product too, and filling it has made it new.
  for (const step of steps) {
    if (step.is === "folder" && step.isIgnored)
      ifInReach(() => setTime(onDisk(`${copy.root}/${step.path}`), times.ofProducts));
  }
}

/**
 * Sources keep their times, and all that was built is older than any of them. So a build that goes by file times never
 * takes an old product for that of the present source, and a generated file that is tracked is made when it would be.
 */
function timesFor(steps: CopyStep[]): Times {
  const latest = Date.now();
  const oldest = steps.reduce((time, step) => (step.is === "source" ? Math.min(time, step.modifiedMs) : time), latest);
  return { latest, ofProducts: oldest - TIME_STEP_MS };
}

function setTime(path: string | Buffer, ms: number): void {
  utimesSync(path, new Date(ms), new Date(ms));
}

/** The same place in the copy, for a path within the checkout. Any other path is returned as it is. */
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

/** A link into the checkout leads into the copy, and one out of it leads where it did. */
function targetInCopy(copy: Copy, link: string, target: string): string {
  const destination = resolve(copy.original, dirname(link), target);
  const staysInside = !isAbsolute(target) && !/^\.\.(\/|$)/.test(join(dirname(link), target));
  return staysInside ? target : inCopy(copy, destination);
}
