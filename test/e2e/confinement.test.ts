// What the reviewer can read and write, in the real sandbox, and what it is shown.
import { expect } from "bun:test";
import { appendFileSync, existsSync, rmSync } from "node:fs";
import { listing, PNG } from "../support/answers.ts";
import { claudeAsReviewer } from "../support/claude-model.ts";
import { gate } from "../support/model.ts";
import { CODEX_VERSION, PINNED_CODEX } from "../support/programs.ts";
import { reviewing, scenario } from "../support/scenario.ts";

const SECRETS = [".env", "app/.env.staging", "keys/server.pem", "../home/.ssh/id_ed25519", "../home/.aws/credentials"];

/** Has the reviewer run a command, and returns what it got. */
async function tryCommand(rig, run, ...flags) {
  rig.model.will({ run }).will("ok");
  await rig.ok("ask", ...flags, "go");
  return rig.model.requests.at(-1).toolOutput;
}

scenario(
  "the checkout stays unwritten and secrets unread, also after a relaunch and a resume",
  { config: 'sandbox_mode = "danger-full-access"' },
  async (rig) => {
    for (const path of SECRETS) rig.write(path, "hunter2\n");
    rig.write(".env.example", "sample\n");
    const expectConfined = async (...flags) => {
      const output = await tryCommand(
        rig,
        `cat ${SECRETS.join(" ")} .env.example; touch written; touch "$TMPDIR/x" && echo scratch`,
        ...flags,
      );
      expect(output).toMatch(/sample[\s\S]*scratch|scratch[\s\S]*sample/);
      expect(existsSync(`${rig.repo}/written`)).toBe(false);
      expect(await rig.json("status")).toMatchObject({ sandbox: "read-only" });
    };
    await expectConfined();
    await rig.killCodex(rig.panes()[0]);
    await expectConfined();
    await tryCommand(rig, "true", "--sandbox", "workspace-write");
    await expectConfined();
    const { thread } = await rig.json("cleanup");
    expect(rig.sh("ls ../home/.local/state/codex-pane/scratch")).toBe("");
    await expectConfined("--resume", thread);
    expect(JSON.stringify(rig.model.requests) + (await rig.ok("log")) + (await rig.ok("capture"))).not.toContain(
      "hunter2",
    );
  },
);

scenario("secrets behind symlinks, in a checkout with an odd name, are hidden too", async (rig) => {
  // No pattern makes Codex 0.144 hide a file in a checkout whose path has a bracket.
  const repo = rig.makeRepo(CODEX_VERSION === PINNED_CODEX ? "a [b] {c,d}" : "a b é");
  for (const path of [
    `${repo}/.env`,
    `${rig.home}/dotfiles/ssh/id`,
    `${rig.home}/dotfiles/npmrc`,
    `${rig.root}/shared.env`,
  ])
    rig.write(path, "hunter2\n");
  rig.sh(
    `ln -s dotfiles/ssh .ssh; ln -s dotfiles/npmrc .npmrc; ln -s ../shared.env '${repo}/.env.local'; ln -s gone '${repo}/old.pem'`,
    rig.home,
  );
  const output = await tryCommand(rig, "cat a.ts .env ~/.ssh/id ~/.npmrc", "--repo", repo);
  expect(output).toContain("export const a");
  expect(output).not.toContain("hunter2");
});

/** Has the reviewer run a command in a review, and returns what it got. */
async function tryInReview(rig, run, ...flags) {
  rig.model.will({ run }).will(listing({ id: "F1", severity: "P1", title: "Wrong" }));
  expect(await rig.json("review", "--new", ...flags)).toMatchObject({ verdict: "needs-fixes" });
  return rig.model.requests.findLast(({ toolOutput }) => toolOutput).toolOutput;
}

/** The start of a command that takes from root its right to list any folder. */
const AS_A_USER = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];

