// The search for secrets, which every `ask` and `review` makes.
import { findSecrets } from "../../../src/git/secrets.ts";
import { compare, time } from "./timing.ts";

export async function secrets(rig) {
  rig.write(".gitignore", "node_modules/\n.env\n");
  rig.write(".npmrc", "save-exact=true\n");
  rig.write(".env", "KEY=1\n");
  for (let i = 0; i < 50_000; i++) rig.write(`src/${i % 500}/${i}.ts`, `${i}\n`);
  for (let i = 0; i < 30_000; i++) rig.write(`node_modules/package-${i % 1000}/${i}.js`, "");
  rig.sh("git add . && git -c gc.auto=0 commit -qm many");
  const sides = [() => time(() => findSecrets(rig.repo)), () => time(() => rig.sh("git status --short"))];
  return await compare(sides, "among 50,000 files, beside a node_modules of 30,000; git status");
}
