// Git's file names are bytes. In one that is not UTF-8, each high byte stands as a lone surrogate, so it can go back.
import { isUtf8 } from "node:buffer";

const ESCAPES = 0xdc00;

/** `raw` has one character for each byte. */
export function decodeName(raw: string): string {
  if (!/[\x80-\xff]/.test(raw)) return raw;
  const bytes = Buffer.from(raw, "latin1");
  if (isUtf8(bytes)) return bytes.toString();
  return raw.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(ESCAPES + byte.charCodeAt(0)));
}

export function encodeName(name: string): Buffer {
  if (name.isWellFormed()) return Buffer.from(name);
  const parts = [...name].map((character) =>
    character.isWellFormed() ? Buffer.from(character) : Buffer.of(character.charCodeAt(0) - ESCAPES),
  );
  return Buffer.concat(parts);
}

/** A file's place on disk. */
export function pathIn(root: string, name: string): Buffer {
  return encodeName(`${root}/${name}`);
}

/** The name on one line, in quotes and escaped as git does it if it needs that. */
export function quoteName(name: string): string {
  if (!/["\\\p{Cc}\p{Cs}]/u.test(name)) return name;
  const octal = (character: string): string =>
    [...encodeName(character)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  return `"${name.replace(/["\\]/g, "\\$&").replace(/[\p{Cc}\p{Cs}]/gu, octal)}"`;
}
