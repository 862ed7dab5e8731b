// Which paths a sandbox is given, worked out in a made-up home folder by a process of its own.
import { expect, test } from "bun:test";
import { findObstacle } from "../../src/codex/host.ts";
import { ROOT } from "../support/programs.ts";
import { World } from "../support/world.ts";

/** Makes the files, runs the script in the home folder, and returns the rules with paths from the world's root. */
function rulesFor({ files, script = ":", path = "", isMac = false }) {
  const world = new World();
  try {
    world.env = { HOME: world.home, PATH: process.env.PATH, BUN_RUNTIME_TRANSPILER_CACHE_PATH: "0" };
    world.repo = `${world.home}/code/app`;
    for (const file of ["code/app/a.ts", ...files.split(" ")]) world.write(`${world.home}/${file}`, "", 0o755);
    world.sh(script, world.home);
    const program = `import { fileRulesFor } from "${ROOT}/src/sandbox/access/file-rules.ts";
import { toolchainPaths } from "${ROOT}/src/sandbox/access/toolchains.ts";
const others = toolchainPaths("${world.repo}", { PATH: "${path.replaceAll("~", world.home)}" });
const wanted = { repository: ["${world.repo}"], others, secrets: [], privateFolders: [] };
console.log(JSON.stringify(fileRulesFor(wanted, ${isMac})));`;
    const rules = JSON.parse(Bun.spawnSync([process.execPath, "-e", program], { env: world.env, cwd: "/" }).stdout);
    const inHome = (paths) =>
      paths.filter((each) => each.startsWith(world.home)).map((each) => each.slice(world.home.length + 1));
    return { readable: inHome(rules.readable).filter((each) => each !== "code/app"), denied: inHome(rules.denied) };
  } finally {
    world.remove();
  }
}

test.each([
  [
    "a folder on PATH, and not the one above it",
    { files: ".fly/bin/fly .fly/config.yml", path: "~/.fly/bin" },
    [".fly/bin"],
  ],
  ["an installation with libraries", { files: "node/bin/node node/lib/a", path: "~/node/bin" }, ["node"]],
  [
    "only the libraries of ~/.local",
    { files: ".local/bin/a .local/lib/a .local/share/a", path: "~/.local/bin" },
    [".local/bin", ".local/lib"],
  ],
  ["only the libraries of the home folder", { files: "bin/a lib/a notes", path: "~/bin:~" }, ["bin", "lib"]],
  [
    "Go's modules, and not the user's projects",
    { files: "go/bin/a go/pkg/mod/a go/src/a", path: "~/go/bin" },
    ["go/bin", "go/pkg/mod"],
  ],
  [
    "no more of another repository than its folder on PATH",
    { files: "tool/bin/a tool/lib/a tool/.git/HEAD", path: "~/tool/bin" },
    ["tool/bin"],
  ],
  [
    "the installation that a link leads to",
    { files: "bin/b pipx/a/bin/a pipx/a/lib/a", script: "ln -s ../pipx/a/bin/a bin", path: "~/bin" },
    ["bin", "pipx/a"],
  ],
  [
    "nothing by a link in the checkout",
    {
      files: "notes",
      script: "mkdir code/app/bin; ln -s ~/notes code/app/bin; ln -s ~ code/app/node_modules",
      path: "~/code/app/bin",
    },
    [],
  ],
  ["the packages above the checkout", { files: "code/node_modules/a code/other/a" }, ["code/node_modules"]],
  [
    "the Python that an environment names",
    {
      files: "py/bin/python3 py/lib/a",
      script: 'mkdir code/app/.venv; printf "home = $HOME/py/bin\\r\\n" >code/app/.venv/pyvenv.cfg',
    },
    ["py"],
  ],
  [
    "nothing else that an environment names",
    {
      files: "mail/bin/a mail/lib/a",
      script: 'mkdir code/app/.venv; echo "home = $HOME/mail/bin" >code/app/.venv/pyvenv.cfg',
    },
    [],
  ],
])("the sandbox can read %s", (_, world, readable) => {
  expect(rulesFor(world).readable).toEqual(readable);
});

test("a secret in a toolchain is denied under each name by which the toolchain is mounted", () => {
  const world = {
    files: "real/bin/a real/lib/a real/credentials",
    script: "ln -s real current; ln -s real/bin other",
    path: "~/current/bin",
  };
  expect(rulesFor(world)).toEqual({
    readable: ["current", "real"],
    denied: ["current/credentials", "real/credentials"],
  });
});

test("on a Mac, each entry that leads to nothing wanted is denied, unless it is a link", () => {
  const world = {
    files: ".fly/bin/fly .fly/config.yml code/other/a notes",
    script: "ln -s code/app link",
    path: "~/.fly/bin",
  };
  expect(rulesFor({ ...world, isMac: true }).denied).toEqual([".fly/config.yml", ".gitconfig", "code/other", "notes"]);
});

test.each([
  [
    "bwrap: setting up uid map: Permission denied",
    { "/proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1\n" },
    "apparmor",
  ],
  ["bwrap: No permissions to create a new namespace", { "/.dockerenv": "" }, "container"],
  ["bwrap: No permissions to create a new namespace", {}, "no-user-namespaces"],
  ["anything", { "/proc/sys/kernel/osrelease": "4.4.0-19041-Microsoft" }, "wsl-1"],
  ["anything", { "/proc/sys/kernel/osrelease": "5.15.90.1-microsoft-standard-WSL2", "/.dockerenv": "" }, "unknown"],
  ["sandbox-exec: sandbox_apply: Operation not permitted", {}, "nested-on-mac"],
])("%p on a machine with %j has the cause %s", (quote, files, obstacle) => {
  expect(findObstacle(quote, (path) => files[path])).toBe(obstacle);
});
