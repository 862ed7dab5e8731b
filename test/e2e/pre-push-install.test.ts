// `install --pre-push`, with real pushes.
import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { scenario } from "../support/scenario.ts";

/** A scenario on the branch `topic`, whose one commit is unreviewed. `main` is pushed. */
function pushing(name, body) {
  scenario(name, (rig) => {
    rig.sh(`git init -q --bare ../remote; git remote add origin ${rig.root}/remote; git push -qu origin main
      git switch -qc topic; echo ours >>a.ts; git commit -qam ours`);
    return body(rig, (ref, cwd) => rig.spawn(["git", "push", "-q", "origin", ref], { cwd }));
  });
}

const REFUSED = { code: 1, stderr: expect.stringContaining("no clean verdict covers a.ts") };
const advice = ({ error }) => error.message.slice(error.message.indexOf("\n") + 1);
const checkOf = async (rig) => (await rig.json("doctor")).checks.find(({ name }) => name === "pre-push hook");

pushing(
  "the hook needs no PATH, serves every worktree, says when its executable is gone, and is taken away",
  async (rig, push) => {
    const env = { CLAUDE_CONFIG_DIR: `${rig.home}/it's $mine` };
    const second = `${rig.root}/second one`;
    rig.sh(`git worktree add -q --detach '${second}'`);
    const { executable, prePush } = await rig.json("install", "--pre-push", { env, cwd: second });
    expect(prePush).toBe(`${rig.repo}/.git/hooks/pre-push`);
    const once = rig.read(prePush);
    await rig.ok("install", "--pre-push", { env });
    expect(rig.read(prePush)).toBe(once);

    rig.sh("mv ../bin/codex-pane ../away");
    expect(await push("topic", second)).toMatchObject(REFUSED);
    expect(await push("main:copy")).toMatchObject({ code: 0 });
    rig.sh("mv ../away ../bin/codex-pane");

    await Bun.file(executable).delete();
    expect(await push("main:other")).toMatchObject({ code: 1, stderr: expect.stringContaining(`rm "${prePush}"`) });
    expect(await checkOf(rig)).toMatchObject({ status: "fail", cure: "codex-pane install --pre-push" });
    expect(await rig.ok("uninstall", { env })).toContain(prePush);
    expect(existsSync(prePush)).toBe(false);
  },
);

pushing(
  "the hook goes where core.hooksPath says, and says when that is among the files, or shared",
  async (rig, push) => {
    rig.sh("git config core.hooksPath 'my hooks'; mkdir sub");
    const { stderr } = await rig.cli("install", "--pre-push", { cwd: `${rig.repo}/sub` });
    expect(existsSync(`${rig.repo}/my hooks/pre-push`)).toBe(true);
    expect(await push("topic")).toMatchObject(REFUSED);
    rig.sh(/out of commits: (.*)/.exec(stderr)[1]);
    expect(rig.sh("git status --short")).toBe("");

    rig.sh("git config --unset core.hooksPath; git config --global core.hooksPath '~/hooks'");
    expect((await rig.cli("install", "--pre-push")).stderr).toContain(
      `${rig.home}/hooks/pre-push runs in every repository`,
    );
    rig.sh("git config core.hooksPath /dev/null");
    expect(await rig.cli("install", "--pre-push")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("hooks off"),
    });
  },
);

pushing("another's hook stays, and the line to add leaves git's lines for the rest of it", async (rig, push) => {
  const hook = rig.write(".git/hooks/pre-push", "#!/bin/sh\ncat >../theirs\n", 0o755);
  const refused = await rig.json("install", "--pre-push");
  expect(refused).toMatchObject({ code: 1, prePush: null });
  expect(rig.read(hook)).toBe("#!/bin/sh\ncat >../theirs\n");

  const edited = `#!/bin/sh\n${advice(refused)}\ncat >../theirs\n`;
  rig.write(hook, edited);
  expect(await push("topic")).toMatchObject(REFUSED);
  expect(await push("main:copy")).toMatchObject({ code: 0 });
  expect(rig.read("../theirs")).toContain("refs/heads/copy");
  expect(await rig.json("install", "--pre-push")).toMatchObject({ code: 0, prePush: hook });
  expect((await rig.cli("uninstall")).stderr).toContain("still calls");
  expect(rig.read(hook)).toBe(edited);
});

pushing(
  "nothing is written where husky or lefthook would write over it, and doctor sees a hook displaced",
  async (rig) => {
    await rig.ok("install", "--pre-push");
    rig.sh("git config core.hooksPath .husky/_");
    expect(await checkOf(rig)).toMatchObject({ status: "warn" });
    expect((await rig.json("install", "--pre-push")).error.message).toContain(`${rig.repo}/.husky/pre-push`);
    expect(existsSync(`${rig.repo}/.husky`)).toBe(false);
    await rig.ok("uninstall");

    rig.sh("git config --unset core.hooksPath; touch .lefthook.yml");
    const refused = await rig.json("install", "--pre-push");
    expect(refused.error.message).toContain(`${rig.repo}/.lefthook-local.yml`);
    expect(Bun.YAML.parse(advice(refused))["pre-push"].scripts["codex-pane"]).toEqual({
      runner: `${refused.executable} hook pre-push`,
      use_stdin: true,
    });
    expect(existsSync(`${rig.repo}/.git/hooks/pre-push`)).toBe(false);
  },
);
