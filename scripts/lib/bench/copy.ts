// What the writable copy costs. Each run has a scratch folder of its own, so no deletion is timed.
import { mkdirSync } from "node:fs";
import { listing } from "../../../test/support/answers.ts";
import { copiesIn } from "../../../test/support/in-copy.ts";
import { compare, medians, time } from "./timing.ts";

export async function copy(rig) {
  writeFiles(rig, "src", 2000);
  writeFiles(rig, "node_modules", 30_000);
  rig.write(".gitignore", "node_modules\n");
  rig.sh("git add . && git commit -qm files");
  const [ms] = await medians([copying(rig, ["codex-pane", "in-copy", "--", "true"])]);
  return `${ms.toFixed(0)} ms (the copy of 2,000 files with a node_modules of 30,000)`;
}

export function copies(rig) {
  writeFiles(rig, "src", 50_000);
  rig.sh("git add . && git commit -qm files");
  const sides = [
    ["codex-pane", "in-copy", "--", "true"],
    ["sh", "-c", 'cp -a src "$CODEX_PANE_SCRATCH"'],
  ];
  return compare(
    sides.map((argv) => copying(rig, argv)),
    "the copy of 50,000 files, against cp -a",
  );
}

export async function nocopy(rig) {
  rig.write("a.ts", "changed\n");
  rig.model.willRead(listing());
  await rig.ok("review");
  return `${copiesIn(rig).length} copies (a review that runs nothing)`;
}

function copying(rig, argv) {
  const scratch = `${rig.root}/scratch`;
  return async () => {
    mkdirSync(scratch);
    const ms = await time(async () => {
      const { code, stderr } = await rig.spawn(argv, { env: { CODEX_PANE_SCRATCH: scratch }, stdin: "" });
      if (code !== 0) throw new Error(stderr);
    });
    rig.sh(`rm -rf ${scratch}`);
    return ms;
  };
}

/** Thirty files to a folder, as in a package. */
function writeFiles(rig, folder, count) {
  for (let i = 0; i < count; i++)
    rig.write(`${folder}/p${Math.floor(i / 30)}/f${i}.js`, `export const n = ${i};\n`.repeat(40));
}
