// Proofs in real projects. Those in Go and Rust are in `test/toolchains/`.
import { quote } from "../../src/base/shell.ts";
import { ROOT } from "../support/programs.ts";
import { project, vitestModules } from "../support/projects.ts";

const inJavaScript = (sum) => `export const add = (a, b) => ${sum};\n`;
const MODULES = quote(`${ROOT}/node_modules`);
/** Debian's pytest is for Debian's Python, which need not be the first on PATH. */
const PYTHON = process.platform === "linux" ? "/usr/bin/python3" : "python3";

project("vitest", {
  programs: ["node", "npm"],
  files: {
    ".gitignore": "node_modules\n.env\n",
    ".env": "VITE_KEY=hunter2\n",
    "package.json": { type: "module", scripts: { test: "vitest run" } },
    "vitest.config.js": "export default { test: { globals: true } };\n",
    "add.test.js": 'import { add } from "./add.js";\ntest("adds", () => expect(add(2, 3)).toBe(5));\n',
  },
  file: "add.js",
  source: inJavaScript,
  setUp: () => `cp -RP ${quote(vitestModules())} .; npm test`,
  command: "npm test",
  shows: "FAIL  add.test.js > adds",
  proofFile: "add.test.js",
});

project("tsc with incremental", {
  exports: `CODEX_PANE_ALLOW=${MODULES}`,
  programs: ["node", "npm"],
  files: {
    ".gitignore": "node_modules\ndist\n*.tsbuildinfo\n",
    "package.json": { scripts: { test: "tsc" } },
    "tsconfig.json": { compilerOptions: { incremental: true, outDir: "dist", types: [] }, files: ["add.ts"] },
  },
  file: "add.ts",
  source: (sum) => `export const add = (a: number, b: number): number => ${sum};\n`,
  sums: { faulty: "a + c", half: "a > b", mended: "b + a" },
  setUp: () => `mkdir -p node_modules/.bin; ln -s ${MODULES}/typescript/bin/tsc node_modules/.bin; npm test`,
  command: "npm test",
  shows: "Cannot find name 'c'",
});

project("vitest with --typecheck", {
  exports: `CODEX_PANE_ALLOW=${MODULES}`,
  skip: process.platform !== "linux",
  programs: ["node", "npm"],
  files: {
    ".gitignore": "node_modules\n",
    "package.json": { type: "module", scripts: { test: "vitest run --typecheck.only --passWithNoTests" } },
    "tsconfig.json": { compilerOptions: { types: [] }, files: ["add.test-d.ts"] },
    "add.test-d.ts": 'import { add } from "./add.js";\nexport const sum: number = add(2, 3);\n',
  },
  file: "add.ts",
  source: (sum) => `export const add = (a: number, b: number) => ${sum};\n`,
  sums: { faulty: "a > b", half: "[a, b]", mended: "b + a" },
  setUp: () => `cp -RP ${quote(vitestModules())} .; ln -s ${MODULES}/typescript/bin/tsc node_modules/.bin`,
  command: "npm test",
  shows: "'boolean' is not assignable",
});

project("a pnpm workspace", {
  programs: ["node"],
  exports: `PATH="$HOME/pnpm:$PATH"`,
  files: {
    ".gitignore": "node_modules\ndist\n",
    "package.json": { private: true },
    "pnpm-workspace.yaml": "packages: [lib, app]\n",
    "lib/package.json": { name: "lib", main: "dist/add.mjs", scripts: { build: "mkdir -p dist && cp add.mjs dist" } },
    "app/package.json": { name: "app", dependencies: { lib: "workspace:*" }, scripts: { test: "node --test" } },
    "app/add.test.mjs": `import assert from "node:assert";
import test from "node:test";
import { add } from "lib";
test("adds", () => assert.ok(add(2, 3) === 5, "got " + add(2, 3)));
`,
  },
  file: "lib/add.mjs",
  source: inJavaScript,
  setUp: () =>
    `mkdir ~/pnpm; ln -s ${MODULES}/@pnpm/exe.${process.platform}-${process.arch}/pnpm ~/pnpm
    pnpm install --offline; pnpm -r build`,
  command: "pnpm -r build && pnpm -r test",
  shows: "got -1",
});

project("pytest, installed editable", {
  programs: ["python3"],
  skip: !Bun.which(PYTHON) || !Bun.spawnSync([PYTHON, "-c", "import pytest"]).success,
  files: {
    ".gitignore": ".venv\n__pycache__\n.pytest_cache\n",
    "tests/test_add.py": `import pathlib, calc
def test_add():
    pathlib.Path(calc.__file__).with_name("fixture.txt").write_text("written beside the source")
    assert calc.add(2, 3) == 5
`,
  },
  file: "src/calc/__init__.py",
  source: (sum) => `def add(a, b):\n    return ${sum}\n`,
  setUp: () => `${PYTHON} -m venv --without-pip --system-site-packages .venv
    echo "$PWD/src" >"$(echo .venv/lib/*/site-packages)/__editable__.calc-1.pth"
    .venv/bin/python -m pytest; rm src/calc/fixture.txt`,
  command: ".venv/bin/python -m pytest",
  shows: "FAILED tests/test_add.py::test_add",
  proofFile: "tests/test_add.py",
});

project("make", {
  programs: ["make", "cc"],
  files: {
    ".gitignore": "*.o\ncheck\n",
    Makefile: "test: check\n\t./check\ncheck: check.o add.o\n",
    "check.c": `#include <stdio.h>
int add(int, int);
int main(void) { printf("got %d\\n", add(2, 3)); return add(2, 3) != 5; }
`,
  },
  file: "add.c",
  source: (sum) => `int add(int a, int b) { return ${sum}; }\n`,
  // By the checkout's own file times, the old program would count as up to date.
  setUp: () => "make test; touch -t 203701010000 add.o check.o check",
  command: "make test",
  shows: "got -1",
});
