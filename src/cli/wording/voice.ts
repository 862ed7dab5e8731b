import { shellLine } from "../../base/shell.ts";

/** How a front tells its caller what to call next. The words are those of a command line. */
export interface Voice {
  call(...words: string[]): string;
  /** The present call once more, with these words added. */
  again(...words: string[]): string;
  /** Whether the caller has a shell, and so `wait` and `&&`. */
  hasShell: boolean;
}

/** Command lines, spelt as we were called: the skill's copy is not on PATH. */
export function shellVoice(argv: string[]): Voice {
  const call = (...words: string[]): string => shellLine([process.argv0, ...words]);
  const [name = "", ...rest] = argv.filter((word) => word !== "--json");
  const split = rest.includes("--") ? rest.indexOf("--") : rest.length;
  return {
    call,
    again: (...words) => call(name, ...rest.slice(0, split), ...words, ...rest.slice(split)),
    hasShell: true,
  };
}

/** A command with a remark, which a shell takes for a comment, so the line still runs as it is printed. */
export function withComment(command: string, remark: string): string {
  return `${command}  # ${remark}`;
}

/** The flag that makes a call about this checkout, where it is needed. */
export function repoFlag(root: string | undefined): string[] {
  return root && root !== process.cwd() ? ["--repo", root] : [];
}
