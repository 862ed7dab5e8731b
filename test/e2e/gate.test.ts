// The gate as git calls it.
import { expect } from "bun:test";
import { listing } from "../support/answers.ts";
import { ROOT } from "../support/programs.ts";
import { scenario } from "../support/scenario.ts";

scenario(
  `the manual's pre-push hook stops what is unreviewed, and only that, with no tmux and no Codex`,
  async (rig) => {
    rig.sh("git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main");
    rig.write(".git/hooks/pre-push", /```sh\n(#!\/bin\/sh\n.*?)```/s.exec(rig.read(`${ROOT}/docs/gate.md`))[1], 0o755);
    const push = async (...refs) => (await rig.spawn(["git", "push", "-q", "origin", ...refs])).code;
    rig.sh("git checkout -qb topic; echo ours >>a.ts; git commit -qam ours");
    expect(await push("topic")).toBe(1);
    rig.model.willRead(listing());
    expect(await rig.json("review")).toMatchObject({ verdict: "clean" });
    await rig.ok("cleanup");
    rig.sh("rm ../bin/tmux ../home/tools/codex");
    expect(await rig.json("gate", { env: { PATH: `${rig.root}/bin` } })).toMatchObject({ code: 0 });
    rig.sh("git checkout -q main; echo dirty >>a.ts");
    expect(await push("topic")).toBe(0);
    expect(await push(":topic")).toBe(0);
    rig.sh("git commit -qam unreviewed");
    expect(await push("main")).toBe(1);
    rig.sh("git tag -am v1 v1 origin/main; git notes add -m note");
    expect(await push("v1", "refs/notes/commits")).toBe(0);
    const fromInside = (ref) =>
      rig.spawn(["git", "push", "-q", `${rig.root}/remote`, ref], { cwd: `${rig.repo}/.git` });
    expect((await fromInside("main")).stderr).toContain("no clean verdict covers a.ts");
    expect((await fromInside("topic")).code).toBe(0);
  },
);