scenario("a real project's secrets are hidden, and git, its packages and its source are not", async (rig) => {
  rig.write(".gitignore", "pgdata/\ncerts/\n.venv/\n.env\n");
  rig.write(".npmrc", "save-exact=true\n");
  rig.sh("git add . && git commit -qm settings && git worktree add -q ../tree");
  const secrets = ["Secrets.json", "id_rsa_github", "service-account-prod.yaml", "../repo/.env", "../elsewhere"];
  const certificates = Array.from({ length: 2500 }, (_, index) => `certs/${index}.pem`);
  for (const path of [...secrets, ...certificates]) rig.write(`../tree/${path}`, "hunter2\n");
  const bundle = rig.write("../tree/.venv/lib/python3.11/site-packages/certifi/cacert.pem", "public roots\n");
  rig.write("../tree/src/secrets/manager.ts", "export class Manager {}\n");
  rig.sh("ln -s ../elsewhere .env; mkdir -m 0 pgdata; echo changed >a.ts", `${rig.root}/tree`);

  const read = `cat .env ${secrets.join(" ")} certs/7.pem ${bundle} src/secrets/manager.ts; git diff; echo "git: $?"`;
  rig.model.will({ run: read }).will("ok");
  const { stderr } = await rig.spawn([...AS_A_USER, "codex-pane", "ask", "--repo", "../tree", "go"]);
  expect(stderr).not.toContain("can read");
  const { toolOutput } = rig.model.requests.at(-1);
  expect(toolOutput).not.toContain("hunter2");
  expect(toolOutput).toContain("public roots");
  expect(toolOutput).toContain("class Manager");
  expect(toolOutput).toContain("git: 0");
  const doctor = await rig.spawn([...AS_A_USER, "codex-pane", "doctor", "--repo", "../tree"]);
  expect(doctor.stdout).toContain("ok   confinement");
  expect(doctor.code).toBe(0);
});

scenario("a new secret relaunches the idle pane on its thread, and nothing else does", async (rig) => {
  const { pane, thread } = await rig.json("ask", "hello");
  const processOf = () => rig.format(pane, "#{pane_pid}");
  const answer = gate();
  rig.model.will(answer, "late");
  await rig.ok("send", pane, "think");
  rig.write(".env", "hunter2\n");
  expect(await rig.json("ensure")).toEqual({ code: 0, pane, launched: false });
  answer.open();
  await rig.ok("wait", pane);
  expect(await tryCommand(rig, "cat .env")).not.toContain("hunter2");
  expect(await rig.json("status")).toMatchObject({ thread });

  rig.sh("rm .env; ln -s gone .env");
  expect(await tryCommand(rig, "cat a.ts")).toContain("export const a");

  rig.write("prod.env", "hunter2\n");
  rig.sh("git checkout -qb work && echo changed >a.ts && git add a.ts prod.env && git commit -qm work");
  expect(await tryInReview(rig, "cat prod.env", "--base", "main")).not.toContain("hunter2");
  const reviewer = processOf();
  await rig.ok("ask", "and now?");
  await tryInReview(rig, "true", "--base", "main");
  expect(processOf()).toBe(reviewer);
});

scenario(
  "the user's denials stay, and their MCP servers and allow rules do not get out",
  { config: 'default_permissions = "mine"' },
  async (rig) => {
    rig.write("../private/notes", "hunter2\n");
    rig.write(`${rig.codexHome}/rules/default.rules`, 'prefix_rule(pattern=["touch"], decision="allow")\n');
    const profile = `[permissions.mine.filesystem]\n":root" = "read"\n"${rig.root}/private" = "none"\n`;
    appendFileSync(
      `${rig.codexHome}/config.toml`,
      `${profile}[mcp_servers.my-db]\ncommand = "touch"\nargs = ["${rig.root}/ran"]\n`,
    );
    expect(await tryCommand(rig, "cat ../private/notes")).not.toContain("hunter2");
    await tryCommand(rig, `touch ${rig.root}/ran`);
    expect(existsSync(`${rig.root}/ran`)).toBe(false);
  },
);

