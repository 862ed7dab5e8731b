import { expect } from "bun:test";
import { existsSync, lstatSync, readFileSync, statSync } from "node:fs";
import { ROOT } from "../support/programs.ts";
import { scenario } from "../support/scenario.ts";

const files = (rig, folder) => rig.sh(`find '${folder}' ! -type d | sort | while read -r f; do cksum "$f"; done`);
const hookCommands = (text) =>
  JSON.parse(text.trim()).hooks.PostToolUse.flatMap(({ hooks }) => hooks.map(({ command }) => command));
const USERS = {
  hooks: { PostToolUse: [{ matcher: "Edit", hooks: [{ type: "command", command: "lint" }] }], Stop: [] },
};

scenario("install is idempotent, works over a running copy, and uninstall leaves nothing", async (rig) => {
  const claude = `${rig.home}/.claude`;
  const { executable } = await rig.json("install");
  expect(executable).toBe(`${claude}/skills/codex-pane/scripts/codex-pane`);
  expect(existsSync(`${claude}/settings.json`)).toBe(false);
  rig.sh(`diff -r -x scripts -x '.*' '${ROOT}/skill' ${claude}/skills/codex-pane`);

  const running = rig.spawn([executable, "hook"]);
  await rig.ok("install", "--hook");
  const once = files(rig, claude);
  expect((await rig.spawn([executable, "install", "--hook"])).code).toBe(0);
  expect(files(rig, claude)).toBe(once);
  expect(hookCommands(rig.read(`${claude}/settings.json`))).toEqual([`${executable} hook`]);
  running.child.stdin.end();
  expect((await running).code).toBe(0);

  await rig.ok("uninstall");
  expect(files(rig, claude)).toBe("");
  expect(await rig.ok("uninstall")).toBe("Nothing was installed.");
});

scenario("the user's settings, their layout, mode and symlink, and the script's skill all survive", async (rig) => {
  const env = { CLAUDE_CONFIG_DIR: `${rig.home}/it's mine` };
  const text = `{\r\n\t"model" : "opus \\u00e9",\r\n\r\n\t"hooks": ${JSON.stringify(USERS.hooks)}\r\n}`;
  const real = rig.write(`${rig.home}/dotfiles/claude.json`, text, 0o600);
  rig.write(`${env.CLAUDE_CONFIG_DIR}/skills/codex-pane/SKILL.md`, "the script's");
  rig.write(`${env.CLAUDE_CONFIG_DIR}/skills/codex-pane/scripts/codex-pane.sh`, "the script");
  rig.sh(`ln -s ${real} "${env.CLAUDE_CONFIG_DIR}/settings.json"`);

  await rig.ok("install", "--hook", { env });
  const [theirs, ours] = hookCommands(rig.read(real));
  expect([theirs, JSON.parse(rig.read(real)).model, statSync(real).mode & 0o777]).toEqual(["lint", "opus é", 0o600]);
  expect(await rig.spawn(["sh", "-c", ours], { stdin: "{}" })).toEqual({ code: 0, stdout: "", stderr: "" });

  await rig.ok("uninstall", { env });
  expect(rig.read(real)).toBe(text);
  expect(lstatSync(`${env.CLAUDE_CONFIG_DIR}/settings.json`).isSymbolicLink()).toBe(true);
  expect(rig.sh("find . -type f | sort | xargs cat", `${env.CLAUDE_CONFIG_DIR}/skills`)).toBe("the script'sthe script");
  expect(existsSync(`${rig.home}/.claude`)).toBe(false);
});

scenario(
  "settings that cannot be parsed are refused before anything is written; a BOM or an empty file is fine",
  async (rig) => {
    const settings = `${rig.home}/.claude/settings.json`;
    for (const text of ['{"a": 1,}', "// note\n{}", "[]", '{"hooks": []}', '{"hooks": {"PostToolUse": {}}}']) {
      rig.write(settings, text);
      expect(await rig.cli("install", "--hook")).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(`Cannot parse ${settings}`),
      });
      expect([rig.read(settings), existsSync(`${rig.home}/.claude/skills`)]).toEqual([text, false]);
    }
    for (const text of ["\ufeff{}", ""]) {
      rig.write(settings, text);
      await rig.ok("install", "--hook");
      expect(hookCommands(rig.read(settings))).toHaveLength(1);
    }
  },
);

