// What Codex's own diagnostics and configuration say, as seen from the login shell that a pane would use.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { listFolder, readText } from "../base/files.ts";
import { asObject, asString } from "../base/json.ts";
import { run } from "../base/run.ts";
import { callerHome, throughLoginShell } from "./launch.ts";

const PROBE_MS = 30_000;
const MARK = "@@codex-pane";

/** Prints each step's output between marks, since rc files print things too. */
const PROBE = `
[ -z "$1" ] || export CODEX_HOME="$1"
step() { name=$1; shift; printf '\\n${MARK} %s\\n' "$name"; "$@" 2>&1 </dev/null; printf '\\n${MARK} %s\\n' $?; }
step home printf %s "\${CODEX_HOME:-$HOME/.codex}"
step path command -v codex
step version codex --version
step login codex login status
step sandbox codex sandbox -- true
`;

export interface Step {
  ok: boolean;
  output: string;
}

export type Probe = Partial<Record<"home" | "path" | "version" | "login" | "sandbox", Step>> & { shellOutput: string };

export interface CodexConfig {
  /** Undefined for OpenAI's own, and for any other that needs its sign-in. */
  customProvider?: string;
  mcpServers: string[];
  /** The rule files that let some command run outside the sandbox. */
  allowRules: string[];
}

export async function probeCodex(root: string): Promise<Probe> {
  const argv = ["/usr/bin/env", ...throughLoginShell(["/bin/sh", "-c", PROBE, "sh", callerHome() ?? ""])];
  const { stdout, stderr } = await run(argv, { cwd: root, timeout: PROBE_MS, detached: true });
  const steps = stdout.matchAll(new RegExp(`^${MARK} ([a-z]+)\\n(.*?)\\n${MARK} (\\d+)$`, "gms"));
  const entries = [...steps].map(([, name, output = "", code]) => [name, { ok: code === "0", output: output.trim() }]);
  return { ...Object.fromEntries(entries), shellOutput: `${stdout}\n${stderr}`.trim() };
}

export async function readConfig(home: string): Promise<CodexConfig> {
  const file = join(home, "config.toml");
  const config = asObject(existsSync(file) ? Bun.TOML.parse(await readText(file)) : {});
  const profile = asObject(asObject(config.profiles)[asString(config.profile) ?? ""]);
  const provider = asString(profile.model_provider ?? config.model_provider) ?? "openai";
  const needsSignIn =
    provider === "openai" || asObject(asObject(config.model_providers)[provider]).requires_openai_auth === true;
  const servers = Object.entries(asObject(config.mcp_servers)).filter(
    ([, server]) => asObject(server).enabled !== false,
  );
  const rules = listFolder(join(home, "rules")).filter((name) => name.endsWith(".rules"));
  return {
    customProvider: needsSignIn ? undefined : provider,
    mcpServers: servers.map(([name]) => name),
    allowRules: rules
      .map((name) => join(home, "rules", name))
      .filter((path) => allowsSomething(readFileSync(path, "utf8"))),
  };
}

/** A rule allows unless it says otherwise. */
function allowsSomething(rules: string): boolean {
  const calls = rules
    .replace(/^\s*#.*$/gm, "")
    .split(/\bprefix_rule\s*\(/)
    .slice(1);
  return calls.some((call) => !/decision\s*=\s*["'](prompt|forbidden)["']/.test(call));
}
