import { Failure } from "../base/failure.ts";
import { type Ran, type RunOptions, run } from "../base/run.ts";

/** Git's output; a failure is an error in git's own words. */
export async function git(dir: string, args: string[], options?: RunOptions): Promise<string> {
  const { ok, stdout, stderr } = await runGit(dir, args, options);
  if (!ok) throw new Failure("environment", `git ${args[0]} failed in ${dir}.`, { quote: stderr });
  return stdout;
}

/** Git's output without its last line end, or undefined where git says no. */
export async function askGit(dir: string, args: string[]): Promise<string | undefined> {
  const { ok, stdout } = await runGit(dir, args);
  return ok ? stdout.replace(/\n$/, "") : undefined;
}

/** The records of a command that was given `-z`. */
export async function gitRecords(dir: string, args: string[], options?: RunOptions): Promise<string[]> {
  return (await git(dir, args, options)).split("\0").filter(Boolean);
}

export async function runGit(dir: string, args: string[], options: RunOptions = {}): Promise<Ran> {
  if (!Bun.which("git")) throw new Failure("environment", "git is not on PATH.", { next: "install git" });
  // Looking must neither rewrite the caller's index nor run their hooks.
  const settings = ["--no-optional-locks", "-c", "diff.autoRefreshIndex=false", "-c", "core.hooksPath=/dev/null"];
  return run(["git", "-C", dir, ...settings, ...args], { ...options, env: { LC_ALL: "C", ...options.env } });
}
