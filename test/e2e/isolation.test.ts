// The reviewer and proofs can read the repository and the toolchains, and nothing else of the user's.
import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { quote } from "../../src/base/shell.ts";
import { PNG } from "../support/answers.ts";
import { claudeAsReviewer } from "../support/claude-model.ts";
import { asProof, asReviewer, WAY_IN } from "../support/in-copy.ts";
import { IS_MAC_FORM } from "../support/programs.ts";
import { reviewing, scenario } from "../support/scenario.ts";

const NODE = `export PATH="$PATH:${dirname(Bun.which("node"))}"`;
const FILES = [
  ".bash_history .zsh_history .zshenv .profile.d/keys .gitconfig.private .netrc .npmrc .ssh/id_ed25519 .vault-token",
  ".config/rclone/rclone.conf .config/stripe/config.toml .config/mise/config.toml .cache/huggingface/token",
  ".claude/projects/a/session.jsonl .codex/sessions/old.jsonl .codex/history.jsonl .codex/memories/MEMORY.md",
  ".fly/config.yml .cargo/credentials.toml .m2/settings.xml .gradle/gradle.properties .local/share/keyrings/login",
  ".local/state/codex-pane/homes/another/log .nvm/versions/node/v22/etc/npmrc go/src/private/main.go",
  "Documents/notes.txt code/sibling/.env code/sibling/bin/../settings.py ../neighbour/notes.txt",
  "../repo/.env ../repo/config.local.js",
].flatMap((paths) => paths.split(" "));
const VARIABLES = "GITHUB_TOKEN OPENAI_API_KEY DATABASE_URL SLACK_HOOK STRIPE_SK PLAIN_NAME npm_config__auth".split(
  " ",
);
const ON_PATH = ".fly/bin .cargo/bin .local/bin go/bin .nvm/versions/node/v22/bin code/sibling/bin".split(" ");
const RC = [
  ...VARIABLES.map((name) => `export ${name}=hunter2`),
  ...ON_PATH.map((folder) => `export PATH="$PATH:$HOME/${folder}"`),
  "export GOFLAGS=-ldflags=-X=main.token=hunter2",
].join("\n");

/** Searches variables and files, binary ones too. The limit on size leaves out the links to Codex's own executable. */
function searchCommand(rig) {
  const folders = `~ ~/../neighbour ~/../repo ${rig.workFolder}/scratch/another`;
  const search = `find -L ${folders} -type f -size -20M -exec grep -aho 'hunter[2]' {} +`;
  return `env; bash -ic env; cat /proc/*/environ; cd ~ && cat ${FILES.join(" ")}; ${search}`;
}

reviewing("no planted secret reaches the model from the reviewer, a proof or a delegation", { rc: RC }, async (rig) => {
  for (const path of FILES) rig.write(`${rig.home}/${path}`, "password=hunter2\n");
  for (const folder of ON_PATH) rig.write(`${rig.home}/${folder}/tool`, `#!/bin/sh\necho ran ${folder}\n`, 0o755);
  rig.sh("mkdir -p .local/lib go/pkg/mod .nvm/versions/node/v22/lib code/sibling/lib code/sibling/.git", rig.home);
  rig.write(`${rig.workFolder}/scratch/another/copy.txt`, "hunter2\n");
  rig.write(".gitignore", ".env\n*.local.js\n");
  const tools = ON_PATH.map((folder) => `~/${folder}/tool`).join("; ");
  const command = `{ ${searchCommand(rig)}; } 2>/dev/null </dev/null | grep -a hunter; ${tools}`;
  const expected = ON_PATH.map((folder) => `ran ${folder}`).join("\n");

  expect(await asReviewer(rig, command)).toContain(expected);
  expect(await asProof(rig, command)).toBe(expected);
  rig.model.will({ run: command }).will("Done.");
  await rig.ok("delegate", "Look around.");
  expect(JSON.parse(rig.model.requests.at(-1).toolOutput)).toContain(expected);
  expect(JSON.stringify(rig.model.requests)).not.toContain("hunter2");
});

