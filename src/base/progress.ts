import { atTerminal, log, showLiveLine } from "./output.ts";
import { oneLine } from "./text.ts";

const LONGEST_STEP = 160;

let linePerStep = false;
let current = "";
let ticker: ReturnType<typeof setInterval> | undefined;

export function printEveryStep(): void {
  linePerStep = true;
}

/** Says what we are waiting for: a live line at a terminal, a line per step on request, else nothing. */
export function progress(step: string): void {
  const text = oneLine(step).slice(0, LONGEST_STEP);
  if (text === current) return;
  current = text;
  if (linePerStep) log.info(line());
  else if (atTerminal) {
    showLiveLine(line());
    ticker ??= setInterval(() => showLiveLine(line()), 1000);
  }
}

export function endProgress(): void {
  if (ticker === undefined) return;
  clearInterval(ticker);
  showLiveLine("");
}

function line(): string {
  return `[${Math.floor(performance.now() / 1000)}s] ${current}`;
}
