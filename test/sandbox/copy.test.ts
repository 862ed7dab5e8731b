// What a copy of a checkout holds.
import { expect } from "bun:test";
import { existsSync, lstatSync, readlinkSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { makeCopy } from "../../src/sandbox/copy.ts";
import { planCopy } from "../../src/sandbox/plan.ts";
import { scenario } from "../support/rounds.ts";

function writeAll(rig, paths) {
  for (const path of paths.split(" ")) rig.write(path, `${path}\n`);
}

async function copyOf(rig, original = rig.repo) {
  const copy = await makeCopy(original, `${rig.root}/copy`);
  const kindOf = (path) => {
    const stats = lstatSync(`${copy.root}/${path}`, { throwIfNoEntry: false });
    return stats ? (stats.isSymbolicLink() ? "link" : stats.isDirectory() ? "folder" : "file") : "absent";
  };
  const expectKinds = (kinds) =>
    expect(Object.fromEntries(Object.keys(kinds).map((path) => [path, kindOf(path)]))).toEqual(kinds);
  return { ...copy, expectKinds, sh: (script) => rig.sh(script, copy.root) };
}

scenario("tracked, untracked and ignored files are copied, and a write leaves the checkout alone", async (rig) => {
  writeAll(rig, "gone.ts new/é.ts dist/a.js generated.ts");
  rig.write("run", "#!/bin/sh\necho ran\n", 0o755);
  rig.write(".gitignore", "dist\ngenerated.ts\n");
  rig.sh("git add gone.ts && rm gone.ts && mkdir empty && mkfifo pipe");
  const copy = await copyOf(rig);
  copy.expectKinds({
    "a.ts": "file",
    "new/é.ts": "file",
    "dist/a.js": "file",
    "generated.ts": "file",
    empty: "folder",
    "gone.ts": "absent",
    pipe: "absent",
  });
  expect(copy.sh("./run")).toBe("ran");
  copy.sh("echo more >>a.ts; echo more >>dist/a.js");
  expect(rig.sh("cat a.ts dist/a.js")).not.toContain("more");
});

scenario("a name that is not UTF-8 is copied", async (rig) => {
  // A Mac's file system takes no such name.
  if (process.platform === "darwin") return;
  writeFileSync(Buffer.concat([Buffer.from(`${rig.repo}/caf`), Buffer.of(0xe9)]), "latin");
  expect((await copyOf(rig)).sh("cat caf*")).toBe("latin");
});

scenario("packages are linked one by one, and their caches are left out", async (rig) => {
  const inside = "plain/i.js @scope/one/i.js .pnpm/deep/i.js .bin/shim .modules.yaml .cache/x .vite/x .vite-temp/x";
  writeAll(rig, `${inside} .pnpm-task-run-state/x`.replace(/(^| )/g, "$1node_modules/"));
  writeAll(rig, "packages/p/node_modules/own/i.js fixture/node_modules/kept/i.js");
  rig.write(".gitignore", "/node_modules\n");
  rig.sh("git add fixture; ln -s .pnpm/deep node_modules/deep; ln -s ../plain/i.js node_modules/.bin/plain");
  const copy = await copyOf(rig);
  copy.expectKinds({
    node_modules: "folder",
    "node_modules/plain": "link",
    "node_modules/@scope": "folder",
    "node_modules/@scope/one": "link",
    "node_modules/.pnpm": "link",
    "node_modules/.bin/shim": "file",
    "node_modules/.modules.yaml": "file",
    "node_modules/.cache": "absent",
    "node_modules/.vite": "absent",
    "node_modules/.vite-temp": "absent",
    "node_modules/.pnpm-task-run-state": "absent",
    "packages/p/node_modules/own": "link",
    "fixture/node_modules/kept": "folder",
  });
  expect(readlinkSync(`${copy.root}/node_modules/deep`)).toBe(".pnpm/deep");
  expect(copy.sh("cat node_modules/.bin/plain")).toBe("node_modules/plain/i.js");
});

scenario("a link into the checkout leads into the copy, and one out of it leads where it did", async (rig) => {
  writeAll(rig, "packages/p/i.js node_modules/@ws/.keep ../elsewhere/x");
  rig.sh(`ln -s ../../packages/p node_modules/@ws/relative; ln -s "$PWD/packages/p" node_modules/absolute
    ln -s ../repo/packages/p roundabout; ln -s ../../elsewhere packages/out; ln -s nowhere dangling`);
  const { root } = await copyOf(rig);
  for (const link of ["node_modules/@ws/relative", "node_modules/absolute", "roundabout"])
    expect(realpathSync(`${root}/${link}`)).toBe(`${root}/packages/p`);
  expect(readlinkSync(`${root}/packages/out`)).toBe(`${rig.root}/elsewhere`);
  expect(readlinkSync(`${root}/dangling`)).toBe("nowhere");
});

scenario("Python's environments are kept, and caches and build folders are left out", async (rig) => {
  writeAll(rig, ".venv/pyvenv.cfg .venv/CACHEDIR.TAG .tox/py/pyvenv.cfg p/__pycache__/a.pyc target/CACHEDIR.TAG");
  writeAll(rig, "fixture/CACHEDIR.TAG");
  rig.write(".gitignore", ".tox\ntarget\n");
  rig.sh("git add fixture");
  const copy = await copyOf(rig);
  copy.expectKinds({
    ".venv": "folder",
    ".tox/py": "folder",
    "p/__pycache__": "absent",
    target: "absent",
    fixture: "folder",
  });
  expect(copy.environments.toSorted()).toEqual([`${rig.repo}/.tox/py`, `${rig.repo}/.venv`]);
});

scenario("an environment's scripts and editable installs name the copy, and its packages are linked", async (rig) => {
  const packages = ".venv/lib/python3.12/site-packages";
  writeAll(rig, `.venv/pyvenv.cfg ${packages}/pytest/__init__.py`);
  rig.write(".venv/bin/tool", `#!${rig.repo}/.venv/bin/python\n`, 0o755);
  rig.write(`${packages}/app.pth`, `${rig.repo}/src\n`);
  const copy = await copyOf(rig);
  copy.expectKinds({ [`${packages}/pytest`]: "link" });
  expect(copy.sh(`cat .venv/bin/tool ${packages}/app.pth`)).toBe(`#!${copy.root}/.venv/bin/python\n${copy.root}/src`);
});

scenario("the limit on ignored files is on their total, and small ones are copied first", async (rig) => {
  rig.write(".gitignore", "*.bin\nzbuild\n");
  writeAll(rig, "zbuild/a.js");
  rig.sh("for n in $(seq 12); do dd if=/dev/null of=$n.bin bs=1000000 seek=200 2>&1; done");
  const steps = await planCopy(rig.repo);
  expect(steps.filter(({ is }) => is === "linked")).toHaveLength(10);
  expect(steps).toContainEqual(expect.objectContaining({ is: "ignored", path: "zbuild/a.js" }));
});

scenario("huge ignored files and folders are linked", async (rig) => {
  writeAll(rig, "data/small weights");
  rig.write(".gitignore", "data\nweights\n");
  rig.sh("for file in weights data/a data/b; do dd if=/dev/null of=$file bs=1000000 seek=300 2>&1; done");
  rig.sh("dd if=/dev/null of=weights bs=1000000 seek=600 2>&1");
  (await copyOf(rig)).expectKinds({ data: "link", weights: "link" });
});

scenario("sources keep their times, and all that was built is older", async (rig) => {
  writeAll(rig, "new.c future.c old.o future.o dist/a.js node_modules/p/i.js");
  rig.write(".gitignore", "*.o\ndist\nnode_modules\n");
  rig.sh("touch -t 201001010000 a.ts; touch -t 200101010000 old.o; touch -t 203701010000 future.o future.c");
  const { root } = await copyOf(rig);
  const timeOf = (path) => statSync(`${root}/${path}`).mtimeMs;
  expect(timeOf("a.ts")).toBe(statSync("a.ts").mtimeMs);
  expect(timeOf("new.c")).toBeGreaterThan(timeOf("a.ts"));
  expect(timeOf("future.c")).toBeLessThanOrEqual(Date.now());
  for (const built of ["old.o", "future.o", "dist", "dist/a.js"]) expect(timeOf(built)).toBeLessThan(timeOf("a.ts"));
  // A rule that installs packages must not run.
  expect(timeOf("node_modules")).toBeGreaterThan(timeOf("a.ts"));
});

scenario("a worktree inside the main checkout has that one's packages", async (rig) => {
  writeAll(rig, "node_modules/plain/i.js node_modules/.vite-temp/x packages/p/i.js");
  rig.sh("ln -s ../packages/p node_modules/ws; git worktree add -q .claude/worktrees/w; mkdir ../run");
  const { root } = await makeCopy(`${rig.repo}/.claude/worktrees/w`, `${rig.root}/run/w`);
  expect(rig.sh("cat ../node_modules/*/i.js", root)).toBe("node_modules/plain/i.js\npackages/p/i.js");
  rig.sh("mkdir ../node_modules/.vite-temp", root);
});

scenario("CMake's build folder leads into the copy, and is still older than the sources", async (rig) => {
  rig.write(".gitignore", "build\n");
  rig.write("build/CMakeCache.txt", `HOME=${rig.repo}\nOTHER=${rig.repo}-deps/lib\n`);
  rig.write("build/deep/Makefile", `cc "${rig.repo}/é.c"\n`);
  const program = rig.write("build/program", `\0${rig.repo}/a.c`);
  const { root } = await copyOf(rig);
  expect(rig.read(`${root}/build/CMakeCache.txt`)).toBe(`HOME=${root}\nOTHER=${rig.repo}-deps/lib\n`);
  expect(rig.read(`${root}/build/deep/Makefile`)).toBe(`cc "${root}/é.c"\n`);
  expect(rig.read(`${root}/build/program`)).toBe(rig.read(program));
  expect(statSync(`${root}/build/CMakeCache.txt`).mtimeMs).toBeLessThan(statSync(`${root}/a.ts`).mtimeMs);
});

scenario("Yarn's map still leads to the packages in its global cache", async (rig) => {
  const mapWith = (path) => `"packageLocation": "${path}/p.zip/p/",\n"packageLocation": "./own/",\n`;
  rig.write(".pnp.cjs", mapWith("../home/.yarn"));
  rig.sh("mkdir ../run");
  const { root } = await makeCopy(rig.repo, `${rig.root}/run/repo`);
  expect(rig.read(`${root}/.pnp.cjs`)).toBe(mapWith("../../home/.yarn"));
});

scenario("a link to a Python environment elsewhere is one of the checkout's", async (rig) => {
  writeAll(rig, "../env/pyvenv.cfg");
  rig.sh("ln -s ../env .venv; ln -s ../home other");
  expect((await copyOf(rig)).environments).toEqual([`${rig.repo}/.venv`]);
});

scenario("secrets are absent, but for a tracked one that can be read", async (rig) => {
  writeAll(rig, ".env .env.example config/Secrets.json dist/server.key test/fixture.pem ../outside");
  rig.write(".gitignore", "dist\n");
  // A file that cannot be read has no first bytes either.
  rig.write(".npmrc", "");
  rig.sh("git add test .npmrc; ln -s ../outside .env.local");
  (await copyOf(rig)).expectKinds({
    ".env": "absent",
    ".env.local": "absent",
    "config/Secrets.json": "absent",
    "dist/server.key": "absent",
    ".npmrc": "absent",
    ".env.example": "file",
    "test/fixture.pem": "file",
  });
});

scenario("git reads a copy of a linked worktree, and of its submodule", async (rig) => {
  const library = rig.makeRepo("library");
  rig.sh("git worktree add -q ../linked");
  const linked = `${rig.root}/linked`;
  rig.sh(`git -c protocol.file.allow=always submodule add -q ${library} library && git commit -qm second`, linked);
  writeAll(rig, "../linked/a.ts ../linked/library/node_modules/x/i.js");
  const copy = await copyOf(rig, linked);
  expect(copy.sh("git diff --name-only --ignore-submodules")).toBe("a.ts");
  expect(copy.sh("git log --format=%s")).toBe("second\nfirst");
  expect(copy.sh("git -C library log --format=%s")).toBe("first");
  copy.expectKinds({ "library/a.ts": "file", "library/node_modules/x": "link" });
});

scenario("an ignored repository is linked", async (rig) => {
  rig.write(".gitignore", "worktrees\n");
  rig.sh("git worktree add -q worktrees/other");
  (await copyOf(rig)).expectKinds({ "worktrees/other": "link" });
});

scenario("a folder outside git is copied too", async (rig) => {
  writeAll(rig, "../plain/plan.md ../plain/.env");
  const copy = await copyOf(rig, `${rig.root}/plain`);
  copy.expectKinds({ "plan.md": "file", ".env": "absent" });
  expect(existsSync(`${copy.root}/.git`)).toBe(false);
});

for (const [what, manifest, builtAt, kind] of [
  ["older than its source, and its package's main", { main: "dist/index.js" }, "200101010000", "absent"],
  [
    "older than its source, and its package's export",
    { exports: { ".": { import: "./dist/index.js" } } },
    "200101010000",
    "absent",
  ],
  ["older than its source, and its package's command", { bin: { x: "dist/cli.js" } }, "200101010000", "absent"],
  ["newer than its source", { main: "dist/index.js" }, "203701010000", "file"],
  ["older, but no entry point", { main: "index.ts" }, "200101010000", "file"],
]) {
  scenario(`ignored output that is ${what} is ${kind} in the copy`, async (rig) => {
    writeAll(rig, "lib/index.ts lib/dist/index.js");
    rig.write("lib/package.json", JSON.stringify(manifest));
    rig.sh(`echo dist >.gitignore; touch -t ${builtAt} lib/dist/index.js`);
    (await copyOf(rig)).expectKinds({ "lib/dist/index.js": kind });
  });
}

scenario("an old build folder that is too large to copy is left out, and data of that size is linked", async (rig) => {
  rig.sh(`printf 'build\\ndata\\n' >.gitignore; mkdir build data
    for f in build/a build/b data/a data/b; do dd if=/dev/null of=$f bs=1 seek=300000000 2>/dev/null; touch -t 200101010000 $f; done`);
  (await copyOf(rig)).expectKinds({ build: "absent", data: "link" });
});
