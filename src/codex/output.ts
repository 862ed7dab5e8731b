// A command's output may have no end, so only its start, its end and the text that is looked for are kept.

/** Characters that are kept of the start, and of the end. */
const KEPT = 20_000;
/** Characters that are kept on each side of the text that is looked for. */
const AROUND = 1000;
const EXIT_LINE = /\n(\S+) exit (\d+)(?=\n)/g;
const CUT = "\n[…]\n";

export class KeptOutput {
  #start = "";
  #end = "";
  #wanted: string;
  /** The first place where the wanted text stood, if some of that place has been cut. */
  #excerpt = "";
  #isCut = false;

  constructor(wanted = "") {
    this.#wanted = wanted;
  }

  add(text: string): void {
    const room = KEPT - this.#start.length;
    this.#start += text.slice(0, room);
    this.#end += text.slice(room);
    const keptOfEnd = KEPT + this.#wanted.length;
    if (this.#end.length <= keptOfEnd) return;
    const cutAt = this.#end.length - keptOfEnd;
    this.#excerpt ||= this.#excerptBefore(cutAt);
    this.#end = this.#end.slice(cutAt);
    this.#isCut = true;
  }

  toString(): string {
    if (!this.#isCut) return this.#start + this.#end;
    return [this.#start, this.#excerpt, this.#end].filter(Boolean).join(CUT).toWellFormed();
  }

  #excerptBefore(cutAt: number): string {
    if (this.#wanted === "" || this.#start.includes(this.#wanted)) return "";
    const adjoining = this.#isCut ? "" : this.#start;
    const text = adjoining + this.#end;
    const at = text.indexOf(this.#wanted);
    if (at < 0 || at >= adjoining.length + cutAt) return "";
    return text.slice(Math.max(0, at - AROUND), at + this.#wanted.length + AROUND);
  }
}

/** Reads the output between the lines `MARK start` and `MARK exit CODE`. Until the first, it keeps what came before. */
export class MarkedOutput {
  hasStarted = false;
  code: number | undefined;
  #mark: string;
  #wanted: string | undefined;
  #kept = new KeptOutput();
  /** The last characters, which may be the first part of a marked line. */
  #pending = "";

  constructor(mark: string, wanted?: string) {
    this.#mark = mark;
    this.#wanted = wanted;
  }

  get text(): string {
    return `${this.#kept}${this.#pending}`;
  }

  add(text: string): void {
    this.#pending += text;
    const start = `${this.#mark} start\n`;
    if (!this.hasStarted && this.#pending.includes(start)) {
      this.hasStarted = true;
      this.#kept = new KeptOutput(this.#wanted);
      this.#pending = this.#pending.slice(this.#pending.indexOf(start) + start.length);
    }
    const exit = this.hasStarted && this.#pending.matchAll(EXIT_LINE).find(([, mark]) => mark === this.#mark);
    const longestLine = `\n${this.#mark} exit 255\n`.length;
    const settled = exit ? exit.index : Math.max(0, this.#pending.length - longestLine);
    this.#kept.add(this.#pending.slice(0, settled));
    this.#pending = exit ? "" : this.#pending.slice(settled);
    if (exit) this.code = Number(exit[2]);
  }
}
