import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { gate } from "../support/model.ts";
import { GIT, ROOT } from "../support/programs.ts";
import { scenario } from "../support/scenario.ts";

const callerState = (rig) =>
  rig.sh("cksum .git/index; find . -path ./.git -prune -o -type f -exec cksum {} +; git for-each-ref");

scenario(
  "a delegation starts from the present files, leaves them alone, and gives a patch that applies",
  async (rig) => {
    rig.sh("echo staged >>a.ts; git add a.ts; echo unstaged >>a.ts; echo untracked >u.ts; echo doomed >old.ts");
    const before = callerState(rig);
    const reviewer = await rig.ok("ensure");
    rig.model
      .will({
        run: `echo edited >>a.ts; cat u.ts >'né w.ts'; printf '\\0\\1\\377' >logo.bin; rm old.ts; touch ${rig.repo}/trespass`,
      })
      .will("I did it.");
    const { pane, reply, patch, worktree, diffstat } = await rig.json(
      "delegate",
      "the task",
      "--context",
      "the context",
      "--constraints",
      "the limits",
    );
    expect(rig.model.messages[0]).toMatch(/## Context\nthe context\n\n## Task\nthe task\n\n## Constraints\nthe limits/);
    expect([reply, pane === reviewer, worktree.startsWith(`${rig.repo}/`)]).toEqual(["I did it.", false, false]);
    expect(diffstat).toContain("4 files changed");
    expect(callerState(rig)).toBe(before);

    rig.model.will({ run: "echo later >>a.ts" }).will("And that.");
    expect(await rig.ok("delegate", "--continue", pane, "one more")).toMatch(
      /^And that\.\n\n a\.ts[\s\S]*Next: git -C/,
    );
    expect(rig.model.messages[1]).toBe("Go on in the same worktree, under the same rules.\n\n## Task\none more");

    await rig.ok("cleanup", pane);
    expect([existsSync(worktree), rig.sh("git worktree list | wc -l").trim(), rig.panes()]).toEqual([
      false,
      "1",
      [reviewer],
    ]);
    expect(rig.logs()).toHaveLength(1);
    rig.sh(`git apply '${patch}'`);
    expect(rig.read("a.ts")).toEndWith("staged\nunstaged\nedited\nlater\n");
    expect([rig.read("né w.ts"), rig.sh("od -An -tx1 logo.bin").trim(), existsSync(`${rig.repo}/old.ts`)]).toEqual([
      "untracked\n",
      expect.stringMatching(/^00 +01 +ff$/),
      false,
    ]);
  },
);

scenario("a delegation that times out, fails or loses its server loses no work", async (rig) => {
  const failure = gate();
  rig.model.will({ run: "echo partial >new.ts" }).will(failure, { http: 500 });
  const killed = rig.cli("delegate", "the task");
  await rig.untilRequests(2);
  killed.child.kill("SIGKILL");
  const [pane] = rig.panes();

  const late = await rig.json("delegate", "--continue", pane, "--timeout", "0");
  expect(late).toMatchObject({ code: 3, pane, error: { next: `codex-pane delegate --continue ${late.worktree}` } });
  expect(rig.read(late.patch)).toContain("+partial");
  failure.open();
  expect(await rig.json("delegate", "--continue", pane)).toMatchObject({
    code: 4,
    patch: late.patch,
    worktree: late.worktree,
  });

  await rig.killServer();
  rig.write(`${late.worktree}/new.ts`, "partial, and more\n");
  await rig.ok("cleanup", "--repo", late.worktree);
  expect(rig.read(late.patch)).toContain("+partial, and more");
});

scenario("a repository with no commits can delegate, and a plain folder cannot", async (rig) => {
  const repo = rig.makeRepo("new", { commit: false });
  rig.model.will({ run: "echo edited >>a.ts" }).will("Done.");
  const { patch, pane } = await rig.json("delegate", "--repo", repo, "the task");
  rig.sh(`git apply '${patch}'`, repo);
  expect(rig.read(`${repo}/a.ts`)).toEndWith("edited\n");

  for (const args of [["--repo", `${rig.root}/bin`, "task"], ["--continue", await rig.ok("ensure"), "task"], [" "]]) {
    expect(await rig.json("delegate", ...args)).toMatchObject({ code: 1, error: { code: "usage" } });
  }
  expect(rig.panes()).toContain(pane);
  expect(rig.sh("git worktree list | wc -l").trim()).toBe("1");
});

scenario("the patch applies to files that git converts or that the user's diff settings would garble", async (rig) => {
  rig.sh(
    "printf '* text=auto\\n*.bat eol=crlf\\n' >.gitattributes; printf 'one\\r\\n' >x.bat; git add .; git commit -qm more",
  );
  rig.sh(
    "git config diff.noprefix true; git config color.ui always; git config diff.external false; git config commit.gpgsign true",
  );
  rig.model.will({ run: "printf 'two\\r\\n' >>x.bat; chmod +x a.ts; ln -s a.ts link" }).will("Done.");
  const { patch } = await rig.json("delegate", "the task");
  rig.sh(`git apply '${patch}' && test -x a.ts && test -L link`);
  expect(rig.read("x.bat")).toBe("one\r\ntwo\r\n");
});

scenario("work inside a nested repository is in the patch, and work in a submodule keeps the worktree", async (rig) => {
  rig.sh(
    `git -c protocol.file.allow=always submodule add -q ${rig.makeRepo("other")} mod; git commit -qm mod; git init -q mine`,
  );
  const scaffold =
    "git init -q pkg; echo one >pkg/a; git -C pkg add a; git -C pkg commit -qm x; git init -q pkg/in; echo two >pkg/in/b";
  rig.model.will({ run: `${scaffold}; echo three >mod/c` }).will("Done.");
  const { patch, pane, worktree } = await rig.json("delegate", "the task");
  expect(rig.sh(`git apply '${patch}'; find pkg -type f | sort | xargs cat`)).toBe("one\ntwo");
  expect((await rig.cli("cleanup", pane)).stderr).toMatch(/submodules: mod[\s\S]*worktree is kept/);
  expect(rig.read(`${worktree}/mod/c`)).toBe("three\n");
});

scenario("a file that git ignores is said to be missing from the patch, and is kept", async (rig) => {
  rig.sh("echo lib/ >.gitignore; git add .; git commit -qm ignore");
  rig.model.will({ run: "mkdir -p src/lib; echo work >src/lib/x.ts" }).will("Done.");
  const { stdout, stderr } = await rig.cli("delegate", "--json", "the task");
  expect(stderr).toContain("src/lib/x.ts");
  const { pane, worktree } = JSON.parse(stdout);
  expect((await rig.cli("cleanup", pane)).stderr).toContain("worktree is kept");
  expect(rig.read(`${worktree}/src/lib/x.ts`)).toBe("work\n");
});

scenario("a split index is not written to, and a sparse checkout gives its patch", async (rig) => {
  rig.sh("mkdir in out; echo 1 | tee in/f >out/f; git add .; git commit -qm more; git sparse-checkout set in");
  rig.sh("git config core.splitIndex true; git update-index --split-index; echo new >in/g");
  const indexes = () => rig.sh("find .git -name 'sharedindex.*' -exec cksum {} +; cksum .git/index");
  const before = indexes();
  rig.model.will({ run: "echo 2 >>in/f; mkdir other; echo 3 >other/h" }).will("Done.");
  const { patch } = await rig.json("delegate", "the task");
  expect(indexes()).toBe(before);
  expect(rig.read(patch).match(/^diff .*/gm)).toEqual(["diff --git a/in/f b/in/f", "diff --git a/other/h b/other/h"]);
});

const hasConfigHooks =
  Bun.semver.order(/\d+\.\d+\.\d+/.exec(Bun.spawnSync([GIT, "--version"]).stdout)[0], "2.54.0") >= 0;
scenario("hooks that are set in git's config do not run", { skip: !hasConfigHooks }, async (rig) => {
  rig.sh(`git config hook.mine.command 'touch ${rig.root}/ran; :'`);
  for (const event of ["post-checkout", "post-index-change", "reference-transaction"])
    rig.sh(`git config --add hook.mine.event ${event}`);
  rig.write("b.ts", "new\n");
  await rig.ok("review", "--dry-run");
  await rig.ok("cleanup", (await rig.json("delegate", "the task")).pane);
  expect(existsSync(`${rig.root}/ran`)).toBe(false);
});

scenario(
  "a delegation that is killed during its checkout is cleaned up, and one killed later is joined",
  async (rig) => {
    rig.sh("echo 'a.ts filter=slow' >.gitattributes; git add .; git commit -qm slow");
    rig.sh(
      `git config filter.slow.smudge 'mkdir ${rig.root}/once 2>/dev/null && { touch ${rig.root}/git; exec sleep 600; }; cat'`,
    );
    const inCheckout = rig.spawn(["codex-pane", "delegate", "the task"], { detached: true });
    await rig.until(() => existsSync(`${rig.root}/git`));
    process.kill(-inCheckout.child.pid, "SIGKILL");
    await inCheckout;

    const answer = gate();
    rig.model.will(answer, "Done.");
    const inTurn = rig.cli("delegate", "the task");
    await rig.untilRequests(1);
    inTurn.child.kill("SIGKILL");
    answer.open();
    expect(await rig.json("delegate", "the task")).toMatchObject({ reply: "Done." });
    expect(rig.model.requests).toHaveLength(1);
    expect(rig.sh("git worktree list").split("\n")).toHaveLength(2);
  },
);

scenario("after a restart of tmux, the printed cleanup still means its own delegation", async (rig) => {
  const printed = /^Next: (.*)/m.exec(await rig.ok("delegate", "one"))[1];
  await rig.killServer();
  const other = await rig.json("delegate", "--repo", rig.makeRepo("other"), "two");
  rig.sh(printed);
  expect(rig.panes()).toEqual([other.pane]);
  expect(rig.sh("git worktree list").split("\n")).toHaveLength(1);
  expect(await rig.json("interrupt", other.pane, "--repo", rig.repo)).toMatchObject({ error: { code: "no-pane" } });
});

scenario("a delegation of release 0.1 gives its patch", async (rig) => {
  const record = JSON.parse(rig.read(`${ROOT}/test/fixtures/format-1/delegation.json`).replaceAll("/ROOT", rig.root));
  rig.write(
    `${record.worktree}/../../delegation.json`,
    JSON.stringify({ ...record, base: rig.sh("git rev-parse HEAD") }),
  );
  rig.sh(`git worktree add -q --detach ${record.worktree}; echo work >${record.worktree}/b.ts`);
  expect(rig.read((await rig.json("cleanup", "--repo", record.worktree)).patch)).toContain("+work");
});
