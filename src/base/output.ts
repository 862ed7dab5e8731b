import { createConsola, LogLevels } from "consola/core";
import { createColors } from "picocolors";
import type { Failure } from "./failure.ts";
import { indent, withoutControls } from "./text.ts";

const CLEAR_LINE = "\r\x1b[K";

/** Whether a person is reading stderr. */
export const atTerminal: boolean = process.stderr.isTTY === true && process.env.TERM !== "dumb";

const colors = createColors(atTerminal && !process.env.NO_COLOR);
const PAINTS: Record<string, (text: string) => string> = { error: colors.red, warn: colors.yellow, debug: colors.dim };

/** All that people read. It goes to stderr, since stdout carries only the result. */
export const log = createConsola({
  level: ["", "0", undefined].includes(process.env.CODEX_PANE_DEBUG) ? LogLevels.info : LogLevels.debug,
  throttle: 0,
  reporters: [
    {
      log({ type, args }): void {
        const paint = PAINTS[type] ?? colors.cyan;
        const text = withoutControls(args.join("\n"));
        process.stderr.write(`${atTerminal ? CLEAR_LINE : ""}${paint("codex-pane:")} ${text}\n`);
      },
    },
  ],
});

export function report({ message, quote, next }: Failure): void {
  log.error([message, quote && indent(quote), next && `Next: ${next}`].filter(Boolean).join("\n"));
}

/** Redraws the line that the cursor is on; an empty text clears it. */
export function showLiveLine(text: string): void {
  const fitted = Bun.sliceAnsi(text, 0, (process.stderr.columns || 80) - 1);
  process.stderr.write(CLEAR_LINE + (fitted && colors.dim(fitted)));
}

/** Prints the result. Much of it is Codex's text, which must not be able to drive a terminal. */
export function print(text: string): void {
  if (text === "") return;
  // A reader that has seen enough, such as `head`, is no error.
  process.stdout.on("error", () => {});
  process.stdout.write(withoutControls(text.endsWith("\n") ? text : `${text}\n`));
}
