import { expect, test } from "bun:test";
import { variablesFor } from "../../src/sandbox/variables.ts";
import { scenario } from "../support/rounds.ts";

const COPY = { original: "/code/app", root: "/scratch/1/app", environments: [] };
const FOLDERS = { temporary: "/scratch/1/tmp", cache: "/lasting" };

test.each([
  ["OPENAI_API_KEY", "x"],
  ["AWS_ACCESS_KEY_ID", "x"],
  ["npm_config__authToken", "x"],
  ["PGPASSWORD", "x"],
  ["MYSQL_PWD", "x"],
  ["GITHUB_PAT", "x"],
  ["SSH_AUTH_SOCK", "/tmp/agent"],
  ["DATABASE_URL", "postgres://me:hunter2@localhost/db"],
  ["REDIS_URL", "redis://:hunter2@localhost"],
  ["MYSQL", "me:hunter2@tcp(localhost)/db"],
  ["ANY_OTHER_NAME", "x"],
  ["HTTPS_PROXY", "http://127.0.0.1:1"],
  ["GOFLAGS", "-ldflags=-X=main.token=hunter2"],
  ["CLAUDECODE", "1"],
  ["CODEX_THREAD_ID", "1"],
  ["GIT_INDEX_FILE", ".git/index"],
  ["CARGO_TARGET_DIR", "/shared/target"],
])("%s is left out", (name, value) => {
  expect(variablesFor(COPY, FOLDERS, { [name]: value })).not.toHaveProperty(name);
});

test.each([
  ["RUSTUP_HOME", "/opt/rustup"],
  ["LC_TIME", "C"],
  ["GOPATH", "/code/application"],
  ["PATH", "/bin:/opt/homebrew/opt/node@20/bin"],
  ["PATH", "/bin:node@20"],
])("%s=%s is kept", (name, value) => {
  expect(variablesFor(COPY, FOLDERS, { [name]: value })[name]).toBe(value);
});

test("a variable that the user has allowed is kept, whatever it holds", () => {
  const inherited = { CODEX_PANE_ALLOW: "/some/path:DATABASE_URL", DATABASE_URL: "postgres://me:test@localhost/db" };
  expect(variablesFor(COPY, FOLDERS, inherited).DATABASE_URL).toBe(inherited.DATABASE_URL);
});

test("a path into the checkout leads into the copy", () => {
  expect(variablesFor(COPY, FOLDERS, { PATH: "/code/app/bin:/bin" }).PATH).toBe("/scratch/1/app/bin:/bin");
});

test("only the caches that go by content last", () => {
  const variables = variablesFor(COPY, FOLDERS, { XDG_CACHE_HOME: "/mine", GOCACHE: "/mine/go" });
  expect(Object.keys(variables).filter((name) => variables[name].startsWith("/lasting"))).toEqual([
    "GOCACHE",
    "CCACHE_DIR",
  ]);
  expect(variables.XDG_CACHE_HOME).toBe("/scratch/1/tmp/cache");
});

scenario("Corepack still finds the package managers that it has fetched", (rig) => {
  rig.write("../home/.cache/node/corepack/lastKnownGood.json", "{}");
  expect(variablesFor(COPY, FOLDERS, rig.env).COREPACK_HOME).toBe(`${rig.home}/.cache/node/corepack`);
});

scenario("Python imports what was installed editable from the copy", (rig) => {
  const inside = ".venv/lib/python3.12/site-packages";
  rig.write(`${inside}/app.pth`, `import sys\r\n${rig.repo}/src\r\n/elsewhere\n${rig.repo}/.venv/src/other\n`);
  rig.write(
    "../poetry/lib/python3.9/site-packages/__editable___flat_1_0_finder.py",
    `MAPPING: dict[str, str] = {'flat': '${rig.repo}/tools/flat'}\n`,
  );
  const copy = { original: rig.repo, root: "/copy", environments: [`${rig.repo}/.venv`] };
  const inherited = { PYTHONPATH: "/mine", VIRTUAL_ENV: `${rig.root}/poetry` };
  expect(variablesFor(copy, FOLDERS, inherited).PYTHONPATH).toBe("/mine:/copy/src:/copy/tools");
});

scenario("Poetry's environment for the checkout is the active one, unless another is", (rig) => {
  // Poetry has given this name to a project in /code/app.
  const cache = process.platform === "darwin" ? "Library/Caches" : ".cache";
  const environment = `${rig.home}/${cache}/pypoetry/virtualenvs/app-MljaA_QE-py3.12`;
  for (const folder of [environment, environment.replace("MljaA_QE", "AAAAAAAA")])
    rig.write(`${folder}/pyvenv.cfg`, "");
  expect(variablesFor(COPY, FOLDERS, rig.env).VIRTUAL_ENV).toBe(environment);
  expect(variablesFor(COPY, FOLDERS, { ...rig.env, VIRTUAL_ENV: "/mine" }).VIRTUAL_ENV).toBe("/mine");
});

test("Java and pip write into the run's own folder", () => {
  expect(
    variablesFor(COPY, FOLDERS, { CODEX_PANE_ALLOW: "JAVA_TOOL_OPTIONS", JAVA_TOOL_OPTIONS: "-Xmx1g" }),
  ).toMatchObject({
    JAVA_TOOL_OPTIONS: '-Xmx1g "-Djava.io.tmpdir=/scratch/1/tmp"',
    PIP_CACHE_DIR: "/scratch/1/tmp/pip",
  });
});
