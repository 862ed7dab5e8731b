import { sizeOf } from "../../base/files.ts";
import { linesForwards } from "../../base/lines.ts";
import { readEvent } from "./events.ts";
import { addEvent, type Turn } from "./turn.ts";

/** The turns that begin after a byte offset, kept up to date by reading only what is new. */
export class LogTail {
  readonly turns: Turn[] = [];
  /** Lines read so far, understood or not. */
  lines = 0;
  #offset: number;

  constructor(
    readonly file: string,
    offset: number,
  ) {
    this.#offset = offset;
  }

  /** Returns false if the file has gone or been cut short. */
  readOn(): boolean {
    const size = sizeOf(this.file);
    if (size === undefined || size < this.#offset) return false;
    for (const line of linesForwards(this.file, this.#offset, size)) {
      this.#offset = line.end;
      this.lines++;
      const event = readEvent(line.bytes);
      if (event) addEvent(this.turns, event);
    }
    return true;
  }
}
