// What the reviewer can read and write, in the real sandbox, and what it is shown.
import { expect } from "bun:test";
import { appendFileSync, cpSync, existsSync, rmSync } from "node:fs";
import { basename, dirname } from "node:path";
import { listing, PNG } from "../support/answers.ts";
import { claudeAsReviewer } from "../support/claude-model.ts";
import { gate } from "../support/model.ts";
import { CODEX_VERSION } from "../support/programs.ts";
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
    expect(rig.sh(`ls ${rig.workFolder}/scratch`)).toBe("");
    await expectConfined("--resume", thread);
    expect(JSON.stringify(rig.model.requests) + (await rig.ok("log")) + (await rig.ok("capture"))).not.toContain(
      "hunter2",
    );
  },
);

scenario("secrets behind symlinks, in a checkout with an odd name, are hidden too", async (rig) => {
  const repo = rig.makeRepo("a [b] {c,d} é");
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
  // Codex 0.154 cannot hide a file whose path has a bracket, and the trial before the launch finds that out.
  if (CODEX_VERSION === "0.154.0" && process.platform === "linux") {
    expect((await rig.json("ensure", "--repo", repo)).error.message).toContain("it let a denied file be read");
    return;
  }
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
  await rig.spawn([...AS_A_USER, "codex-pane", "ask", "--repo", "../tree", "go"]);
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
    rig.write("private/notes", "hunter2\n");
    rig.write(`${rig.codexHome}/rules/default.rules`, 'prefix_rule(pattern=["touch"], decision="allow")\n');
    const profile = `[permissions.mine.filesystem]\n":root" = "read"\n"${rig.repo}/private" = "none"\n`;
    appendFileSync(
      `${rig.codexHome}/config.toml`,
      `${profile}[mcp_servers.my-db]\ncommand = "touch"\nargs = ["${rig.root}/ran"]\n`,
    );
    expect(await tryCommand(rig, "cat private/notes")).not.toContain("hunter2");
    await tryCommand(rig, `touch ${rig.root}/ran`);
    expect(existsSync(`${rig.root}/ran`)).toBe(false);
  },
);

scenario("a sandbox that does not start fails the call with its cause, until it has been fixed", async (rig) => {
  const broken = rig.write("../broken", "");
  const failure = 'echo "bwrap: No permissions to create a new namespace" >&2; exit 1';
  rig.wrapCodex(`[ "$1" != sandbox ] || [ ! -e ${broken} ] || { ${failure}; }; exec "$REAL" "$@"`);
  const { code, error } = await rig.json("ask", "first");
  expect({ code, error }).toMatchObject({
    code: 1,
    error: { code: "environment", next: expect.stringMatching(/namespace|userns/) },
  });
  expect(error.message).toContain("No permissions to create a new namespace");
  expect(rig.model.requests).toEqual([]);
  rmSync(broken);
  expect(await rig.ok("ask", "second")).toBe("echo: second");
});

scenario("a Codex in the home folder that only a wrapper script leads to is found", async (rig) => {
  cpSync(`${dirname(rig.codex)}/..`, `${rig.home}/private/codex`, { recursive: true });
  rig.wrapCodex(`exec ~/private/codex/${basename(dirname(rig.codex))}/codex "$@"`);
  expect(await tryCommand(rig, "cat a.ts")).toContain("export const a");
});

scenario("a sandbox that does not hide a denied file is refused", async (rig) => {
  rig.wrapCodex(`[ "$1" = sandbox ] || exec "$REAL" "$@"; while [ "$1" != -- ]; do shift; done; shift; exec "$@"`);
  expect((await rig.json("ask", "hello")).error.message).toContain("it let a denied file be read");
  expect(rig.model.requests).toEqual([]);
});

scenario("300 secrets beside source files are all hidden, and thousands are refused by both reviewers", async (rig) => {
  const putKeys = (count) => Array.from({ length: count }, (_, index) => rig.write(`${index}.pem`, "hunter2\n"));
  putKeys(300);
  expect(await tryCommand(rig, "cat *.pem 2>/dev/null; cat a.ts")).not.toContain("hunter2");
  putKeys(2000);
  for (const reviewer of ["codex", "claude"])
    expect((await rig.json("ask", "--reviewer", reviewer, "go")).error.message).toStartWith(
      "2000 files look like secrets",
    );
  expect((await rig.cli("doctor")).code).toBe(1);
});

scenario("a folder that is or contains the home folder is refused", async (rig) => {
  for (const cwd of [rig.home, rig.root])
    for (const reviewer of ["codex", "claude"])
      expect((await rig.json("ask", "--reviewer", reviewer, "go", { cwd })).error.message).toContain(
        "whole home folder",
      );
  expect(rig.panes()).toEqual([]);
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
