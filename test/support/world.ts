// What every rig has: a folder with a HOME and repositories. A subclass gives `env`, `repo` and `cli`.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { workFolder } from "../../src/codex/folders.ts";

const PATIENCE_MS = 60_000;

export class World {
  /** Codex warns of a HOME under /tmp, and a socket's path must be short. */
  constructor(parent = "/var/tmp") {
    this.root = realpathSync(mkdtempSync(join(parent, "cwc-")));
    this.home = join(this.root, "home");
    const settings = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n";
    this.write(`${this.home}/.gitconfig`, `${settings}[maintenance]\nauto = false\n`);
  }

  makeRepo(name, { commit = true } = {}) {
    const repo = join(this.root, name);
    this.write(`${repo}/a.ts`, "export const a = 1;\nexport const b = 2;\n");
    this.sh(`git init -q${commit ? " && git add . && git commit -qm first" : ""}`, repo);
    return repo;
  }

  /** Paths are relative to the repository. */
  write(path, content, mode) {
    const file = resolve(this.repo ?? this.root, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { mode });
    return file;
  }

  read(path) {
    return readFileSync(resolve(this.repo, path), "utf8");
  }

  sh(script, cwd = this.repo) {
    const { exitCode, stdout, stderr } = Bun.spawnSync(["/bin/sh", "-c", script], { cwd, env: this.env });
    if (exitCode !== 0) throw new Error(`${script}: ${stderr}`);
    return stdout.toString().trimEnd();
  }

  /** The JSON that the command prints, with its exit code as `code`. */
  async json(command, ...args) {
    const { code, stdout } = await this.cli(command, "--json", ...args);
    return { code, ...JSON.parse(stdout) };
  }

  /** The output of a command that must succeed. */
  async ok(...args) {
    const { code, stdout, stderr } = await this.cli(...args);
    if (code !== 0) throw new Error(`codex-pane ${args[0]} exited ${code}: ${stderr}`);
    return stdout.replace(/\n$/, "");
  }

  async until(condition) {
    for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await Bun.sleep(40)) {
      const value = await condition();
      if (value) return value;
    }
    throw new Error(`never true: ${condition}`);
  }

  /** Where the executable keeps its scratch folders, which is outside the world's own folder. */
  get workFolder() {
    return workFolder(`${this.home}/.local/state/codex-pane`);
  }

  remove() {
    rmSync(this.workFolder, { recursive: true, force: true, maxRetries: 10 });
    rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
  }
}
