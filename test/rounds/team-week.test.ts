// A team's ordinary week. Every line that is pushed has been reviewed, so each refusal of the push hook is needless.
import { expect } from "bun:test";
import { finding, listing, sourceLines } from "../support/answers.ts";
import { followSteps, push } from "../support/push.ts";
import { NOTHING, working } from "../support/work.ts";

/** The cases that cost one small round, which the manual names among its limits. */
const KNOWN_REFUSALS = [];

working("a team's week has no needless refusal beyond the known ones", async (work) => {
  const refused = [];
  let pushes = 0;
  const pushing = async (what, args, cwd = work.repo) => {
    const line = `cd ${cwd}; git push -q ${args}`;
    const { code, error } = await push(work, line);
    pushes++;
    if (code === 0) return;
    refused.push(what);
    await followSteps(work, error.next, (step) => work.followNext(step.replace("review", `review --repo ${cwd}`)));
    expect(await push(work, line)).toMatchObject({ code: 0 });
  };
  const commit = (path, text, cwd = work.repo) => {
    work.write(`${cwd}/${path}`, text);
    work.sh("git add .; git commit -qm work", cwd);
  };
  const review = async (...flags) => expect((await work.review(NOTHING, ...flags)).verdict).toBe("clean");
  const fetch = () => work.sh("git fetch -qp; git branch -qf main origin/main");
  const botBumps = (version) =>
    work.they(`git switch -q main; git pull -q; sed -i.bak 's/"tool": .*/"tool": "${version}",/' package.json
      rm package.json.bak; git commit -qam bump; git push -q`);
  const squash = (branch) => {
    work.they("git switch -q main; git pull -q");
    work.theySquash(branch);
    work.they(`git push -q origin :${branch}`);
    fetch();
  };
  const manifest = (...lines) => `{\n  "tool": "1",\n${sourceLines(10, "setting")}${lines.join("")}}\n`;
  work.they("git switch -q main");
  work.write("../theirs/package.json", manifest());
  work.they("git add .; git commit -qm manifest; git push -q");
  fetch();

  // Monday: a feature with a finding and its fix, while a bot bumps a version.
  work.sh("git switch -qc feature main");
  commit("feature.ts", sourceLines(12, "feature"));
  commit("package.json", manifest('  "library": "2",\n'));
  const id = await work.raise({ file: "feature.ts", line: 4 });
  commit("feature.ts", work.read("feature.ts").replace("feature(3)", "corrected(3)"));
  await review("--fixed", id);
  await pushing("a reviewed feature", "-u origin feature");
  botBumps(2);
  fetch();
  work.sh("git merge -q --no-edit main");
  await pushing("the feature, after merging main with the bot's bump", "origin feature");

  // Tuesday: a stack on the feature, and two worktrees that add the same library.
  work.sh("git switch -qc upper");
  commit("upper.ts", sourceLines(12, "upper"));
  commit("feature.ts", `${work.read("feature.ts")}usedByUpper();\n`);
  await review("--base", "feature");
  await pushing("the upper branch of a stack", "-u origin upper");
  const [left, right] = ["left", "right"].map((name) => {
    const tree = `${work.root}/${name}`;
    work.sh(`git worktree add -q ${tree} -b ${name} main`);
    commit(`${name}.ts`, sourceLines(12, name), tree);
    commit("package.json", work.read(`${tree}/package.json`).replace("setting(5)", "shared(5)"), tree);
    return tree;
  });
  await review("--repo", left);
  const inRight = await work.review(listing(finding("F1", { file: "right.ts", line: 2 })), "--repo", right);
  await pushing("a worktree, while another that shares a file has a finding", "-u origin left", left);
  commit("right.ts", work.read(`${right}/right.ts`).replace("right(1)", "mended(1)"), right);
  await review("--repo", right, "--fixed", inRight.findings[0].id);
  await pushing("the other worktree", "-u origin right", right);

  // Wednesday: a later round on the lower branch finds a fault. The upper one takes the fix.
  work.sh("git switch -q feature");
  commit("more.ts", sourceLines(6, "more"));
  const later = await work.raise({ file: "more.ts", line: 2 });
  commit("more.ts", work.read("more.ts").replace("more(1)", "repaired(1)"));
  await review("--fixed", later);
  await pushing("the lower branch, after a fix", "origin feature");
  work.sh("git switch -q upper; git rebase -q feature");
  await pushing("the upper branch, rebased on that fix", "-f origin upper");

  // Thursday: the feature and a worktree's branch are squashed into main.
  const tip = work.sh("git rev-parse feature");
  squash("feature");
  squash("left");
  work.sh(`git rebase -q --onto main ${tip} upper; git branch -qD feature`);
  await pushing("the upper branch, moved onto the squashed feature", "-f origin upper");
  work.sh("git merge -q --no-edit main", right);
  await pushing("a worktree, after merging the main that has its shared edit", "origin right", right);

  // Friday: another bump, a rebase, a colleague's commit on our branch, and a release.
  botBumps(3);
  fetch();
  work.sh("git rebase -q main");
  await pushing("the upper branch, rebased on a bump", "-f origin upper");
  work.theyEdit("theirs.ts", "upper");
  work.sh("git pull -q --ff-only");
  commit("upper.ts", `${work.read("upper.ts")}oneMore();\n`);
  await review();
  await pushing("our commit on top of a colleague's", "origin upper");
  squash("upper");
  await pushing("main to production", "origin main:refs/heads/production");
  squash("right");
  work.sh("git tag v1 main");
  await pushing("main to production again, with a tag", "origin main:production v1");

  expect({ pushes, refused }).toEqual({ pushes: 13, refused: KNOWN_REFUSALS });
});
