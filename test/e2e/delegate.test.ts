import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { gate } from "../support/model.ts";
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
  expect(late).toMatchObject({ code: 3, pane, error: { next: `codex-pane delegate --continue ${pane}` } });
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

  for (const args of [["--repo", rig.home, "task"], ["--continue", await rig.ok("ensure"), "task"], [" "]]) {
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
