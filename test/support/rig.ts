// One world for one test: its own HOME, tmux server, repository and scripted model, and nothing from ours.
import { appendFileSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { signIn } from "./account.ts";
import { ScriptedModel } from "./model.ts";
import { BWRAP, codexBinary, EXECUTABLE, GIT, SHELL, TMPDIR, TMUX } from "./programs.ts";
import { World } from "./world.ts";

const NO_SERVER = /^(no server running|server exited|no current target|error connecting .*No such file)/;

export class Rig extends World {
  codexHome = join(this.home, ".codex");
  model = new ScriptedModel();
  #children = new Set();

  /**
   * `config` goes at the top of Codex's config.toml, and `rc` at the end of the shell's rc file. With `signedIn`, Codex
   * has a made-up ChatGPT account in place of a custom provider.
   */
  constructor({ config = "", rc = "", trusted = true, signedIn = false, shell = SHELL, codex = codexBinary() } = {}) {
    super();
    this.codex = codex;
    this.env = {
      HOME: this.home,
      PATH: `${this.root}/bin:/usr/bin:/bin`,
      SHELL: shell,
      LANG: "C.UTF-8",
      TERM: "xterm-256color",
      TMUX_TMPDIR: this.root,
      ...(TMPDIR && { TMPDIR }),
      GIT_CONFIG_NOSYSTEM: "1",
      // A closed port, so that nothing Codex fetches by itself leaves the machine.
      HTTPS_PROXY: "http://127.0.0.1:9",
      HTTP_PROXY: "http://127.0.0.1:9",
      NO_PROXY: "127.0.0.1",
    };
    this.#link(TMUX, "bin/tmux");
    this.#link(GIT, "bin/git");
    if (BWRAP) this.#link(BWRAP, "bin/bwrap");
    this.#link(EXECUTABLE, "bin/codex-pane");
    this.#link(codex, "home/tools/codex");
    this.writeRc(rc);
    this.write(`${this.codexHome}/config.toml`, signedIn ? `${config}\n${signIn(this)}` : this.codexConfig(config));
    this.repo = this.makeRepo("repo", { trusted });
  }

  /** As with a version manager, only an interactive shell finds Codex. */
  writeRc(extra) {
    const posix = `export PATH="$HOME/tools:${this.env.PATH}"\n${extra}\n`;
    this.write(`${this.home}/.bash_profile`, 'case $- in *i*) . "$HOME/.bashrc" ;; esac\n');
    this.write(`${this.home}/.bashrc`, posix);
    this.write(`${this.home}/.zshrc`, posix);
    this.write(
      `${this.home}/.config/fish/config.fish`,
      `if status is-interactive\nset -gx PATH $HOME/tools $PATH\n${extra}\nend\n`,
    );
    // Else fish parses every man page in the background.
    for (const folder of [".local/share", ".cache"])
      mkdirSync(`${this.home}/${folder}/fish/generated_completions`, { recursive: true });
  }

  codexConfig(extra = "") {
    return `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
${extra}
[features]
plugins = false
apps = false
[analytics]
enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "${this.model.url}"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
stream_idle_timeout_ms = 3600000
`;
  }

  makeRepo(name, { trusted = true, commit = true } = {}) {
    const repo = super.makeRepo(name, { commit });
    if (trusted)
      appendFileSync(`${this.codexHome}/config.toml`, `[projects.${JSON.stringify(repo)}]\ntrust_level = "trusted"\n`);
    return repo;
  }

  /** Puts a shell script in the place of Codex's terminal. The checks before a launch still go to the real Codex. */
  wrapTerminal(script) {
    this.wrapCodex(`case $1 in sandbox | --version) exec "$REAL" "$@" ;; esac\n${script}`);
  }

  /** Puts a shell script in Codex's place. It finds the real one in $REAL. */
  wrapCodex(script) {
    rmSync(`${this.home}/tools/codex`);
    this.write(`${this.home}/tools/codex`, `#!/bin/sh\nREAL='${this.codex}'\n${script}\n`, 0o755);
  }

  /** Runs a script before each of the executable's tmux calls that has these words. `$REAL` is tmux. */
  beforeTmux(words, script) {
    const wrapper = `#!/bin/sh\nREAL='${TMUX}'\ncase "$*" in *${words}*) ${script} ;; esac\nexec "$REAL" "$@"\n`;
    rmSync(`${this.root}/bin/tmux`);
    this.write(`${this.root}/bin/tmux`, wrapper, 0o755);
  }

  /** It throws if tmux fails, unless that is for there being no server. */
  tmux(...args) {
    const { success, stdout, stderr } = Bun.spawnSync([TMUX, "-u", ...args], { env: this.env, cwd: this.root });
    if (!success && !NO_SERVER.test(stderr)) throw new Error(`tmux ${args.join(" ")}: ${stderr}`);
    return stdout.toString().trimEnd();
  }

  format(pane, format) {
    return this.tmux("display-message", "-p", "-t", pane, format);
  }

  panes() {
    return this.tmux("list-panes", "-a", "-F", "#{pane_id}").split("\n").filter(Boolean);
  }

  screen(pane) {
    return this.tmux("capture-pane", "-p", "-t", pane);
  }

  /** A session of the user's, whose one pane echoes what it is sent. */
  userPane(session, width = 80, command = "cat") {
    const flags = ["-d", "-P", "-F", "#{pane_id}", "-x", String(width), "-y", "50"];
    const pane = this.tmux("new-session", ...flags, "-s", session, "/bin/sh", "-c", command);
    // Tmux 3.2a ignores the size of a server's first session.
    this.tmux("resize-window", "-t", pane, "-x", String(width), "-y", "50");
    return pane;
  }

  /** The variables of a process that runs in the pane. */
  inside(pane) {
    return { TMUX: this.format(pane, "#{socket_path},#{pid},0"), TMUX_PANE: pane };
  }

  editTag(pane, name, change) {
    const tag = JSON.parse(Buffer.from(this.format(pane, `#{@cwc_${name}}`), "base64url"));
    this.tmux(
      "set-option",
      "-p",
      "-t",
      pane,
      `@cwc_${name}`,
      Buffer.from(JSON.stringify(change(tag))).toString("base64url"),
    );
  }

  /** Types as a person would. */
  type(pane, text, ...keys) {
    this.tmux("set-buffer", "-b", "person", "--", text, ";", "paste-buffer", "-p", "-d", "-b", "person", "-t", pane);
    if (keys.length > 0) this.tmux("send-keys", "-t", pane, ...keys);
  }

  /** Sends a message that never reaches Codex, and runs `meanwhile` while `send` waits for its turn to start. */
  async loseMessage(pane, meanwhile) {
    // Tmux wakes a pane's own process when it stops, so the terminal's input is switched off in its place.
    this.tmux("select-pane", "-d", "-t", pane);
    const earlier = this.format(pane, "#{@cwc_turn}");
    const sending = this.cli("send", pane, "lost");
    await this.until(() => this.format(pane, "#{@cwc_turn}") !== earlier);
    await meanwhile();
    await sending;
  }

  /** Draws on the pane as its process would, at the place that the escape sequence `move` leads to. */
  async draw(pane, move, text) {
    this.write(this.format(pane, "#{pane_tty}"), `\x1b7${move}${text}\x1b8`);
    await this.untilScreen(pane, text);
  }

  /** A process that has died and is not yet reaped does not count. */
  isLiving(pid) {
    return /^[^Z]/.test(this.sh(`ps -o stat= -p ${pid} || true`).trim());
  }

  async killCodex(pane) {
    process.kill(Number(this.format(pane, "#{pane_pid}")), "SIGKILL");
    await this.until(() => this.format(pane, "#{pane_dead}") === "1");
  }

  async killServer() {
    const socket = this.format("", "#{socket_path}");
    this.tmux("kill-server");
    await this.until(() => /no server/.test(Bun.spawnSync([TMUX, "-S", socket, "ls"], { env: this.env }).stderr));
  }

  /** What Codex says was in force for the newest log's last turn. */
  loggedSettings() {
    return Bun.JSONL.parse(this.read(this.logs().at(-1))).findLast(({ type }) => type === "turn_context").payload;
  }

  /** The Codex homes that the executable has made. */
  homes() {
    const markers = new Bun.Glob(".local/state/codex-pane/homes/[0-9a-f]*/codex-pane.json");
    return [...markers.scanSync({ cwd: this.home, dot: true, absolute: true })].map(dirname);
  }

  /** The session logs in those homes and in the user's, oldest first. */
  logs() {
    return [this.codexHome, ...this.homes()]
      .flatMap((home) => [...new Bun.Glob("sessions/**/*.jsonl").scanSync({ cwd: home, absolute: true })])
      .sort((a, b) => basename(a).localeCompare(basename(b)));
  }

  /** Runs any program. The promise has `child`, `stdoutSoFar` and `stderrSoFar`, for a test that acts while it runs. */
  spawn(argv, { env, cwd = this.repo, stdin, detached } = {}) {
    const child = Bun.spawn(argv, {
      cwd,
      detached,
      env: { ...this.env, ...env },
      stdin: stdin === undefined ? "pipe" : Buffer.from(stdin),
      stderr: "pipe",
    });
    this.#children.add(child);
    const output = { stdout: "", stderr: "" };
    const collect = async (name) => {
      for await (const text of child[name].pipeThrough(new TextDecoderStream("utf-8", { ignoreBOM: true })))
        output[name] += text;
    };
    const result = Promise.all([child.exited, collect("stdout"), collect("stderr")]).then(([code]) => {
      this.#children.delete(child);
      return { code, ...output };
    });
    return Object.assign(result, { child, stdoutSoFar: () => output.stdout, stderrSoFar: () => output.stderr });
  }

  /** Runs codex-pane, with a last argument that is an object as options. Its stdin is an open, silent pipe. */
  cli(...args) {
    const options = typeof args.at(-1) === "object" ? args.pop() : {};
    return this.spawn(["codex-pane", ...args], options);
  }

  untilScreen(pane, text) {
    return this.until(() => this.screen(pane).includes(text));
  }

  untilState(state) {
    return this.until(async () => (await this.json("status")).state === state);
  }

  untilRequests(count) {
    return this.until(() => this.model.requests.length >= count);
  }

  async [Symbol.asyncDispose]() {
    for (const child of this.#children) child.kill("SIGKILL");
    // A test may have broken the socket's folder on purpose.
    const tmux = (...args) => Bun.spawnSync([TMUX, ...args], { env: this.env }).stdout.toString();
    const pids = tmux("list-panes", "-a", "-F", "#{?pane_dead,,#{pane_pid}}").split("\n").filter(Boolean);
    // Each pane is a process group of its own.
    for (const pid of pids) Bun.spawnSync(["/bin/sh", "-c", `kill -9 -${pid}`]);
    tmux("kill-server");
    this.model.stop();
    this.remove();
  }

  #link(target, path) {
    mkdirSync(dirname(join(this.root, path)), { recursive: true });
    symlinkSync(target, join(this.root, path));
  }
}
