export interface Ran {
  ok: boolean;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  cwd?: string;
  stdin?: string;
  env?: Record<string, string>;
  timeout?: number;
  /** In a session of its own, where an interactive shell cannot take over the caller's terminal. */
  detached?: boolean;
}

/** Runs a program from an argument array. It never inherits stdin, which may be a pipe that stays silent. */
export async function run(argv: string[], { stdin, env, ...options }: RunOptions = {}): Promise<Ran> {
  const child = Bun.spawn(argv, {
    ...options,
    env: { ...process.env, ...env },
    stdin: stdin === undefined ? "ignore" : Buffer.from(stdin),
    stderr: "pipe",
    killSignal: "SIGKILL",
  });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return { ok: code === 0, stdout, stderr: stderr.trim() };
}
