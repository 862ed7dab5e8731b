// What a push adds to the remotes, as `hook pre-push` judges it from git's own lines.
import { expect } from "bun:test";
import { closing, sourceLines } from "../support/answers.ts";
import { followSteps, push } from "../support/push.ts";
import { MOVES, NOTHING, P0, working } from "../support/work.ts";

const codeOf = async (...args) => (await push(...args)).code;
const refusedFor = (...unreviewed) => ({ code: 6, refused: [{ unreviewed }] });
const commitFile = (work, path) => work.sh(`echo more >>${path}; git add .; git commit -qm 'change ${path}'`);

/** The push is refused, and passes once its `Next:` has been followed. Returns that `Next:`. */
async function expectWayThrough(work, line) {
  const { code, error } = await push(work, line);
  expect(code).toBe(6);
  expect(await followSteps(work, error.next, (step) => work.followNext(step))).toMatchObject({ verdict: "clean" });
  expect(await codeOf(work, line)).toBe(0);
  return error.next.replace(/ {2}#.*/, "");
}

working("the hook refuses an unreviewed commit of the local main beneath a reviewed branch", async (work) => {
  work.sh("git switch -q main");
  commitFile(work, "b.ts");
  work.sh("git rebase -q main topic");
  await work.approve();
  const { code, error } = await push(work, "git push origin topic:main");
  expect(code).toBe(6);
  expect(error.next).toBe("codex-pane review --base origin/main");
  await work.followNext(error.next);
  expect(await codeOf(work, "git push origin topic:main")).toBe(0);
});

working("the hook passes tags of pushed commits, notes and deletions beside a finding", async (work) => {
  work.sh(`git push -q origin topic:theirs; git tag light; git tag -am v1 v1; git tag -am tree tree HEAD^{tree}
      git notes add -m note`);
  commitFile(work, "b.ts");
  await work.raise(P0);
  expect(await codeOf(work, "git push origin --tags refs/notes/commits")).toBe(0);
  expect(await codeOf(work, "git push origin :theirs")).toBe(0);
});

working("the hook judges a tag of a commit that is not pushed", async (work) => {
  work.sh("git tag -am v1 v1");
  expect(await codeOf(work, "git push origin v1")).toBe(6);
  await work.approve();
  expect(await codeOf(work, "git push origin v1")).toBe(0);
});

working("the hook judges a push from inside .git", async (work) => {
  const line = `cd .git/refs; git push ${work.root}/remote topic`;
  const { error } = await push(work, line);
  expect(error.next).toBe(`codex-pane review --repo ${work.repo}`);
  await work.approve();
  expect(await codeOf(work, line)).toBe(0);
});

working("the hook refuses main when it gains a pushed branch in which a finding stands", async (work) => {
  await work.approve();
  expect(await codeOf(work, "git push origin topic")).toBe(0);
  const id = await work.raise(P0, "--new");
  work.sh("git switch -q main; git merge -q topic");
  const { code, error } = await push(work, "git push origin main");
  expect(code).toBe(6);
  expect(error.next).toStartWith(`codex-pane review --fixed ${id}`);
});

working("a branch that gains what its base already has is refused for a finding in that", async (work) => {
  work.sh("git push -q origin main:production");
  await work.raise(P0);
  work.sh("git switch -q main; git merge -q topic; git push -q origin main");
  expect(await push(work, "git push origin main:production")).toMatchObject({
    refused: [{ findings: [{ id: "F1" }] }],
  });
});

working("a fork's main is brought up to its upstream", async (work) => {
  work.sh(`git init -q --bare ../upstream; git remote add upstream ../upstream; git push -q upstream topic:main
    git switch -q main; git merge -q upstream/main`);
  expect(await codeOf(work, "git push origin main")).toBe(0);
});

working("a branch on a colleague's pushed one answers only for its own files", async (work) => {
  work.sh("git push -q origin topic:theirs; git switch -qc mine");
  commitFile(work, "b.ts");
  expect(await push(work, "git push origin mine")).toMatchObject(refusedFor("b.ts"));
  expect(await expectWayThrough(work, "git push -u origin mine")).toBe("codex-pane review --base origin/theirs");
  commitFile(work, "b.ts");
  await work.approve("--base", "origin/theirs");
  expect(await codeOf(work, "git push")).toBe(0);
});

working("a merge from the base passes, and what was slipped into the merge does not", async (work) => {
  await work.approve();
  await push(work, "git push -u origin topic");
  work.sh(`git switch -q main; echo theirs | tee -a a.ts >>b.ts; git commit -qam theirs; git push -q
    git switch -q topic; git merge -q --no-edit main; git branch honest; echo slipped >>b.ts; git commit -qa --amend --no-edit`);
  expect(await push(work, "git push origin topic")).toMatchObject(refusedFor("b.ts"));
  expect(await codeOf(work, "git push origin honest:topic")).toBe(0);
});

working("a force push passes after a rebase, and not after an amend that adds code", async (work) => {
  await work.approve();
  await push(work, "git push -u origin topic");
  work.sh("git switch -q main; echo theirs >>a.ts; git commit -qam theirs; git push -q; git rebase -q main topic");
  expect(await codeOf(work, "git push -f")).toBe(0);
  work.sh("echo more >>b.ts; git commit -qa --amend --no-edit");
  expect(await push(work, "git push -f")).toMatchObject(refusedFor("b.ts"));
});

working("a force push over a commit that was never fetched is judged", async (work) => {
  work.sh(
    "git clone -q ../remote ../other; cd ../other; git commit -q --allow-empty -m theirs; git push -q origin HEAD:topic",
  );
  await expectWayThrough(work, "git push -f origin topic");
});

working("a second push that takes back a fix is refused", async (work) => {
  const id = await work.raise(P0);
  commitFile(work, "b.ts");
  await work.review(closing({ [id]: "fixed" }), "--fixed", id);
  expect(await codeOf(work, "git push -u origin topic")).toBe(0);
  work.sh("git revert --no-edit HEAD");
  expect((await push(work, "git push")).error.message).toContain("a fix in b.ts is left out or put back");
});

working("prose and skipped files need no verdict, even on top of unreviewed work that is pushed", async (work) => {
  work.sh("git push -qu origin topic");
  commitFile(work, "README.md");
  commitFile(work, "yarn.lock");
  expect(await codeOf(work, "git push")).toBe(0);
});

working("a push to a URL is judged from what the remote says that it has", async (work) => {
  work.sh("git remote remove origin; git switch -q main; git merge -q topic; git switch -q topic");
  commitFile(work, "b.ts");
  await work.approve();
  expect(await push(work, "git push ../remote topic:main")).toMatchObject(refusedFor("a.ts"));
  await expectWayThrough(work, "git push ../remote topic:main");
});

working("a first push to an empty remote is judged as the gate does it", async (work) => {
  work.sh("git remote remove origin; git init -q --bare ../empty; git remote add origin ../empty");
  await expectWayThrough(work, "git push origin topic");
});

working("a first push of a main with no known start needs a review of all its files", async (work) => {
  work.sh("git remote remove origin; git init -q --bare ../empty; git remote add origin ../empty; git switch -q main");
  expect(await push(work, "git push origin main")).toMatchObject(refusedFor("a.ts", "b.ts"));
  await work.cli("review", "--base", "no-such-ref");
  expect(await expectWayThrough(work, "git push origin main")).toBe("codex-pane review");
});

working("Next: sets aside the edits on top of the pushed file", async (work) => {
  work.edit("a.ts", "a(3)", "unfinished");
  expect(await expectWayThrough(work, "git push origin topic")).toBe("git stash && codex-pane review");
});

working("Next: checks out the pushed branch, or the pushed commit", async (work) => {
  commitFile(work, "b.ts");
  work.sh("git switch -q main");
  expect(await expectWayThrough(work, "git push origin topic~:refs/heads/part")).toStartWith("git switch --detach ");
  expect(await expectWayThrough(work, "git push origin topic")).toStartWith("git switch topic && codex-pane review");
});

working(
  "Next: names the worktree that has the pushed branch, with the variables that git sets in another",
  async (work) => {
    const second = work.addWorktree("main");
    work.write(`${second}/b.ts`, "Not in the way.\n");
    expect(await expectWayThrough(work, `cd ${second}; git push ../remote topic`)).toBe(
      `codex-pane review --repo ${work.repo}`,
    );
  },
);

working("a bare repository is judged, and Next: gives it a work tree", async (work) => {
  work.sh("git clone -q --bare . ../bare");
  expect(await expectWayThrough(work, "cd ../bare; git push ../remote topic:main")).toContain(" worktree add ");
});

working("a push with a relative --git-dir and --work-tree is judged", async (work) => {
  const line = "cd ..; git --git-dir=repo/.git --work-tree=repo push remote topic";
  expect(await push(work, line)).toMatchObject(refusedFor("a.ts"));
});

working("every refused ref of a push is named", async (work) => {
  work.startOtherWork("other");
  const { refused } = await push(work, "git push origin main topic other");
  expect(refused.map(({ ref }) => ref).sort()).toEqual(["refs/heads/other", "refs/heads/topic"]);
});

working("an answer that waits stops the push", async (work) => {
  await work.approve();
  await work.review({ text: NOTHING, isLate: true }, "--new");
  expect((await push(work, "git push origin topic")).error.next).toBe("codex-pane findings");
  await work.finishTurn();
});

working("an answer about a picked commit is collected, though an edit hides that commit's patch", async (work) => {
  await work.review({ text: NOTHING, isLate: true });
  await work.finishTurn();
  work.sh(MOVES["a cherry-pick onto a newer base"]);
  work.edit("a.ts", "a(11)", "more");
  expect(await expectWayThrough(work, "git push origin other")).toBe("codex-pane findings");
});

working("a file that no round can hold is named, with a cure that a hook can take", async (work) => {
  await work.approve();
  work.write("dump.sql", sourceLines(200_000));
  work.commit();
  const { code, error } = await push(work, "git push origin topic");
  expect(code).toBe(6);
  expect(error.message).toContain("dump.sql");
  expect(error.next).toContain("linguist-generated");
});

working("it fails closed on lines that are not git's, and on a damaged store", async (work) => {
  await work.approve();
  expect(await work.json("hook", "pre-push", { stdin: "" })).toMatchObject({ code: 0 });
  expect(await work.json("hook", "pre-push", { stdin: "topic\n" })).toMatchObject({ code: 1 });
  expect(await work.json("hook", "pre-psuh", { stdin: "" })).toMatchObject({ code: 1 });
  work.sh("for file in .git/codex-pane/ledger/*; do echo '{' >$file; done");
  expect(await codeOf(work, "git push origin topic")).not.toBe(0);
});

working("it writes nothing", async (work) => {
  await work.approve();
  const before = work.storeFiles();
  await push(work, "git push origin topic");
  expect(work.storeFiles()).toEqual(before);
});
