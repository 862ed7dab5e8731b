// The gate as git calls it.
import { expect } from "bun:test";
import { listing, sourceLines } from "../support/answers.ts";
import { ROOT } from "../support/programs.ts";
import { scenario } from "../support/scenario.ts";

/** A scenario on a branch, whose base has a long file. */
function gated(name, body) {
  scenario(name, async (rig) => {
    rig.write("long.ts", sourceLines(60));
    rig.sh("git add .; git commit -qm long; git checkout -qb topic");
    await body(rig);
  });
}

const editLine = (rig, number, text) => rig.write("long.ts", rig.read("long.ts").replace(`line(${number});`, text));

async function reviewClean(rig, ...args) {
  rig.model.willRead(listing());
  expect(await rig.json("review", ...args)).toMatchObject({ verdict: "clean" });
}

gated("the manual's pre-push hook stops what is unreviewed, and only that, with no tmux and no Codex", async (rig) => {
  const [, recipe] = /```sh\n(#!\/bin\/sh\n.*?)```/s.exec(rig.read(`${ROOT}/docs/gate.md`));
  rig.sh("git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main");
  rig.write(".git/hooks/pre-push", recipe, 0o755);
  const push = async (...refs) => (await rig.spawn(["git", "push", "-q", "origin", ...refs])).code;
  editLine(rig, 1, "ours();");
  rig.sh("git commit -qam ours");
  expect(await push("topic")).toBe(1);
  await reviewClean(rig);
  await rig.ok("cleanup");
  rig.sh("rm ../bin/tmux ../home/tools/codex");
  expect(await rig.json("gate", { env: { PATH: `${rig.root}/bin` } })).toMatchObject({ code: 0 });
  rig.sh("git checkout -q main; echo dirty >>a.ts");
  expect(await push("topic")).toBe(0);
  expect(await push(":topic")).toBe(0);
  rig.sh("git commit -qam unreviewed");
  expect(await push("main")).toBe(1);
});
