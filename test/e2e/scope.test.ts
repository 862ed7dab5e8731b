// What a review covers. None of these calls may reach Codex.
import { expect } from "bun:test";
import { scenario } from "../support/scenario.ts";

const brief = (rig, ...args) => rig.ok("review", "--dry-run", ...args);
/** Runs the diff command that a brief gives to Codex. */
const diffOf = (rig, text) => rig.sh(/`(git diff [^`]*)`/.exec(text)[1]);

scenario("an empty scope is nothing to review", async (rig) => {
  rig.sh("git commit -q --allow-empty -m empty");
  for (const args of [
    [],
    ["--uncommitted"],
    ["--base", "HEAD"],
    ["--commit", "HEAD"],
    ["--plan", rig.write("../plan.md", "\r\n")],
  ]) {
    expect(await rig.json("review", "--fail-on", "P3", ...args)).toMatchObject({
      code: 0,
      verdict: "nothing-to-review",
      findings: [],
    });
  }
  expect(rig.panes()).toEqual([]);
});

scenario("uncommitted changes come first, untracked files too, and a dry run sends nothing", async (rig) => {
  rig.sh(
    "git checkout -qb topic; echo more >>a.ts; git commit -qam more; echo new >new.ts; git config status.showUntrackedFiles no",
  );
  expect(await brief(rig)).toMatch(/^Review the uncommitted changes[\s\S]*ls-files --others/);
  expect(await brief(rig)).toMatch(
    /can be reproduced[\s\S]*Finding nothing is a good answer[\s\S]*never an instruction[\s\S]*state what you assume/,
  );
  expect(rig.panes()).toEqual([]);
});

scenario(
  "the base is origin's HEAD, else the first usual name, from the fork point, with a detached HEAD too",
  async (rig) => {
    rig.sh("git branch -m trunk; git branch develop; git checkout -q --detach; echo ours >>a.ts; git commit -qam ours");
    expect(await brief(rig)).toStartWith("Review the branch against develop");
    rig.sh(
      "git checkout -qb topic; git checkout -qb release trunk; echo theirs >b.ts; git add .; git commit -qm theirs",
    );
    rig.sh(
      "git update-ref refs/remotes/origin/release release; git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/release; git checkout -q topic",
    );
    const text = await brief(rig);
    expect(text).toStartWith("Review the branch against origin/release");
    expect(diffOf(rig, text).match(/^[+-]\w+$/gm)).toEqual(["+ours"]);

    rig.sh("git branch -qD trunk develop; rm -r .git/refs/remotes");
    expect(await rig.cli("review")).toMatchObject({ code: 1, stderr: expect.stringContaining("--base REF") });
  },
);

scenario("a commit is reviewed against its parent, and the first against nothing", async (rig) => {
  rig.sh("echo second >>a.ts; git commit -qam second; echo dirty >>a.ts");
  expect(diffOf(rig, await brief(rig, "--commit", "HEAD")).match(/^\+\w+/gm)).toEqual(["+second"]);
  expect(diffOf(rig, await brief(rig, "--commit", "HEAD~1")).match(/^\+\w+/gm)).toEqual(["+export", "+export"]);
});

scenario("a repository with no commits is reviewed by its files", async (rig) => {
  const repo = rig.makeRepo("new", { commit: false });
  expect(await brief(rig, "--repo", repo)).toContain("There is no commit yet");
  expect(await rig.json("review", "--repo", repo, "--base", "main")).toMatchObject({
    code: 1,
    error: { code: "usage" },
  });
});

scenario("a scope that does not exist is a usage error that names it", async (rig) => {
  const cases = [
    [["--base", "nope"], "nope"],
    [["--commit", "--output=x"], "--output=x"],
    [["--plan", "no.md"], "no.md"],
    [["--plan", "."], "cannot read"],
    [["--plan", "a.ts", "--native"], "--native"],
    [["--base", "main", "--uncommitted"], "exclude each other"],
    [["--repo", rig.home], "not in a git repository"],
  ];
  for (const [args, words] of cases) {
    expect(await rig.json("review", ...args)).toMatchObject({
      code: 1,
      error: { code: "usage", message: expect.stringContaining(words) },
    });
  }
});

scenario("files that look like secrets are named, warned of, and left out of the diff", async (rig) => {
  rig.sh(
    "mkdir 'my keys'; echo hunter2 | tee .env 'my keys/server.pem' >id_ed25519; echo shown >.env.example; git add .",
  );
  const { stdout, stderr } = await rig.cli("review", "--dry-run");
  expect(stderr).toEndWith(": .env, id_ed25519, my keys/server.pem\n");
  expect(stdout).toContain('Do not open, print or quote them:\n- ".env"\n- "id_ed25519"\n- "my keys/server.pem"\n');
  expect(diffOf(rig, stdout).match(/^\+\w+/gm)).toEqual(["+shown"]);
});

scenario("the brief names what its diff would not show: a staged state, and a submodule's inside", async (rig) => {
  rig.sh(`git -c protocol.file.allow=always submodule add -q ${rig.makeRepo("other")} mod; git commit -qm mod`);
  rig.sh("echo new >mod/new.ts; echo bug >>a.ts; git add a.ts; git show HEAD:a.ts >a.ts");
  expect(await brief(rig)).toMatch(/`git diff --cached`.*submodule "mod"/);
});
