import { expect } from "bun:test";
import { rmSync } from "node:fs";
import { GIT } from "../support/programs.ts";
import { scenario } from "../support/scenario.ts";

/** The exit code, and the checks that are not ok. Each of those must have a cure. */
async function diagnose(rig, options = {}) {
  const { code, checks } = await rig.json("doctor", options);
  const troubles = checks.filter(({ status, detail }) => status !== "ok" && !detail.includes("not among the tested"));
  expect(troubles.filter(({ cure }) => !cure)).toEqual([]);
  return { code, ...Object.fromEntries(troubles.map(({ name, status }) => [name, status])) };
}

/** `cases` are branches of a shell's `case` on git's arguments. */
function wrapGit(rig, cases) {
  rmSync(`${rig.root}/bin/git`);
  rig.write("../bin/git", `#!/bin/sh\ncase "$*" in ${cases} ;; esac\nexec '${GIT}' "$@"\n`, 0o755);
}

scenario("a sound set-up passes, and its trial pane is gone", async (rig) => {
  expect(await diagnose(rig)).toEqual({ code: 0, skill: "warn" });
  const { skill } = await rig.json("install");
  expect(await diagnose(rig)).toEqual({ code: 0 });
  expect(await rig.ok("doctor")).toContain("ok   sign-in: none is needed");

  rig.write(".codex/config.toml", "");
  rig.write(`${skill}/.installed.json`, '{"version": "0.0.1"}');
  expect(await diagnose(rig)).toEqual({
    code: 0,
    ".codex/ folder": "warn",
    skill: "warn",
  });
  expect(rig.panes()).toEqual([]);
});

scenario("each broken part fails with its cure", async (rig) => {
  const failing = (name) => ({ code: 1, skill: "warn", [name]: "fail" });
  rig.wrapCodex('[ "$1" != sandbox ] || { echo "bwrap: No permissions" >&2; exit 1; }; exec "$REAL" "$@"');
  expect(await diagnose(rig)).toEqual(failing("sandbox"));
  rig.wrapCodex('[ "$1" != --version ] || exec echo codex-cli 0.153.0; exec "$REAL" "$@"');
  expect(await diagnose(rig)).toEqual(failing("codex"));
  rig.wrapCodex('[ "$1" != --version ] || exec echo codex-cli 9.0.0; exec "$REAL" "$@"');
  expect(await rig.ok("doctor")).toContain("warn codex: 9.0.0 is not among the tested");
  rig.wrapCodex('exec "$REAL" "$@"');
  rig.write(`${rig.codexHome}/config.toml`, "");
  expect(await diagnose(rig)).toEqual(failing("sign-in"));
  rig.write(`${rig.codexHome}/config.toml`, "not toml");
  expect(await diagnose(rig)).toEqual(failing("codex config"));
  rmSync(`${rig.home}/tools/codex`);
  expect(await diagnose(rig)).toEqual(failing("codex"));
  rig.writeRc("exec /bin/sh");
  expect(await diagnose(rig)).toEqual(failing("login shell"));

  rig.sh(`mkdir -m 777 ../tmux-${process.getuid()} || chmod 777 ../tmux-${process.getuid()}`);
  expect(await diagnose(rig)).toMatchObject({ "tmux socket": "fail" });
  rig.sh("rm ../bin/tmux ../bin/git");
  expect(await diagnose(rig, { env: { PATH: `${rig.root}/bin` } })).toMatchObject({
    code: 1,
    tmux: "fail",
    git: "fail",
  });
});

scenario("it spends no turn, leaves the checkout's pane alone, and checks what was installed", async (rig) => {
  const pane = await rig.ok("ensure");
  const process = rig.format(pane, "#{pane_pid}");
  await rig.ok("install", "--hook", "--gate", "--allow");
  expect(await rig.ok("doctor")).toMatch(
    /ok {3}launch[\s\S]*ok {3}confinement[\s\S]*ok {3}hook: in[\s\S]*ok {3}permissions: in/,
  );
  expect(rig.panes()).toEqual([pane]);
  expect(rig.format(pane, "#{pane_pid}")).toBe(process);
  expect(rig.model.requests).toEqual([]);

  rig.write(`${rig.home}/.claude/settings.json`, "{}");
  expect(await diagnose(rig)).toEqual({ code: 0, hook: "warn", "stop hook": "warn", permissions: "warn" });
});

scenario("it fails where a review could not store its snapshot, and leaves nothing behind", async (rig) => {
  const before = rig.sh("find .git | sort");
  expect(await rig.ok("doctor")).toMatch(/ok {3}snapshot[\s\S]*ok {3}proofs: one ran with (Node|Python)/);
  expect(rig.sh("find .git | sort")).toBe(before);
  wrapGit(rig, '*pack-objects*) echo "fatal: Invalid cross-device link" >&2; exit 128');
  expect(await diagnose(rig)).toEqual({ code: 1, skill: "warn", snapshot: "fail" });
});

scenario("it fails where a proof's output is lost", async (rig) => {
  rig.write("../home/tools/node", '#!/bin/sh\n[ "$1" = --version ] || exit 3\n', 0o755);
  expect(await diagnose(rig)).toEqual({ code: 1, skill: "warn", proofs: "fail" });
});

scenario("a git that is too old is named by every command", async (rig) => {
  // Git 2.30 prints an option of rev-parse that it does not know.
  wrapGit(rig, "*--version) exec echo git version 2.30.2 ;; *--path-format*) echo --path-format=absolute");
  for (const command of ["review", "gate", "ensure"])
    expect((await rig.cli(command)).stderr).toContain("git 2.30.2 is too old: the oldest that works is 2.31");
  expect(await diagnose(rig)).toMatchObject({ code: 1, git: "fail" });
});

scenario("it agrees with ask on an rc file that starts tmux", { rc: '[ -n "$TMUX" ] || exit' }, async (rig) => {
  expect(await rig.ok("ask", "hello")).toBe("echo: hello");
  expect(await diagnose(rig)).toEqual({ code: 0, skill: "warn" });
});