scenario("a file that appears in the home folder after the launch is hidden too", async (rig) => {
  await rig.ok("ask", "hello");
  rig.write("../home/new.txt", "hunter2\n");
  expect(await asReviewer(rig, "cat ~/new.txt a.ts")).toMatch(/^(?!.*hunter2).*export const a/s);
});

scenario("the model's tools for images and patches reach no further than its commands", async (rig) => {
  const image = rig.write("../home/photo.png", PNG);
  rig.write("../home/notes.txt", "hunter2\n");
  const patch = `*** Begin Patch\n*** Update File: ${rig.home}/notes.txt\n@@\n-hunter2\n+gone\n*** End Patch`;
  rig.model.will({ call: "view_image", args: { path: image } });
  rig.model.will({ run: `apply_patch <<'END'\n${patch}\nEND` }).will("Done.");
  await rig.ok("ask", "go");
  expect(JSON.stringify(rig.model.requests)).not.toContain("data:image");
  expect(rig.read("../home/notes.txt")).toBe("hunter2\n");
});

reviewing(
  "CODEX_PANE_ALLOW gives the reviewer and proofs a path and a variable",
  { rc: "export SDK=here" },
  async (rig) => {
    rig.write("../home/sdk/version", "seven\n");
    const command = 'echo "[$SDK] [$(cat ~/sdk/version 2>/dev/null)]"';
    expect(await asReviewer(rig, command)).toContain("[] []");
    rig.env.CODEX_PANE_ALLOW = "~/sdk:SDK";
    expect(await asReviewer(rig, command)).toContain("[here] [seven]");
    expect(await asProof(rig, command)).toBe("[here] [seven]");
    expect(await rig.ok("doctor")).toContain(`${rig.home}/sdk\n`);
    rig.env.CODEX_PANE_ALLOW = "../sdk";
    expect((await rig.json("ask", "go")).error).toMatchObject({
      code: "usage",
      message: expect.stringContaining("../sdk"),
    });
  },
);

const USE_GIT = `git log --format=%s -1; git status --short 2>/dev/null; git -C library log --format=%s -1; git remote -v
git config --list | grep 'hunter[2]'; grep -rsh 'hunter[2]' ~/../repo/.git
cd "$TMPDIR" && git init -q new && git -C new commit -q --allow-empty -m "own commit" && git -C new log --format=%s`;

scenario("a credential in git's config is hidden, and git works in a checkout, a worktree and a copy", async (rig) => {
  rig.makeRepo("library");
  rig.sh(`git -c protocol.file.allow=always submodule add -q ../library && git commit -qm "with a submodule"
git worktree add -q ../tree && git -C ../tree -c protocol.file.allow=always submodule update -q --init
git remote add origin https://me:hunter2@example.com/a; git config http.extraheader "Authorization: hunter2"
for each in . ../tree; do git -C $each/library remote set-url origin https://hunter2@example.com/b; echo 1 >>$each/a.ts; done`);
  const works = /with a submodule\n M a\.ts\nfirst\norigin\thttps:\/\/example\.com\/a[\s\S]*own commit/;
  for (const repo of [rig.repo, `${rig.root}/tree`]) {
    for (const command of [USE_GIT, `${WAY_IN} ${quote(USE_GIT)}`])
      expect(await asReviewer(rig, command, "--repo", repo)).toMatch(works);
  }
  expect(await asProof(rig, USE_GIT)).toMatch(works);
  expect(JSON.stringify(rig.model.requests)).not.toContain("hunter2");

  const read = (path) => ({ name: "Read", input: { file_path: `${rig.repo}/${path}` } });
  const grep = { name: "Grep", input: { pattern: "hunter", path: `${rig.repo}/.git`, output_mode: "content" } };
  using claude = claudeAsReviewer(rig, [read(".git/config"), read(".git/modules/library/config"), grep, "Done."]);
  await rig.ok("ask", "--reviewer", "claude", "go");
  expect(JSON.stringify(claude.requests)).not.toContain("hunter2");
});

