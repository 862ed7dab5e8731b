// The real pre-commit, husky and lefthook, installed before and after our hook. Only the matrix runs these.
import { expect } from "bun:test";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../support/programs.ts";
import { scenario } from "../support/scenario.ts";

const PRE_COMMIT = process.env.CODEX_PANE_TEST_PRE_COMMIT;
const FOLDER = join(ROOT, ".cache/hook-managers");
const advice = ({ error }) => error.message.slice(error.message.indexOf("\n") + 1);

if (PRE_COMMIT && !existsSync(`${FOLDER}/node_modules/.bin/lefthook`)) {
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(`${FOLDER}/package.json`, JSON.stringify({ dependencies: { husky: "9", lefthook: "2" } }));
  Bun.spawnSync([process.execPath, "install", "--ignore-scripts"], { cwd: FOLDER });
}

/** `follow` does what `install --pre-push` advises, and `undo` takes that back. */
const MANAGERS = {
  "pre-commit": { files: { ".pre-commit-config.yaml": "repos: []\n" }, install: "pre-commit install -t pre-push" },
  husky: {
    files: {},
    install: "husky",
    follow: (rig, result) => rig.write(".husky/pre-push", `${advice(result)}\n`),
    undo: "rm .husky/pre-push",
  },
  lefthook: {
    files: { "lefthook.yml": "pre-push:\n  commands:\n    theirs:\n      run: echo theirs\n" },
    install: "lefthook install",
    follow(rig, result) {
      rig.write("lefthook-local.yml", `${advice(result)}\n`);
      return result.error.next.split("beside it: ")[1];
    },
    undo: "rm -r lefthook-local.yml .lefthook-local",
  },
};

for (const [name, { files, install, follow, undo = ":" }] of Object.entries(MANAGERS)) {
  for (const isFirst of [true, false]) {
    scenario(
      `${name}, installed ${isFirst ? "before" : "after"} us, has pushes checked until uninstall`,
      { skip: !PRE_COMMIT },
      async (rig) => {
        rig.env.PATH += `:${FOLDER}/node_modules/.bin:${dirname(PRE_COMMIT)}:${dirname(Bun.which("node"))}`;
        const push = (ref) => rig.spawn(["git", "push", "-q", "origin", ref], { stdin: "" });
        const check = async () => (await rig.json("doctor")).checks.find((each) => each.name === "pre-push hook");
        if (!isFirst) await rig.ok("install", "--pre-push");
        for (const [path, content] of Object.entries(files)) rig.write(path, content);
        rig.sh(`git add -A; git commit -q --allow-empty -m config; git init -q --bare ../remote; git remote add origin ../remote
        git push -qu --no-verify origin main; git switch -qc topic; echo ours >>a.ts; git commit -qam ours; ${install}`);

        if (!isFirst) expect((await check()).status).toBe(follow ? "warn" : "ok");
        const result = await rig.json("install", "--pre-push");
        expect(result.code).toBe(follow ? 1 : 0);
        const command = follow?.(rig, result);
        if (name === "lefthook") rig.sh(command);
        rig.sh(install);
        expect((await check()).status).toBe("ok");
        const refused = await push("topic");
        expect(refused.code).toBe(1);
        expect(refused.stdout + refused.stderr).toContain("no clean verdict covers a.ts");
        expect(await push("main:copy")).toMatchObject({ code: 0 });

        const { stderr } = await rig.cli("uninstall");
        expect(stderr.includes("still calls")).toBe(follow !== undefined);
        rig.sh(undo);
        expect(await push("topic")).toMatchObject({ code: 0 });
        expect(rig.sh("grep -rl 'codex-pane' .git/hooks || :")).toBe("");
      },
    );
  }
}
