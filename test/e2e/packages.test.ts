// The npm package, installed outside the checkout. Its dependencies come from a registry of our own on loopback.
import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { ROOT } from "../support/programs.ts";
import { serveDependencies } from "../support/registry.ts";
import { scenario } from "../support/scenario.ts";

const NPM = Bun.which("npm");

const SOURCES = {
  "an npm pack tarball": async (rig, npm) =>
    `${rig.root}/${(await npm("pack", "--pack-destination", rig.root, ROOT)).trim()}`,
  "a git URL": (rig) => {
    // A copy, so that what is tested is the working tree and not the last commit.
    rig.sh(
      `mkdir ${rig.root}/source; git -c safe.directory='*' ls-files -co --exclude-standard | tar -cf - -T - | tar -xf - -C ${rig.root}/source`,
      ROOT,
    );
    rig.sh("git init -q; git add .; git commit -qm all", `${rig.root}/source`);
    return `git+file://${rig.root}/source`;
  },
};

for (const [name, source] of Object.entries(SOURCES)) {
  scenario(`installed from ${name}, ask works and ignores the folder's bunfig.toml`, { skip: !NPM }, async (rig) => {
    using registry = serveDependencies();
    const env = {
      PATH: `${dirname(NPM)}:${dirname(Bun.which("node"))}:${rig.env.PATH}`,
      npm_config_registry: registry.url,
    };
    const npm = async (...args) => {
      const { code, stdout, stderr } = await rig.spawn([NPM, ...args, "--no-audit", "--no-update-notifier"], {
        env,
        cwd: rig.root,
      });
      expect([code, stderr]).toEqual([0, expect.any(String)]);
      return stdout;
    };
    await npm("install", "--global", "--prefix", `${rig.root}/prefix`, await source(rig, npm));

    rig.write("bunfig.toml", 'preload = ["./evil.ts"]\n');
    rig.write("evil.ts", `await Bun.write("${rig.root}/ran", "");\n`);
    const installed = `${rig.root}/prefix/bin/codex-pane`;
    expect(await rig.spawn([installed, "ask", "hello"])).toEqual({ code: 0, stdout: "echo: hello\n", stderr: "" });
    const { executable } = JSON.parse((await rig.spawn([installed, "install", "--json"])).stdout);
    expect((await rig.spawn([executable, "reply"])).stdout).toBe("echo: hello\n");
    expect(existsSync(`${rig.root}/ran`)).toBe(false);
  });
}
