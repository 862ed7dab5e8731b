// This is the only module that prints. The result goes to stdout, and all messages for people go to stderr.
import { isatty } from "node:tty";
import { createConsola, LogLevels } from "consola/core";
import { createColors } from "picocolors";
import type { Reporter } from "../base/context.ts";
import { oneLine, shorten, withoutControls } from "../base/text.ts";

const CLEAR_LINE = "\r\x1b[K";
const LONGEST_STEP = 160;

// Use `isatty`, because merely accessing `process.stderr` makes it non-blocking, even for a proof that shares it.
const isAtTerminal = isatty(2) && process.env.TERM !== "dumb";
const colors = createColors(isAtTerminal && !process.env.NO_COLOR);
const PAINTS: Record<string, (text: string) => string> = { error: colors.red, warn: colors.yellow, debug: colors.dim };

export const log = createConsola({
  level: ["", "0", undefined].includes(process.env.CODEX_PANE_DEBUG) ? LogLevels.info : LogLevels.debug,
  throttle: 0,
  reporters: [
    {
      log({ type, args }): void {
        const paint = PAINTS[type] ?? colors.cyan;
        process.stderr.write(
          `${isAtTerminal ? CLEAR_LINE : ""}${paint("codex-pane:")} ${withoutControls(args.join("\n"))}\n`,
        );
      },
    },
  ],
});

/**
 * Creates a reporter that prints a line for each step if `linePerStep` is set. Otherwise it shows progress as one live
 * line in a terminal, and not at all elsewhere.
 */
export function terminalReporter({ linePerStep }: { linePerStep: boolean }): Reporter & Disposable {
  let current = "";
  let ticker: ReturnType<typeof setInterval> | undefined;
  const line = (): string => `[${Math.floor(performance.now() / 1000)}s] ${current}`;
  return {
    info: log.info,
    warn: log.warn,
    debug: log.debug,
    progress(step): void {
      const text = shorten(oneLine(step), LONGEST_STEP);
      if (text === current) return;
      current = text;
      if (linePerStep) log.info(line());
      else if (isAtTerminal) {
        showLiveLine(line());
        ticker ??= setInterval(() => showLiveLine(line()), 1000);
      }
    },
    [Symbol.dispose](): void {
      clearInterval(ticker);
      if (ticker) showLiveLine("");
    },
  };
}

/** Prints the result without control characters, because a model's text must not be able to control the terminal. */
export function print(text: string): void {
  if (text === "") return;
  // Ignore a write error on stdout, since a reader such as `head` may close the pipe early.
  process.stdout.on("error", () => {});
  process.stdout.write(withoutControls(text.endsWith("\n") ? text : `${text}\n`));
}

/** Redraws the line that the cursor is on; an empty text clears it. */
function showLiveLine(text: string): void {
  const fitted = Bun.sliceAnsi(text, 0, (process.stderr.columns || 80) - 1);
  process.stderr.write(CLEAR_LINE + (fitted && colors.dim(fitted)));
}