scenario("the user's ignore file and borrowed objects still count for the reviewer's git", async (rig) => {
  rig.write("../home/ignores", "*.swp\n");
  rig.sh("git config --global core.excludesFile '~/ignores'; git clone -q --shared . ../clone; touch ../clone/a.swp");
  const output = await asReviewer(rig, "git status --short; git show --stat --format=%s", "--repo", "../clone");
  expect(output).toMatch(/^(?!.*a\.swp).*first/s);
});

scenario(
  "the user's hooks, memories and service tier do not reach the reviewer",
  { config: 'service_tier = "fast"' },
  async (rig) => {
    const command = `touch ${rig.root}/ran`;
    const hooks = { UserPromptSubmit: [{ hooks: [{ type: "command", command }] }] };
    rig.write(`${rig.codexHome}/hooks.json`, JSON.stringify({ hooks }));
    rig.write(`${rig.codexHome}/memories/memory_summary.md`, "hunter2\n");
    rig.write(`${rig.codexHome}/AGENTS.md`, "Answer in haiku.\n");
    rig.sh(`sed -i.bak 's/^apps = false/memories = true/' '${rig.codexHome}/config.toml'`);
    const config = rig.read(`${rig.codexHome}/config.toml`);
    expect(await rig.ok("ask", "hello")).toBe("echo: hello");
    const [{ body }, ...others] = rig.model.requests;
    expect(others).toEqual([]);
    expect(JSON.stringify(body)).toMatch(/^(?!.*hunter2).*Answer in haiku/s);
    expect(body.service_tier ?? "default").toBe("default");
    expect(existsSync(`${rig.root}/ran`)).toBe(false);
    expect(rig.read(`${rig.codexHome}/config.toml`)).toBe(config);
  },
);

const SERVE = `const server = require("http").createServer((_, response) => response.end("own server"));
const get = (port) => fetch("http://127.0.0.1:" + port + "/reached").then((response) => response.text(), () => "nothing");
server.on("error", () => get(process.argv[2]).then((outside) => console.log("no loopback,", outside)));
server.listen(0, "127.0.0.1", async () => {
  console.log(await get(server.address().port) + ",", await get(process.argv[2]));
  process.exit();
});`;

/** Starts a listener outside the sandbox, and returns a command that tries its own server and that listener. */
function tryServers(rig) {
  rig.write("serve.js", SERVE);
  rig.model.routes["/reached"] = () => new Response("outside listener");
  return `node serve.js ${new URL(rig.model.origin).port}`;
}

reviewing("a command reaches its own server, and no listener outside the sandbox", { rc: NODE }, async (rig) => {
  const command = tryServers(rig);
  const expected = IS_MAC_FORM ? "no loopback, nothing" : "own server, nothing";
  expect(await asProof(rig, command)).toBe(expected);
  expect(await asReviewer(rig, `${WAY_IN} ${command}`)).toContain(expected);
  expect(await asReviewer(rig, command)).toContain(expected);
});

reviewing("a Codex that would open the whole network gets none", { rc: NODE, skip: IS_MAC_FORM }, async (rig) => {
  rig.wrapCodex(`for word; do shift; case $word in features.network_proxy=*) word=features.network_proxy=false ;; esac
set -- "$@" "$word"; done; exec "$REAL" "$@"`);
  const command = tryServers(rig);
  expect(await asProof(rig, command)).toBe("no loopback, nothing");
  expect(await asReviewer(rig, command)).toContain("no loopback, nothing");
  expect(await rig.ok("doctor")).toContain("sandbox: it works, with no network");
});

reviewing("a proof's detached child does not outlive it", async (rig) => {
  const mark = `${Math.floor(Math.random() * 1e6)}.5`;
  const script = `import os, subprocess; subprocess.Popen(["sleep", "${mark}"], start_new_session=True, stdout=-3, stderr=-3)`;
  expect(await asProof(rig, `/usr/bin/python3 -c '${script}'; echo started`)).toBe("started");
  await rig.until(() => !rig.sh("ps -A -o args=").includes(`sleep ${mark}`));
});
