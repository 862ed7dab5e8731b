import { resolve } from "node:path";
import { Failure } from "../base/failure.ts";
import { type Ran, type RunOptions, runAndRead } from "../base/run.ts";
import { decodeName } from "./names.ts";

/** A folder to run git in, alone or with the variables that say where its objects and index are. */
export type Repository = string | { root: string; env: RunOptions["env"] };

/** Looking must write nothing of the user's, and run none of their hooks. */
const SETTINGS = [
  "diff.autoRefreshIndex=false",
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.splitIndex=false",
  "core.safecrlf=false",
].flatMap((setting) => ["-c", setting]);

/** Variables of the caller's that would change what a pathspec or a patch means. */
const ENVIRONMENT = {
  LC_ALL: "C",
  GIT_DIFF_OPTS: undefined,
  GIT_LITERAL_PATHSPECS: undefined,
  GIT_GLOB_PATHSPECS: undefined,
  GIT_NOGLOB_PATHSPECS: undefined,
  GIT_ICASE_PATHSPECS: undefined,
};

/** Git's output; a failure is an error in git's own words. */
export function git(repository: Repository, args: string[], options?: RunOptions): Promise<string> {
  return readGit(repository, args, options, (stdout) => stdout.text());
}

/** Git's output without its last line end, or undefined where git says no. */
export async function askGit(repository: Repository, args: string[]): Promise<string | undefined> {
  const { ok, stdout } = await tryGit(repository, args);
  return ok ? stdout.replace(/\n$/, "") : undefined;
}

/** The lines of git's output, or none where git says no. */
export async function gitLines(repository: Repository, args: string[]): Promise<string[]> {
  return (await askGit(repository, args))?.split("\n").filter(Boolean) ?? [];
}

/** The records of a command that was given `-z`. */
export async function gitRecords(repository: Repository, args: string[], options?: RunOptions): Promise<string[]> {
  const output = Buffer.from(await readGit(repository, args, options, (stdout) => stdout.bytes()));
  return output.toString("latin1").split("\0").filter(Boolean).map(decodeName);
}

export function tryGit(repository: Repository, args: string[], options: RunOptions = {}): Promise<Ran> {
  return runGit(repository, args, options, (stdout) => stdout.text());
}

export async function readGit<Output>(
  repository: Repository,
  args: string[],
  options: RunOptions | undefined,
  read: (stdout: ReadableStream<Uint8Array>) => Promise<Output>,
): Promise<Output> {
  const { ok, stdout, stderr } = await runGit(repository, args, options ?? {}, read);
  if (!ok)
    throw new Failure({ cause: "git-failed", command: args[0] ?? "", folder: rootOf(repository), quote: stderr });
  return stdout;
}

function rootOf(repository: Repository): string {
  return typeof repository === "string" ? repository : repository.root;
}

/** The repository, able to read the objects in these folders too. */
export function withObjects(repository: Repository, folders: string[]): Repository {
  const env = typeof repository === "string" ? {} : repository.env;
  const earlier = env?.GIT_ALTERNATE_OBJECT_DIRECTORIES;
  const alternates = [...(earlier ? [earlier] : []), ...folders.map((folder) => JSON.stringify(folder))];
  return { root: rootOf(repository), env: { ...env, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates.join(":") } };
}

async function runGit<Output>(
  repository: Repository,
  args: string[],
  options: RunOptions,
  read: (stdout: ReadableStream<Uint8Array>) => Promise<Output>,
): Promise<Ran<Output>> {
  const program = Bun.which("git");
  if (!program) throw new Failure({ cause: "missing-program", program: "git" });
  const argv = [program, "-C", rootOf(repository), "--no-optional-locks", ...SETTINGS, ...args];
  // Git gives a hook these as the user typed them, and `-C` would change what a relative one means.
  const [GIT_DIR, GIT_WORK_TREE] = [process.env.GIT_DIR, process.env.GIT_WORK_TREE].map(
    (path) => path && resolve(path),
  );
  const env = {
    ...ENVIRONMENT,
    GIT_DIR,
    GIT_WORK_TREE,
    ...(typeof repository === "string" ? {} : repository.env),
    ...options.env,
  };
  return runAndRead(argv, { ...options, env }, read);
}
