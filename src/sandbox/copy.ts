// Makes a writable copy of a checkout.
import { constants, copyFileSync, mkdirSync, readlinkSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { isWithin } from "../base/files.ts";
import { ifInReach, onDisk } from "./disk.ts";
import { planCopy, type Step } from "./plan.ts";

export interface Copy {
  /** The checkout's root. */
  original: string;
  root: string;
  /** The checkout's Python environments. */
  environments: string[];
}

/** Some file systems keep times no finer than this. */
const TIME_STEP_SECONDS = 2;

/** `root` must not exist yet. */
export async function makeCopy(original: string, root: string): Promise<Copy> {
  const steps = await planCopy(original);
  const environments = steps.filter(({ is }) => is === "environment").map(({ path }) => join(original, path));
  const copy = { original, root, environments };
  const freshTime = Math.floor(Date.now() / 1000) - TIME_STEP_SECONDS;
  mkdirSync(root);
  for (const step of steps) ifInReach(() => takeStep(copy, step, freshTime));
  return copy;
}

/** The same place in the copy, for a path within the checkout. Any other path is returned as it is. */
export function inCopy({ original, root }: Copy, path: string): string {
  return isAbsolute(path) && isWithin(original, path) ? join(root, relative(original, path)) : path;
}

/**
 * All sources get `freshTime`, and all that was built is older. So a build that goes by file times never takes an old
 * product for that of the present source.
 */
function takeStep(copy: Copy, step: Step, freshTime: number): void {
  const from = onDisk(`${copy.original}/${step.path}`);
  const to = onDisk(`${copy.root}/${step.path}`);
  switch (step.is) {
    case "folder":
      mkdirSync(to);
      break;
    case "source":
    case "ignored": {
      const time = step.is === "source" ? freshTime : Math.min(step.modifiedMs / 1000, freshTime - TIME_STEP_SECONDS);
      copyFileSync(from, to, constants.COPYFILE_FICLONE);
      utimesSync(to, time, time);
      break;
    }
    case "symlink":
      symlinkSync(targetInCopy(copy, step.path, readlinkSync(from)), to);
      break;
    case "linked":
    case "environment":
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
