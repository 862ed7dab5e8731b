// Edits one of Claude Code's JSON files. An entry goes in without a byte of the rest being touched, so taking it out
// gives the file back as it was.
import { findNodeAtLocation, getNodeValue, type Node, parseTree } from "jsonc-parser";
import { Failure, messageOf } from "../base/failure.ts";
import { isObject } from "../base/json.ts";
import { readUserFile, type UserFile, writeUserFile } from "../base/user-file.ts";

export type Path = (string | number)[];

const EMPTY = "{\n}\n";
/** What each key that we write beneath must be, if it is there. */
const SHAPES: [Path, Node["type"]][] = [
  [["hooks"], "object"],
  [["hooks", "PostToolUse"], "array"],
  [["hooks", "Stop"], "array"],
  [["permissions"], "object"],
  [["permissions", "allow"], "array"],
  [["permissions", "ask"], "array"],
  [["mcpServers"], "object"],
];

export class JsonSettings {
  readonly #file: UserFile;
  readonly #created: string[] = [];
  #text: string;

  constructor(name: string) {
    this.#file = readUserFile(name);
    const { text = "" } = this.#file;
    this.#text = text.trim() ? text : text + EMPTY;
    try {
      if (!isObject(JSON.parse(this.#text.trim()))) throw new Error("it is not a JSON object");
      const [wrong, type] = SHAPES.find(([path, type]) => (this.#node(path)?.type ?? type) !== type) ?? [];
      if (wrong) throw new Error(`"${wrong.join(".")}" is not an ${type}`);
    } catch (error) {
      throw new Failure({ cause: "unparsable-settings", file: name, quote: messageOf(error) });
    }
  }

  get(path: Path): unknown {
    const node = this.#node(path);
    return node && getNodeValue(node);
  }

  /** Appends to the list at `path` or, with a `key`, adds to the object there. */
  add(path: string[], value: unknown, key?: string): void {
    const container = this.#node(path);
    if (!container) {
      this.#created.push(path.at(-1) ?? "");
      this.add(path.slice(0, -1), key === undefined ? [value] : { [key]: value }, path.at(-1));
      return;
    }
    const text = this.#text;
    const last = container.children?.at(-1);
    const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const spaceBefore = (offset: number): string => text.slice(text.slice(0, offset).trimEnd().length, offset);
    // The new entry is set off as its neighbour is, or as the closing bracket is.
    const gap = last ? spaceBefore(last.offset) : spaceBefore(endOf(container) - 1).replace(/\n[ \t]*$/, `$&${unit}`);
    const lineStart = /\r?\n[ \t]*$/.exec(gap)?.[0];
    const json = lineStart ? JSON.stringify(value, null, unit).replaceAll("\n", lineStart) : JSON.stringify(value);
    const entry = `${last ? "," : ""}${lineStart ?? gap}${key === undefined ? "" : `${JSON.stringify(key)}: `}${json}`;
    const at = last ? endOf(last) : container.offset + 1;
    this.#text = text.slice(0, at) + entry + text.slice(at);
  }

  /** Removes an entry, and of its parents each that is then empty and is among `created`. */
  remove(path: Path, created: string[]): void {
    const value = this.#node(path);
    const node = value?.parent?.type === "property" ? value.parent : value;
    const siblings = node?.parent?.children;
    if (!node?.parent || !siblings) return;
    const [previous, next] = [siblings[siblings.indexOf(node) - 1], siblings[siblings.indexOf(node) + 1]];
    const [start, end] =
      !previous && next
        ? [node.offset, next.offset]
        : [previous ? endOf(previous) : node.parent.offset + 1, endOf(node)];
    this.#text = this.#text.slice(0, start) + this.#text.slice(end);
    if (siblings.length === 1 && created.includes(String(path.at(-2)))) this.remove(path.slice(0, -1), created);
  }

  /** With `lacked`, a file that is left with nothing in it goes back to not being there, or to being blank. */
  save(lacked?: "file" | "content"): void {
    const isBare = lacked && Object.keys(this.get([]) ?? {}).length === 0;
    const blank = lacked === "content" ? this.#text.slice(0, this.#text.indexOf("{")) : undefined;
    writeUserFile(this.#file, isBare ? blank : this.#text);
  }

  /** The keys that `add` had to create, and `file` or `content` if there was none. */
  get additions(): string[] {
    const { text } = this.#file;
    return [...this.#created, ...(text?.trim() ? [] : [text === undefined ? "file" : "content"])];
  }

  #node(path: Path): Node | undefined {
    const root = parseTree(this.#text.replace(/^\ufeff/, " "));
    return root && findNodeAtLocation(root, path);
  }
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}
