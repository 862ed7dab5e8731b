// Launching Codex: dialogs, shells and launches that fail.
import { expect } from "bun:test";
import { appendFileSync, existsSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { scenario } from "../support/scenario.ts";
import { showDialog } from "../support/stand-in.ts";

scenario("the sign-in dialog is shown to the caller, and no key is pressed", async (rig) => {
  rig.write(`${rig.codexHome}/config.toml`, "[features]\nplugins = false\napps = false\n");
  const { code, stdout, stderr } = await rig.cli("ensure");
  expect({ code, stdout }).toEqual({ code: 2, stdout: `${rig.panes()[0]}\n` });
  expect(stderr).toMatch(/1\. Sign in with ChatGPT[\s\S]*Next: have the user run .*: codex login$/m);
  expect(await rig.json("ask", "hello")).toMatchObject({ code: 2, outcome: "NEEDS_INPUT" });
  expect(await rig.json("answer", "--option", "1")).toMatchObject({ code: 2 });
  expect(rig.screen(stdout.trim())).toMatch(/[>›] 1\. Sign in with ChatGPT/);

  rig.write(`${rig.codexHome}/config.toml`, rig.codexConfig());
  expect(await rig.ok("ask", "hello")).toBe("echo: hello");
});

scenario("the update dialog is left alone, and answer can skip it", async (rig) => {
  const known = { latest_version: "99.0.0", last_checked_at: new Date().toISOString() };
  rig.write(`${rig.codexHome}/version.json`, JSON.stringify(known));
  // We switch the check off, so the wrapper switches it on again. The npm launcher would set the variable.
  rig.wrapCodex('CODEX_MANAGED_BY_NPM=1 exec "$REAL" "$@" -c check_for_update_on_startup=true');
  const { code, dialog } = await rig.json("ensure", "--sandbox", "config");
  expect(code).toBe(2);
  expect(dialog.options[0]).toMatchObject({ label: expect.stringContaining("Update now"), selected: true });
  await rig.ok("answer", "--option", "2");
  expect(await rig.ok("ask", "--sandbox", "config", "hello")).toBe("echo: hello");
});

for (const [name, text] of [
  ["a menu in unknown words", "Pick your fate\n\n› 1. Yes, continue\n  2. Something else"],
  ["trust with another row highlighted", "Trust this folder?\n\n  1. Trust and continue\n› 2. Open restricted"],
]) {
  scenario(`${name} gets no key`, async (rig) => {
    const keys = showDialog(rig, text);
    const { code, stderr } = await rig.cli("ensure");
    expect(code).toBe(2);
    expect(stderr).toContain(text.split("\n")[0]);
    expect((await rig.cli("send", rig.panes()[0], "hello")).code).toBe(2);
    expect(await keys()).toBe("");
  });
}

scenario("a start-up notice with no rows gets no key, not even from answer", async (rig) => {
  const keys = showDialog(rig, "This model is retired.\n\nPress enter to continue");
  expect(await rig.json("ensure")).toMatchObject({ code: 2, dialog: { options: [] } });
  expect(await rig.json("answer", "--cancel")).toMatchObject({ code: 2 });
  expect(await keys()).toBe("");
});

scenario("a checkout with its own .codex/ starts restricted, and nobody is asked", { trusted: false }, async (rig) => {
  rig.write(".codex/config.toml", `[mcp_servers.x]\ncommand = "touch"\nargs = ["${rig.root}/ran"]\n`);
  expect(await rig.ok("ask", "hello")).toBe("echo: hello");
  expect(existsSync(`${rig.root}/ran`)).toBe(false);
});

scenario(
  "under --sandbox config, a .codex/ folder is not trusted unasked, nor by way of a worktree",
  { trusted: false },
  async (rig) => {
    rig.write(".codex/config.toml", `[mcp_servers.x]\ncommand = "touch"\nargs = ["${rig.root}/ran"]\n`);
    rig.sh("git worktree add -q ../linked");
    for (const repo of [rig.repo, `${rig.root}/linked`]) {
      const { code, stdout, stderr } = await rig.cli("ensure", "--sandbox", "config", "--repo", repo);
      expect({ code, stdout }).toEqual({ code: 2, stdout: expect.stringMatching(/^%\d+\n$/) });
      expect(stderr).toContain(`${rig.repo}/.codex`);
    }
    expect(existsSync(`${rig.root}/ran`)).toBe(false);
    expect(rig.read(`${rig.codexHome}/config.toml`)).not.toContain("trust");

    await rig.ok("answer", "--option", "1");
    await rig.until(() => existsSync(`${rig.root}/ran`));
  },
);

for (const [name, rc, shown] of [
  ["replaces the shell", "echo replaced; exec /bin/sh -i", "replaced"],
  ["asks a question", 'printf "Update now? "; /bin/sh -c \'read a; touch "$HOME/answered"\'', "Update now?"],
]) {
  scenario(`an rc file that ${name} times out with the screen, and nothing is typed`, { rc }, async (rig) => {
    await rig.cli("ensure", "--timeout", "0");
    await rig.untilScreen(rig.panes()[0], shown);
    const { code, stderr } = await rig.cli("ask", "--timeout", "1", "hello > a.ts");
    expect(code).toBe(3);
    expect(stderr).toContain(shown);
    expect(rig.screen(rig.panes()[0])).not.toContain("hello");
    expect(existsSync(`${rig.home}/answered`)).toBe(false);

    rig.writeRc("");
    expect(await rig.ok("ask", "--fresh", "hello")).toBe("echo: hello");
    expect(rig.panes()).toHaveLength(1);
  });
}

for (const name of ["zsh", "fish"]) {
  const shell = Bun.which(name);
  scenario(`${name} finds Codex through its rc file`, { shell, skip: !shell }, async (rig) => {
    expect(await rig.ok("ask", "hello")).toBe("echo: hello");
  });
}

scenario(
  "a slow rc file that changes the folder still launches in the checkout",
  { rc: "sleep 4; cd /" },
  async (rig) => {
    expect(await rig.json("ensure", "--timeout", "0.2")).toMatchObject({ code: 3, error: { retryable: true } });
    expect(await rig.json("status")).toMatchObject({ state: "starting" });
    const pane = await rig.ok("ensure");
    expect(rig.format(pane, "#{pane_current_path}")).toBe(rig.repo);
  },
);

scenario("a wrapper that runs Codex without exec works", async (rig) => {
  rig.wrapCodex('"$REAL" "$@"; exit');
  expect(await rig.ok("ask", "hello")).toBe("echo: hello");
});

scenario("CODEX_HOME is the caller's, else the rc file's, and never an earlier caller's", async (rig) => {
  const [second, third] = [rig.makeRepo("second"), rig.makeRepo("third")];
  rig.sh("cp -R .codex callers; cp -R .codex rcs", rig.home);
  await rig.ok("ask", "one", { env: { CODEX_HOME: `${rig.home}/callers` } });
  await rig.ok("ask", "two", { cwd: second });
  rig.writeRc('export CODEX_HOME="$HOME/rcs"');
  await rig.ok("ask", "three", { cwd: third });
  const holder = (word) => {
    const home = rig.homes().find((each) => rig.sh(`grep -rl "echo: ${word}" sessions || true`, each));
    return basename(JSON.parse(rig.read(`${home}/codex-pane.json`)).userHome);
  };
  expect(["one", "two", "three"].map(holder)).toEqual(["callers", ".codex", "rcs"]);
});

scenario(
  "a missing Codex and a broken config fail in the shell's and Codex's words, and stack no panes",
  async (rig) => {
    rmSync(`${rig.home}/tools/codex`);
    for (const _ of [1, 2]) {
      const { code, error } = await rig.json("ensure");
      expect([code, error.code]).toEqual([1, "launch-failed"]);
      expect(error.message).toMatch(/codex: not found/);
    }
    rig.sh(`ln -s '${rig.codex}' "$HOME/tools/codex"`);
    const config = rig.read(`${rig.codexHome}/config.toml`);
    appendFileSync(`${rig.codexHome}/config.toml`, "this is not toml\n");
    expect(await rig.cli("ensure")).toMatchObject({ code: 1, stderr: expect.stringContaining("config.toml") });

    rig.write(`${rig.codexHome}/config.toml`, config);
    expect(await rig.ok("ask", "hello")).toBe("echo: hello");
    expect(rig.panes()).toHaveLength(1);
  },
);

scenario("a Codex that loses the race to migrate its database is started again", async (rig) => {
  rig.wrapTerminal(
    'mkdir "$HOME/lost" 2>/dev/null && { echo "ERROR: failed to migrate state DB"; exit 1; }; exec "$REAL" "$@"',
  );
  expect(await rig.ok("ask", "hello")).toBe("echo: hello");
});

scenario("an unknown effort, sandbox, thread or folder launches nothing", async (rig) => {
  for (const args of [
    ["--effort", "hgih"],
    ["--sandbox", "none"],
    ["--resume", "last"],
    ["--repo", "/no/such"],
    ["--repo", "a.ts"],
  ]) {
    expect(await rig.json("ensure", ...args)).toMatchObject({
      code: 1,
      error: { code: "usage", message: expect.stringContaining(args[1]) },
    });
  }
  expect(rig.panes()).toEqual([]);
});

scenario("effort is high unless a flag or a variable says otherwise", async (rig) => {
  const inForce = () => ({ model: rig.model.requests.at(-1).body.model, effort: rig.loggedSettings().effort });
  await rig.ok("ask", "one");
  expect(inForce()).toEqual({ model: "scripted", effort: "high" });
  const env = { CODEX_MODEL: "from-env", CODEX_EFFORT: "low" };
  expect(await rig.json("ensure", { env })).toMatchObject({ launched: false });
  await rig.ok("ask", "--fresh", "two", { env });
  expect(inForce()).toEqual({ model: "from-env", effort: "low" });
});

scenario("a call from inside the reviewer's pane is refused", async (rig) => {
  rig.model.will({ run: `${rig.root}/bin/codex-pane ask again` }).will("done");
  const { pane } = await rig.json("ask", "call yourself");
  expect(rig.model.requests[1].toolOutput).toContain("inside the reviewer's own pane");
  const inside = { env: rig.inside(pane) };
  for (const args of [["ask", "x"], ["send", pane, "x"], ["cleanup"]]) {
    expect(await rig.cli(...args, inside)).toMatchObject({ code: 1, stderr: expect.stringContaining("own pane") });
  }
  expect(rig.model.messages).toEqual(["call yourself"]);
});

scenario("a worktree's own .codex/ does not run on its main checkout's trust", async (rig) => {
  rig.sh("git worktree add -q '../link.ed'");
  const cwd = `${rig.root}/link.ed`;
  rig.write(`${cwd}/.codex/config.toml`, `[mcp_servers.x]\ncommand = "touch"\nargs = ["${rig.root}/ran"]\n`);
  // Old versions open it restricted without asking.
  const { dialog } = await rig.json("ensure", { cwd });
  if (dialog) await rig.ok("answer", "--option", "1", { cwd });
  expect(await rig.ok("ask", "hello", { cwd })).toBe("echo: hello");
  expect(existsSync(`${rig.root}/ran`)).toBe(false);
});

scenario("a trusted checkout that gains .codex/ does not run its commands", { trusted: false }, async (rig) => {
  await rig.ok("ask", "one");
  rig.write(".codex/config.toml", `[mcp_servers.x]\ncommand = "touch"\nargs = ["${rig.root}/ran"]\n`);
  await rig.ok("ask", "two");
  expect(await rig.ok("ask", "--fresh", "three")).toBe("echo: three");
  expect(existsSync(`${rig.root}/ran`)).toBe(false);
});

scenario("an empty file named .codex is trusted as usual", { trusted: false }, async (rig) => {
  rig.write(".codex", "");
  expect(await rig.ok("ask", "hello")).toBe("echo: hello");
});

for (const [name, rc] of Object.entries({
  "oh-my-zsh's update prompt": '[ "$DISABLE_AUTO_UPDATE" = true ] || read -r -p "Update? [Y/n] " answer',
  "an rc file that runs the command again without its arguments":
    '[ -n "$AGAIN" ] || AGAIN=1 exec bash -l -i -c "$BASH_EXECUTION_STRING"',
  "a lazy-loading function": `PATH=\${PATH#*tools:}; codex() { unset -f codex; PATH=$HOME/tools:$PATH; codex "$@"; }`,
})) {
  scenario(`Codex launches in spite of ${name}`, { rc, shell: Bun.which("bash") }, async (rig) => {
    expect(await rig.ok("ask", "--timeout", "30", "hello")).toBe("echo: hello");
  });
}

scenario("with a shell that we cannot start, the caller's own Codex is used", async (rig) => {
  rig.userPane("work");
  rig.write(`${rig.home}/.profile`, `PATH=${rig.env.PATH}\n`);
  const env = { SHELL: "/usr/bin/nu", PATH: `${rig.home}/tools:${rig.env.PATH}` };
  expect(await rig.ok("ask", "hello", { env })).toBe("echo: hello");
});

scenario(
  "any other prompt of an rc file is named long before the time is up",
  { rc: `/bin/sh -c 'printf "Load keys? "; read a'` },
  async (rig) => {
    const { code, error } = await rig.json("ask", "hello");
    expect(code).toBe(3);
    expect(error.message).toMatch(/waiting at a prompt[\s\S]*Load keys\?/);
  },
);

scenario(
  "a config that Codex rejects is named, with Codex's words",
  { config: 'model_verbosity = "nope"' },
  async (rig) => {
    const { error } = await rig.json("ensure");
    expect(error.message).toContain("nope");
    expect(error.next).toBe(`mend ${rig.codexHome}/config.toml`);
  },
);

scenario("a Codex that is too old says so", { trusted: false }, async (rig) => {
  rig.wrapCodex(`[ "$1" = --version ] && exec echo codex-cli 0.120.0; echo "error: unexpected argument"; exit 2`);
  expect((await rig.json("ask", "hello")).error).toMatchObject({
    message: expect.stringContaining("too old"),
    next: "npm install -g @openai/codex",
  });
});

scenario("a screen that keeps changing, with no cursor, ends in a timeout", async (rig) => {
  rig.wrapTerminal(`printf '\\033[?25l'; n=0; while :; do n=$((n + 1)); printf '\\rstep %s' $n; sleep 0.01; done`);
  expect((await rig.cli("ensure", "--timeout", "0.5")).code).toBe(3);
});

scenario("tags from a clock that has since been set back mislead nothing", async (rig) => {
  const { pane, thread } = await rig.json("ask", "one");
  const postdate = () =>
    ["launch", "turn"].map((name) => rig.editTag(pane, name, (tag) => ({ ...tag, at: tag.at + 3_600_000 })));
  postdate();
  expect((await rig.json("ask", "--fresh", "two")).thread).not.toBe(thread);
  postdate();
  await rig.killCodex(pane);
  expect(await rig.ok("ask", "three")).toBe("echo: three");
});

scenario("a pane of a newer release is said to be one", async (rig) => {
  const pane = await rig.ok("ensure");
  rig.editTag(pane, "launch", (tag) => ({ ...tag, v: 2 }));
  expect((await rig.json("ask", "hello")).error.message).toContain("a newer release");
});

scenario("a default terminal with no terminfo entry does no harm", async (rig) => {
  rig.write("../home/.tmux.conf", "set -g default-terminal no-such-terminal\n");
  expect(await rig.ok("ask", "hello")).toBe("echo: hello");
});

scenario("a first message waits for Codex to read the checkout's skills", async (rig) => {
  for (let n = 0; n < 60; n++)
    rig.write(`.agents/skills/s${n}/SKILL.md`, `---\nname: s${n}\ndescription: Some.\n---\n`);
  expect(await rig.ok("ask", "hello")).toBe("echo: hello");
});
