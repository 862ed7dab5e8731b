// What old loops cost a call.
import { finding, listing } from "../../../test/support/answers.ts";
import { FastRig } from "../../../test/support/fast-rig.ts";
import { Rig } from "../../../test/support/rig.ts";
import { medians, reviewOnce, time } from "./timing.ts";

const BRANCHES = 200;
const LOOPS_ON_EACH = 5;

/** Both sides have the same branches, and only one has the store. Every loop rewrites the same line of one file. */
export async function ended(rig) {
  await using young = new Rig();
  await playLoops([rig.repo, young.repo]);
  young.sh("rm -r .git/codex-pane");
  for (const each of [rig, young]) {
    each.sh("git checkout -qb topic; echo 'export const reconciliation = changed;' >a.ts");
    await each.ok("ensure");
  }
  const both = (side) => [side(rig), side(young)];
  const timed = (command) => both((each) => () => time(() => each.cli(command)));
  const times = await medians([...both(reviewOnce), ...timed("findings"), ...timed("gate")]);
  const shown = ["review", "findings", "gate"].map(
    (name, i) => `${name} ${(times[2 * i] / times[2 * i + 1]).toFixed(2)}×`,
  );
  return `${shown.join(", ")} (beside ${BRANCHES * LOOPS_ON_EACH} ended loops on ${BRANCHES} branches; beside none)`;
}

/** Real loops, with the reviewer in this process. The first on each branch has a finding, which is fixed. */
async function playLoops(repos) {
  using rig = new FastRig();
  for (let branch = 0; branch < BRANCHES; branch++) {
    rig.sh(`git checkout -qb work-${branch} main; echo faulty${branch} >a.ts`);
    rig.model.willRead(listing(finding("F1")));
    const { findings } = await rig.json("review");
    for (let loop = 0; loop < LOOPS_ON_EACH; loop++) {
      rig.write("a.ts", `export const reconciliation = loop${loop}OfBranch${branch};\n`);
      rig.model.willRead(listing());
      await rig.ok("review", ...(loop === 0 ? ["--fixed", findings[0].id] : []));
    }
    rig.sh("git commit -qam work");
  }
  rig.sh("git checkout -q main; git pack-refs --all");
  for (const repo of repos) rig.sh(`rm -r '${repo}/.git'; cp -R .git '${repo}'; git -C '${repo}' reset -q --hard`);
}
