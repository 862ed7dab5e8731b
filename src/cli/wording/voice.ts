import { shellLine } from "../../base/shell.ts";

/** Formats the call that the command line or the MCP server suggests next. The methods take command-line arguments. */
export interface Voice {
  call(...words: string[]): string;
  /** Formats the current call again, with these arguments added. */
  again(...words: string[]): string;
  /** True if the caller has a shell, and can therefore use `wait` and `&&`. */
  hasShell: boolean;
}

/**
 * Creates a voice that writes shell commands. They name the executable as it was invoked, because the skill's copy is
 * not on PATH.
 */
export function shellVoice(argv: string[]): Voice {
  const call = (...words: string[]): string => shellLine([process.argv0, ...words]);
  const [name = "", ...rest] = argv.filter((word) => word !== "--json");
  return {
    call,
    again: (...words) => call(name, ...withFlags(rest, words)),
    hasShell: true,
  };
}

/** Adds flags after a call's own flags, so that they take precedence, and before any text that follows `--`. */
export function withFlags(argv: string[], flags: string[]): string[] {
  return argv.toSpliced(argv.includes("--") ? argv.indexOf("--") : argv.length, 0, ...flags);
}

/** Appends a remark to a command as a shell comment, so that the line still runs as it is printed. */
export function withComment(command: string, remark: string): string {
  return `${command}  # ${remark}`;
}

/** Returns the `--repo` flag for a checkout, or an empty list if the checkout is the current folder. */
export function repoFlag(root: string | undefined): string[] {
  return root && root !== process.cwd() ? ["--repo", root] : [];
}
