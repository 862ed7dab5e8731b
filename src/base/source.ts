/** What a program's source ends in. Such a file is never taken for a secret or for binary. */
export const SOURCE_ENDINGS: string[] = [
  "js jsx mjs cjs ts tsx mts cts vue svelte astro html css scss",
  "py rb php pl lua r jl ex exs erl clj hs ml dart",
  "c h cc cpp cxx hpp m mm rs go zig swift java kt kts scala groovy gradle cs fs",
  "sh bash zsh fish ps1 bat cmd sql tf nix",
].flatMap((endings) => endings.split(" "));

export function isSource(path: string): boolean {
  return SOURCE_ENDINGS.includes(path.slice(path.lastIndexOf(".") + 1).toLowerCase());
}