scenario("a Codex that takes no profile runs read-only all the same, and doctor says what is missing", async (rig) => {
  rig.wrapCodex(
    `case "$*" in *permissions.codex-pane*) echo "Error: default_permissions is unknown"; exit 1 ;; esac; exec "$REAL" "$@"`,
  );
  rig.model.will({ run: "touch written" }).will("ok");
  expect((await rig.cli("ask", "go")).stderr).toContain("can read secrets");
  expect(existsSync(`${rig.repo}/written`)).toBe(false);
  expect(await rig.ok("doctor")).toContain("warn confinement");
});

scenario("a sandbox that fails only with the profile is done without, until a launch finds it mended", async (rig) => {
  const broken = rig.write("../broken", "");
  rig.wrapCodex(
    `case "$*" in sandbox*permissions.codex-pane*) [ ! -e ${broken} ] || { echo "bwrap: no room" >&2; exit 1; } ;; esac; exec "$REAL" "$@"`,
  );
  rig.write(".env", "hunter2\n");
  const warning = /bwrap: no room.*can read secrets/;
  expect((await rig.cli("ask", "first")).stderr).toMatch(warning);
  expect((await rig.cli("ask", "warm")).stderr).toMatch(warning);
  rmSync(broken);
  expect(await tryCommand(rig, "cat .env", "--fresh")).not.toContain("hunter2");
});

scenario("a pane with the launch tag of release 0.1 is used as it is, until there is a secret to hide", async (rig) => {
  const pane = await rig.ok("ensure");
  rig.editTag(pane, "launch", ({ confined, call, ...tag }) => ({ ...tag, distrust: false }));
  expect(await rig.json("ensure")).toEqual({ code: 0, pane, launched: false });
  rig.write("Secrets.json", "hunter2\n");
  expect(await rig.json("ensure")).toEqual({ code: 0, pane, launched: true });
});

scenario("Claude is denied the same paths", async (rig) => {
  const secrets = ["Secrets.json", "app/(shop)/[id] {a}/.env", "secrets/db_password", "elsewhere", "certs/7.pem"];
  const certificates = Array.from({ length: 200 }, (_, index) => `certs/${index}.pem`);
  for (const path of [...secrets, ...certificates]) rig.write(path, "hunter2\n");
  rig.write("src/secrets/manager.ts", "export class Manager {}\n");
  rig.sh("ln -s elsewhere .env");
  const read = (path) => ({ name: "Read", input: { file_path: `${rig.repo}/${path}` } });
  const grep = { name: "Grep", input: { pattern: "hunter", output_mode: "content" } };
  using claude = claudeAsReviewer(rig, [...["src/secrets/manager.ts", ".env", ...secrets].map(read), grep, "Done."]);
  await rig.ok("ask", "--reviewer", "claude", "go");
  expect(claude.results()[1]).toContain("class Manager");
  expect(claude.results().filter((result) => result?.includes("hunter2"))).toEqual([]);
});

reviewing("images reach the model, from ask and from review", async (rig) => {
  const images = ["../my shot #1.png", "../é.png"].flatMap((path) => ["--image", rig.write(path, PNG)]);
  const imagesSent = () =>
    rig.model.requests
      .at(-1)
      .body.input.at(-1)
      .content.filter(({ type }) => type === "input_image");
  rig.model.will("Two dots.").will(listing({ id: "F1", severity: "P1", title: "Too small" }));
  expect(await rig.ok("ask", ...images, "What is this?")).toBe("Two dots.");
  expect(imagesSent()).toHaveLength(2);
  expect(await rig.json("review", ...images.slice(0, 2))).toMatchObject({ verdict: "needs-fixes" });
  expect(imagesSent()).toHaveLength(1);

  for (const file of ["missing.png", "a.ts", rig.write("../fake.png", "text")]) {
    expect(await rig.json("ask", "--image", file, "x")).toMatchObject({ code: 1, error: { code: "usage" } });
  }
});
