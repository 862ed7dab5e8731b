import { existsSync } from "node:fs";

export interface Ran<Output = string> {
  ok: boolean;
  stdout: Output;
  stderr: string;
}

export interface RunOptions {
  cwd?: string;
  stdin?: string | Uint8Array;
  /** Added to our own environment. Undefined takes a variable away. */
  env?: Record<string, string | undefined>;
  timeout?: number;
  /** In a session of its own, where an interactive shell cannot take over the caller's terminal. */
  detached?: boolean;
}

/** Runs a program from an argument array. It never inherits stdin, which may be a pipe that stays silent. */
export function run(argv: string[], options: RunOptions = {}): Promise<Ran> {
  return runAndRead(argv, options, (stdout) => stdout.text());
}

/** The same, for output that is not text or is too long to hold. */
export async function runAndRead<Output>(
  argv: string[],
  { stdin, env, ...options }: RunOptions,
  read: (stdout: ReadableStream<Uint8Array>) => Promise<Output>,
): Promise<Ran<Output>> {
  const child = Bun.spawn(argv, {
    ...options,
    env: { ...process.env, ...env },
    stdin: stdin === undefined ? "ignore" : Buffer.from(stdin),
    stderr: "pipe",
    killSignal: "SIGKILL",
  });
  const [stdout, stderr, code] = await Promise.all([read(child.stdout), child.stderr.text(), child.exited]);
  return { ok: code === 0, stdout, stderr: stderr.trim() };
}

/** Names a UTF-8 locale that this system has. Older versions of macOS lack C.UTF-8. */
export function utf8Locale(): string {
  return existsSync("/usr/share/locale/en_US.UTF-8/LC_CTYPE") ? "en_US.UTF-8" : "C.UTF-8";
}
