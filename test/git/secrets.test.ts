// Which paths a reviewer is denied, in real repositories.
import { expect, test } from "bun:test";
import { relative } from "node:path";
import { cleanedConfig } from "../../src/git/credentials.ts";
import { findSecrets } from "../../src/git/secrets.ts";
import { World } from "../support/world.ts";

class Checkouts extends World {
  env = { HOME: this.home, PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  repo = this.makeRepo("repo");

  put(...paths) {
    for (const path of paths) this.write(path, "hunter2\n");
  }

  putKeys(folder, count) {
    for (let index = 0; index < count; index++) this.put(`${folder}/${index}.pem`);
  }

  commit(folder) {
    this.sh("git add -A && git commit -qm more", folder);
  }

  /** The denied paths, from the repository's root. */
  async denied({ from = this.repo, start } = {}) {
    return (await findSecrets(from, start)).map((path) => relative(this.repo, path));
  }

  [Symbol.dispose]() {
    this.remove();
  }
}

function finding(name, body) {
  test(name, async () => {
    using world = new Checkouts();
    await body(world);
  }, 60_000);
}

finding("ignored folders are searched, in any letter case, and source stays readable", async (world) => {
  world.write(".gitignore", "local/\n");
  world.put("Secrets.json", "local/deep/id_rsa_github", "secrets/db_password", ".git/credentials");
  world.put("src/secrets/manager.ts", ".env.example", ".github/workflows/secrets.yml");
  world.write("bin/secrets", "#!/bin/sh\n");
  world.sh("git branch secrets");
  expect(await world.denied()).toEqual([
    ".git/credentials",
    "Secrets.json",
    "local/deep/id_rsa_github",
    "secrets/db_password",
  ]);
});

finding("installed packages are skipped, but not a project that holds its own virtual environment", async (world) => {
  world.put("node_modules/a/test.key", ".venv/lib/python3.11/site-packages/certifi/cacert.pem");
  world.put("conda/conda-meta/history", "conda/ssl/cacert.pem", "vendor/modules.txt", "vendor/x/test.pem");
  world.put("api/pyvenv.cfg", "api/.env", "web/vendor/ours.key");
  expect(await world.denied()).toEqual(["api/.env", "web/vendor/ours.key"]);
});

finding("a link is followed to its target, unless that is nothing, a device or a committed sample", async (world) => {
  world.put("../shared/settings", "../vault/token", ".env.example");
  world.commit();
  world.sh("ln -s ../shared/settings .env; ln -s ../vault secrets; ln -s . ../vault/secrets");
  world.sh("ln -s gone old.pem; ln -s loop.pem loop.pem; ln -s /dev/null .env.ci; ln -s .env.example .env.test");
  expect(await world.denied()).toEqual(["../shared/settings", "../vault/token"]);
});

finding("a pipe is denied without being opened", async (world) => {
  world.sh("mkfifo .env secrets");
  expect(await world.denied()).toEqual([".env", "secrets"]);
});

finding("a committed secret is denied once it has changed, even if git is told not to look", async (world) => {
  world.put(".npmrc", "clé é.pem");
  world.commit();
  expect(await world.denied()).toEqual([]);
  world.write(".npmrc", "hunter2\r\n");
  expect(await world.denied()).toEqual([]);
  world.sh("git update-index --assume-unchanged .npmrc; echo token >>.npmrc");
  expect(await world.denied()).toEqual([".npmrc"]);
});

finding("a secret that was committed after the start is denied", async (world) => {
  const start = world.sh("git rev-parse HEAD");
  world.put(".env");
  world.commit();
  expect(await world.denied({ start })).toEqual([".env"]);
  expect(await world.denied({ start: null })).toEqual([".env"]);
});

finding("an unchanged secret with a filter is denied", async (world) => {
  world.write(".gitattributes", "prod.env filter=git-crypt\n");
  world.put("prod.env", "test.env");
  world.commit();
  expect(await world.denied()).toEqual(["prod.env"]);
});

finding("a worktree is denied the secrets in its git folder, where other worktrees may lie", async (world) => {
  world.sh("git clone -q --bare . ../bare && cd ../bare && git worktree add -q one && git worktree add -q two");
  world.put("../bare/one/.env", "../bare/two/.env", "../bare/credentials");
  const denied = await world.denied({ from: `${world.root}/bare/one` });
  expect(denied).toEqual(["../bare/credentials", "../bare/one/.env", "../bare/two/.env"]);
});

finding("a file of local settings is a secret only if git ignores it", async (world) => {
  world.write(".gitignore", "*.local\nsettings.local.*\n");
  world.put("db.local", "app/settings.local.js", "shared.local.js", "locale.js");
  expect(await world.denied()).toEqual(["app/settings.local.js", "db.local"]);
});

for (const [place, script, files] of [
  ["no place", "git remote add origin git@example.com:a/b; git remote add b ssh://git@example.com/b", []],
  ["a remote's URL", "git remote add origin https://me:hunter2@example.com/a", ["config"]],
  ["a remote's user name", "git remote add origin https://hunter2@example.com/a", ["config"]],
  ["a header", "git config http.extraHeader 'AUTHORIZATION: basic hunter2'", ["config"]],
  ["a rewritten URL", "git config url.https://hunter2@example.com/.insteadOf gh:", ["config"]],
  ["a helper", "git config credential.helper '!echo password=hunter2'", ["config"]],
  [
    "an included file",
    "git config include.path more; git config -f .git/more github.token hunter2",
    ["config", "more"],
  ],
  ...["[include] path = more", "[include]\npath = more ; my tokens", '[include]\npath = "more" # my tokens'].map(
    (text) => [
      `a file that is included by ${JSON.stringify(text)}`,
      `echo '${text}' >>.git/config; git config -f .git/more github.token hunter2`,
      ["config", "more"],
    ],
  ),
  ["a worktree's config", "git config -f .git/config.worktree a.token hunter2", ["config", "config.worktree"]],
  ["the reflog", "echo 'pull https://me:hunter2@example.com/a' >>.git/logs/HEAD", ["logs"]],
]) {
  finding(`a credential in ${place} hides ${files.join(" and ") || "nothing"} of the git folder`, async (world) => {
    world.sh(script);
    expect(await world.denied()).toEqual(files.map((file) => `.git/${file}`));
    expect(cleanedConfig(`${world.repo}/.git`, `${world.repo}/.git`)).not.toContain("hunter2");
  });
}

finding("a submodule is compared with the commit that is pinned, and a nested repository with none", async (world) => {
  for (const name of ["library", "repo/nested"]) {
    const folder = world.makeRepo(name);
    world.put(`${folder}/.npmrc`);
    world.commit(folder);
  }
  world.sh("git -c protocol.file.allow=always submodule add -q ../library && git commit -qm library");
  world.put("library/.env");
  expect(await world.denied()).toEqual(["library/.env", "nested/.npmrc"]);
});

finding("outside git, and before the first commit, every secret is denied", async (world) => {
  world.makeRepo("new", { commit: false });
  world.put("../new/.env", "../plain/.env");
  expect(await world.denied({ from: `${world.root}/new` })).toEqual(["../new/.env"]);
  expect(await world.denied({ from: `${world.root}/plain` })).toEqual(["../plain/.env"]);
});

finding("the deepest folder with many secrets is denied whole, unless a review may need its source", async (world) => {
  world.write(".gitignore", "out/\n");
  world.putKeys("data/certs", 2500);
  world.putKeys("out", 30);
  world.putKeys("tools", 30);
  world.put("data/.env", "data/rows.csv", "out/built.js", "tools/make.sh");
  const denied = await world.denied();
  expect(denied.filter((path) => !path.startsWith("tools"))).toEqual(["data/.env", "data/certs", "out"]);
  expect(denied.filter((path) => path.startsWith("tools/"))).toHaveLength(30);
});

finding("300 secrets beside source files are all denied, and thousands are refused", async (world) => {
  world.putKeys("a", 300);
  world.put("a/make.sh");
  expect(await world.denied()).toHaveLength(300);
  world.putKeys("a", 2500);
  const { problem } = await findSecrets(world.repo).catch((error) => error);
  expect(problem).toEqual({ cause: "too-many-secrets", count: 2500, folders: [`${world.repo}/a`] });
});
