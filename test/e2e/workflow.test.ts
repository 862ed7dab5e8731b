// The manual's workflow, played as GitHub runs it: on a shallow clone of a merge that the forge has made.
import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { listing, sourceLines } from "../support/answers.ts";
import { ROOT } from "../support/programs.ts";
import { scenario } from "../support/scenario.ts";

scenario("the manual's workflow passes a reviewed pull request, and takes its body as data", async (rig) => {
  const [, yaml] = /```yaml\n(name: Review\n.*?)```/s.exec(rig.read(`${ROOT}/docs/guides/pushing-and-ci.md`));
  const [, checkout, check] = Bun.YAML.parse(yaml).jobs.receipt.steps;
  expect(check.run).not.toContain("${{");
  const [variable] = Object.entries(check.env).find(([, value]) => value.includes("pull_request.body"));

  rig.write("long.ts", sourceLines(30));
  rig.sh("git add .; git commit -qm long; git switch -qc topic; echo ours >>long.ts; git commit -qam ours");
  rig.model.willRead(listing());
  await rig.ok("review");
  const report = await rig.ok("report");
  await rig.ok("cleanup");
  rig.sh("rm ../bin/tmux ../home/tools/codex; git switch -q main");
  rig.write("long.ts", `theirs\n${sourceLines(30)}`);
  rig.sh("git commit -qam theirs");

  const runner = `${rig.root}/runner`;
  const play = (body) => {
    rig.sh(`set -e; git switch -q --detach main; git merge -q --no-ff --no-edit topic; git update-ref refs/pull/1/merge HEAD
      rm -rf ${runner}; git init -q ${runner}; cd ${runner}; git remote add origin file://${rig.repo}
      git fetch -q --no-tags --depth=${checkout.with["fetch-depth"]} origin +refs/pull/1/merge:refs/remotes/pull/1/merge
      git checkout -q --detach refs/remotes/pull/1/merge`);
    return rig.spawn(["bash", "-ec", check.run], { cwd: runner, env: { [variable]: body } });
  };
  const body = `It's "done" $(touch ran) \`touch ran\`\n\n${report}\n\nThanks`.replaceAll("\n", "\r\n");
  expect(await play(body)).toMatchObject({ code: 0, stdout: "passed (1 file covered by the receipt)\n" });
  expect(existsSync(`${runner}/ran`)).toBe(false);
  expect(await play("")).toMatchObject({ code: 6, stderr: expect.stringContaining("no receipt") });
  rig.sh("git switch -q topic; echo more >>a.ts; git commit -qam more");
  expect(await play(body)).toMatchObject({ code: 6, stderr: expect.stringContaining("another change") });
});