scenario(
  "--project installs into the repository, with no path of this machine and no executable for git",
  async (rig) => {
    rig.sh("mkdir sub");
    await rig.ok("install", "--project", "--hook", { cwd: `${rig.repo}/sub` });
    const [command] = hookCommands(rig.read(".claude/settings.json"));
    expect(command).not.toContain(rig.root);
    expect((await rig.spawn(["sh", "-c", command], { stdin: "{}", env: { CLAUDE_PROJECT_DIR: rig.repo } })).code).toBe(
      0,
    );
    const inAnotherClone = await rig.spawn(["sh", "-c", command], { env: { CLAUDE_PROJECT_DIR: rig.home } });
    expect(inAnotherClone).toEqual({ code: 0, stdout: "", stderr: "" });
    expect(rig.sh("git status --short -uall")).toMatch(/^(?![\s\S]*scripts\/)[\s\S]*SKILL\.md/);
    await rig.ok("uninstall", "--project");
    expect([rig.sh("git status --short"), existsSync(`${rig.home}/.claude`)]).toEqual(["", false]);
  },
);

const LAYOUTS = {
  "inline arrays": '{\n  "permissions": { "allow": ["Read", "Bash(ls *)"], "ask": [ ] },\n  "n": 1.0\n}\n',
  "a BOM and CRLF": '\ufeff{\r\n    "hooks": {\r\n        "Stop": [\r\n        ]\r\n    }\r\n}\r\n\r\n',
  "one line": '{"env":{"é":"\\/"},"mcpServers":{}}',
  "a rule of ours that the user had": '{"permissions": {"allow": ["Skill(codex-pane)"]}}\n',
  "no content": "\n",
};
for (const [name, text] of Object.entries(LAYOUTS)) {
  scenario(`settings with ${name} come back byte for byte`, async (rig) => {
    const paths = [".claude/settings.json", ".claude.json"].map((path) => rig.write(`${rig.home}/${path}`, text));
    await rig.ok("install", "--hook", "--mcp");
    await rig.ok("install", "--gate", "--allow");
    const [settings, state] = paths.map((path) => JSON.parse(rig.read(path).trim()));
    expect(Object.keys(settings.hooks).sort()).toEqual(["PostToolUse", "Stop"]);
    expect(settings.permissions.allow).toContain("mcp__codex-pane");
    expect(state.mcpServers["codex-pane"].args).toEqual(["mcp"]);
    await rig.ok("uninstall");
    expect(paths.map((path) => rig.read(path))).toEqual([text, text]);
  });
}

scenario("Codex's config comes back byte for byte, with what was added to it meanwhile", async (rig) => {
  const config = `${rig.codexHome}/config.toml`;
  for (const text of [rig.read(config), '# é\r\nmodel = "m"', ""]) {
    rig.write(config, text);
    await rig.ok("install", "--codex");
    await rig.ok("install", "--codex");
    expect(Bun.TOML.parse(rig.read(config)).mcp_servers["codex-pane"]).toMatchObject({ tool_timeout_sec: 3600 });
    await rig.ok("uninstall");
    expect(rig.read(config)).toBe(text);
  }
  rig.write(config, 'model = "m"\n');
  await rig.ok("install", "--codex");
  rig.write(config, `${rig.read(config)}\n# mine\n[tui]\nx = 1\n`);
  await rig.ok("uninstall");
  expect(rig.read(config)).toBe('model = "m"\n\n# mine\n[tui]\nx = 1\n');
  expect(existsSync(`${rig.home}/.claude`)).toBe(false);
});

scenario("what release 0.1 installed is upgraded, and undone", async (rig) => {
  const fixture = (name) =>
    readFileSync(`${ROOT}/test/fixtures/format-1/${name}`, "utf8").replaceAll("/ROOT", rig.root);
  const settings = rig.write(`${rig.home}/.claude/settings.json`, fixture("settings.json"));
  rig.write(`${rig.home}/.claude/skills/codex-pane/.installed.json`, fixture("installed.json"));
  await rig.ok("install", "--hook");
  expect(JSON.parse(rig.read(settings)).hooks.PostToolUse).toMatchObject([
    { matcher: expect.stringContaining("Bash") },
  ]);
  await rig.ok("uninstall");
  expect(rig.read(settings)).toBe('{\n  "model": "opus"\n}\n');
});
