// The only code that prints. stdout carries the result, and all that people read goes to stderr.
import { isatty } from "node:tty";
import { createConsola, LogLevels } from "consola/core";
import { createColors } from "picocolors";
import type { Reporter } from "../base/context.ts";
import { oneLine, shorten, withoutControls } from "../base/text.ts";

const CLEAR_LINE = "\r\x1b[K";
const LONGEST_STEP = 160;

// A mere look at process.stderr makes it non-blocking, also for a proof that shares it.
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

/** Progress is a live line at a terminal, a line for each step on request, and else nothing. */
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

/** Prints the result. Much of it is a model's text, which must not be able to drive a terminal. */
export function print(text: string): void {
  if (text === "") return;
  // A reader that has seen enough, such as `head`, is no error.
  process.stdout.on("error", () => {});
  process.stdout.write(withoutControls(text.endsWith("\n") ? text : `${text}\n`));
}

/** Redraws the line that the cursor is on; an empty text clears it. */
function showLiveLine(text: string): void {
  const fitted = Bun.sliceAnsi(text, 0, (process.stderr.columns || 80) - 1);
  process.stderr.write(CLEAR_LINE + (fitted && colors.dim(fitted)));
}
