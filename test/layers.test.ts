// Imports point down the layers only. docs/contributing.md says what each layer is for.
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "./support/programs.ts";

/** From the top down. The parts of one layer may import each other. */
const LAYERS = [
  "main.ts",
  "cli mcp",
  "setup",
  "hooks",
  "review/index.ts",
  "review/commands",
  "review/run.ts review/send.ts",
  "review/run-state.ts review/services.ts review/progress.ts review/write.ts",
  "review/exchange review/briefs",
  "review/change",
  "review/diff",
  "review/scope",
  "review/store review/migrations",
  "review/core",
  "delegate",
  "reviewer",
  "pane",
  "codex claude",
  "sandbox",
  "tmux",
  "git",
  "base",
].map((layer) => layer.split(" "));

/** Each rule is its name, the files that it is about, and what those may not import. */
const RULES = [
  [
    "a review knows a reviewer only by reviewer/index.ts",
    /^review\//,
    /^(delegate|pane|codex|claude|sandbox|tmux|reviewer)\/(?<!reviewer\/(?=index))/,
  ],
  ["the core reads no disk, git or clock", /^review\/core\//, /^(node:|git\/|base\/(files|time|run)\.ts)/],
  ["the pane is used through pane/index.ts", /^(?!pane\/)/, /^pane\/\w+\//],
];

const layerOf = (path) =>
  LAYERS.findIndex((parts) => parts.some((part) => path === part || path.startsWith(`${part}/`)));
const sources = [...new Bun.Glob("**/*.ts").scanSync(`${ROOT}/src`)].map((path) => [
  path,
  readFileSync(`${ROOT}/src/${path}`, "utf8"),
]);
const imports = sources.flatMap(([from, text]) =>
  [...text.matchAll(/(?:from |import\()"([^"]+)"/g)].map(([, name]) => ({
    from,
    to: name.startsWith(".") ? join(dirname(from), name) : name,
  })),
);

test("every source file is in a layer, and imports nothing from a higher one", () => {
  expect(sources.map(([path]) => path).filter((path) => layerOf(path) < 0)).toEqual([]);
  expect(imports.filter(({ from, to }) => layerOf(to) >= 0 && layerOf(to) < layerOf(from))).toEqual([]);
});

test.each(RULES)("%s", (_, files, forbidden) => {
  expect(imports.filter(({ from, to }) => files.test(from) && forbidden.test(to))).toEqual([]);
});

test("only the fronts print", () => {
  const printing = sources.filter(
    ([path, text]) => layerOf(path) > layerOf("cli") && /\bconsole\.\w+\(/.test(text.replace(/`[^`]*`/g, "")),
  );
  expect(printing.map(([path]) => path)).toEqual([]);
});
