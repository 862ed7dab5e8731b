// Proofs with toolchains that are installed where people have them: under the home folder, which the sandbox hides.
// Only the matrix runs them, since they fetch the toolchains from conda-forge.
import { existsSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import { $ } from "bun";
import { ROOT } from "../support/programs.ts";
import { CARGO_PROJECT, project } from "../support/projects.ts";

const MICROMAMBA = process.env.CODEX_PANE_TEST_MICROMAMBA;
const PYENV = Bun.which("pyenv") && dirname(dirname(realpathSync(Bun.which("pyenv"))));
const RUSTUP = Bun.which("rustup");

let lastInstall = Promise.resolve();

/** Installs conda-forge's packages into a folder. Installs take turns, since they share a cache. */
function install(folder, ...packages) {
  const flags = ["-q", "-y", "-r", `${ROOT}/.cache/conda`, "--override-channels", "-c", "conda-forge"];
  const create = () =>
    $`${MICROMAMBA} create ${flags} -p ${folder} ${packages}`.env({ ...process.env, HOME: dirname(folder) }).quiet();
  lastInstall = lastInstall.then(create, create);
  return lastInstall;
}

/** Each test starts a server, and checks that its runtime is the one in the home folder. */
const IN_NODE = {
  files: {
    "package.json": { scripts: { test: "node --test" } },
    "add.test.mjs": `import assert from "node:assert";
import { createServer } from "node:http";
import test from "node:test";
import { add } from "./add.mjs";
test("adds", async (t) => {
  assert.ok(process.execPath.startsWith(process.env.HOME));
  const server = createServer((_, response) => response.end(String(add(2, 3)))).listen(0);
  t.after(() => server.close());
  const sum = await (await fetch("http://localhost:" + server.address().port)).text();
  assert.ok(sum === "5", "got " + sum);
});
`,
  },
  file: "add.mjs",
  source: (sum) => `export const add = (a, b) => ${sum};\n`,
};
const IN_PYTHON = {
  files: {
    ".gitignore": ".venv\n__pycache__\n",
    "test_add.py": `import os, sys, unittest
from calc import add
class Add(unittest.TestCase):
    def test_add(self):
        assert sys.base_prefix.startswith(os.environ["HOME"])
        assert add(2, 3) == 5, f"got {add(2, 3)}"
`,
  },
  file: "calc.py",
  source: (sum) => `def add(a, b):\n    return ${sum}\n`,
};
const PYTHON = "python=3.12";

const TOOLCHAINS = {
  "Node in nvm's layout": {
    ...IN_NODE,
    install: ({ home }) => install(`${home}/.nvm/versions/node/v22`, "nodejs=22"),
    exports: 'NVM_DIR="$HOME/.nvm" PATH="$HOME/.nvm/versions/node/v22/bin:$PATH"',
    command: "npm test",
  },
  "pnpm in PNPM_HOME": {
    ...IN_NODE,
    async install({ home }) {
      await install(`${home}/.local/share/pnpm/nodejs/22`, "nodejs=22");
      const pnpm = `${ROOT}/node_modules/@pnpm/exe.${process.platform}-${process.arch}/pnpm`;
      await $`cp ${pnpm} . && ln -s nodejs/22/bin/node .`.cwd(`${home}/.local/share/pnpm`);
    },
    exports: 'PNPM_HOME="$HOME/.local/share/pnpm" PATH="$HOME/.local/share/pnpm:$PATH"',
    command: "pnpm test",
  },
  "Node behind mise's shims": {
    ...IN_NODE,
    async install(rig) {
      await install(`${rig.root}/mise`, "mise");
      await install(`${rig.home}/.local/share/mise/installs/node/22.0.0`, "nodejs=22");
      rig.write(`${rig.home}/.config/mise/config.toml`, '[tools]\nnode = "22.0.0"\n');
      rig.sh(
        "mkdir -p .local/bin && cp ../mise/bin/mise .local/bin && MISE_OFFLINE=1 .local/bin/mise reshim",
        rig.home,
      );
    },
    files: { ...IN_NODE.files, "mise.toml": '[env]\nPROJECT = "calc"\n' },
    exports: 'PATH="$HOME/.local/share/mise/shims:$HOME/.local/bin:$PATH"',
    setUp: () => "mise trust",
    command: "npm test",
  },
  "Python behind pyenv's shims": {
    ...IN_PYTHON,
    skip: !PYENV || !existsSync(`${PYENV}/libexec`),
    async install(rig) {
      await install(`${rig.home}/.pyenv/versions/3.12`, PYTHON);
      const copy = `cp -RP '${PYENV}/bin' '${PYENV}/libexec' '${PYENV}/pyenv.d' .`;
      rig.sh(`${copy} && git init -q && echo 3.12 >version && bin/pyenv rehash`, `${rig.home}/.pyenv`);
    },
    exports: 'PATH="$HOME/.pyenv/shims:$HOME/.pyenv/bin:$PATH"',
    command: "python -m unittest",
  },
  "an environment of uv's": {
    ...IN_PYTHON,
    async install(rig) {
      await install(`${rig.root}/uv`, "uv");
      await install(`${rig.home}/.local/share/uv/python/cpython-3.12`, PYTHON);
      rig.sh("mkdir -p .local/bin && cp ../uv/bin/uv .local/bin", rig.home);
    },
    files: { ...IN_PYTHON.files, "pyproject.toml": '[project]\nname = "calc"\nversion = "1"\n' },
    exports: 'PATH="$HOME/.local/bin:$PATH"',
    // This is the script that installing a package with a command would leave.
    setUp: () => `uv venv -q --offline --python ~/.local/share/uv/python/cpython-3.12/bin/python
printf '#!%s\\nimport os, sys, unittest\\nassert sys.prefix.startswith(os.getcwd())\\nsys.path.append(".")\\nunittest.main(None)\\n' "$PWD/.venv/bin/python" >.venv/bin/check
chmod +x .venv/bin/check`,
    command: "uv run python -c 'import calc' && check",
  },
  "an active conda environment": {
    ...IN_PYTHON,
    install: ({ home }) => install(`${home}/miniforge3/envs/calc`, PYTHON),
    exports: 'CONDA_PREFIX="$HOME/miniforge3/envs/calc" PATH="$HOME/miniforge3/envs/calc/bin:$PATH"',
    command: "python -m unittest",
  },
  "Go in ~/sdk": {
    install: ({ home }) => install(`${home}/sdk/go`, "go-nocgo"),
    exports: 'CGO_ENABLED=0 PATH="$HOME/sdk/go/bin:$HOME/go/bin:$PATH"',
    files: {
      "go.mod": "module calc\n\ngo 1.21\n",
      "add_test.go": `package calc
import ("fmt"; "io"; "net/http"; "net/http/httptest"; "testing")
func TestAdd(t *testing.T) {
  server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, Add(2, 3)) }))
  defer server.Close()
  response, _ := http.Get(server.URL)
  if got, _ := io.ReadAll(response.Body); string(got) != "5" { t.Fatalf("got %s", got) }
}
`,
    },
    file: "add.go",
    source: (sum) => `package calc\nfunc Add(a, b int) int { return ${sum} }\n`,
    command: "go test ./...",
  },
  "Rust behind rustup": {
    skip: !RUSTUP,
    async install(rig) {
      const toolchain = (await $`rustc --print sysroot`.text()).trim();
      const folder = `.rustup/toolchains/${toolchain.split("/").at(-1)}`;
      rig.write(`${rig.home}/.cargo/credentials.toml`, 'token = "made-up"\n');
      rig.sh(
        `set -e; mkdir -p ${folder} .cargo/bin; cp -RP '${toolchain}/bin' '${toolchain}/lib' ${folder}
        cp '${RUSTUP}' .cargo/bin; for name in cargo rustc rustdoc; do ln -s rustup .cargo/bin/$name; done
        printf 'version = "12"\\ndefault_toolchain = "%s"\\n' "$(basename ${folder})" >.rustup/settings.toml`,
        rig.home,
      );
    },
    exports: 'PATH="$HOME/.cargo/bin:$PATH"',
    ...CARGO_PROJECT,
    files: { ...CARGO_PROJECT.files, ".gitignore": "target\n" },
  },
};

for (const [name, toolchain] of MICROMAMBA ? Object.entries(TOOLCHAINS) : [])
  project(name, { programs: [], setUp: () => ":", shows: "got -1", ...toolchain });
