// Small real projects whose usual test command is a proof. In each, `add(2, 3)` is to give 5.
import { expect } from "bun:test";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { quote } from "../../src/base/shell.ts";
import { finding, listing } from "./answers.ts";
import { fingerprint } from "./in-copy.ts";
import { ROOT } from "./programs.ts";
import { writeProof } from "./proofs.ts";
import { scenario } from "./scenario.ts";

const VITEST = "3.2.4";
/** The sum that the project has at first, after a half fix, and after the true one. */
const SUMS = { faulty: "a - b", half: "a * b", mended: "b + a" };

export const CARGO_PROJECT = {
  files: {
    "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    "tests/add.rs": '#[test]\nfn adds() { assert!(calc::add(2, 3) == 5, "got {}", calc::add(2, 3)); }\n',
  },
  file: "src/lib.rs",
  source: (sum) => `pub fn add(a: i32, b: i32) -> i32 { ${sum} }\n`,
  setUp: () => "cargo test",
  command: "cargo test",
};

/** A `node_modules` with vitest, fetched from npm into .cache/. */
export function vitestModules() {
  const folder = join(ROOT, ".cache", `vitest-${VITEST}`);
  if (!existsSync(join(folder, "node_modules/.bin/vitest"))) {
    mkdirSync(folder, { recursive: true });
    // Vite 6 still runs on the Node of Debian 12.
    writeFileSync(join(folder, "package.json"), JSON.stringify({ dependencies: { vitest: VITEST, vite: "6" } }));
    const { success, stderr } = Bun.spawnSync([process.execPath, "install", "--ignore-scripts"], { cwd: folder });
    if (!success) throw new Error(`vitest could not be installed: ${stderr}`);
  }
  return join(folder, "node_modules");
}

/**
 * `files` are committed. `file` holds `source(sum)`, and `command` shows `shows` while the sum is faulty. `setUp` is the
 * author's shell script, run on sound code so that its products are stale. The rc file finds `programs` and has `exports`.
 * `proofFile` is the one of `files` that the reviewer writes as its proof, and the author keeps in the end.
 * `install` puts a toolchain into the home folder, with the network that the rig lacks.
 */
export function project(
  name,
  { programs, exports = "", install, files, file, source, setUp, command, shows, sums = SUMS, skip, proofFile },
) {
  const folders = programs.map((program) => quote(dirname(Bun.which(program) ?? "/missing/x")));
  const rc = `export PATH=${['"$PATH"', ...folders].join(":")}${exports && `; export ${exports}`}`;
  scenario(`${name}: the usual test command reproduces, refuses a half fix, and passes`, { rc, skip }, async (rig) => {
    await install?.(rig);
    for (const [path, content] of Object.entries({ ...files, [file]: source("a + b") }))
      rig.write(path, typeof content === "string" ? content : JSON.stringify(content));
    const author = await rig.spawn(["/bin/sh", "-ec", `${rc}\n${setUp()}\ngit add .; git commit -qm project`], {
      stdin: "",
    });
    expect(author).toMatchObject({ code: 0 });

    if (proofFile) rig.sh(`git rm -q ${proofFile}; git commit -qm 'no test yet'`);
    rig.write(file, source(sums.faulty));
    const before = fingerprint(rig);
    if (proofFile) rig.model.will({ run: `${writeProof(proofFile, files[proofFile])}` });
    rig.model.will(listing(finding("F1", { file, repro: { command, shows } })));
    expect((await rig.json("review")).findings[0].proof).toMatchObject({ status: "reproduced" });
    expect(fingerprint(rig)).toBe(before);

    // A half fix fails in another way, unless `shows` is the test's name.
    rig.write(file, source(sums.half));
    if (!proofFile) rig.model.willRead(listing());
    const refused = await rig.json("review", "--fixed", "F1");
    const status = proofFile ? "reproduced" : "still-fails";
    expect(refused).toMatchObject({ verdict: "needs-fixes", findings: [{ proof: { status } }] });
    expect(rig.model.messages).toHaveLength(proofFile ? 1 : 2);

    rig.write(file, source(sums.mended));
    rig.model.willRead(listing());
    const last = await rig.json("review", "--fixed", "F1");
    expect(last).toMatchObject({ verdict: "clean", findings: [{ proof: { status: "passes" } }] });

    if (!proofFile) return;
    const keep = `${rc}\ncodex-pane findings --patch | git apply\n${command}`;
    expect(await rig.spawn(["/bin/sh", "-ec", keep], { stdin: "" })).toMatchObject({ code: 0 });
    expect(rig.read(proofFile)).toBe(files[proofFile]);
  });
}
