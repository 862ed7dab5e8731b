// What Codex says of itself, as seen from the login shell that a pane would use.
import { AS_IF_IN_TMUX, throughLoginShell } from "../base/login-shell.ts";
import { run } from "../base/run.ts";
import { quote } from "../base/shell.ts";
import { PROBE_MS } from "../base/timings.ts";
import { chosenHome } from "./config.ts";
import { readVersion } from "./versions.ts";

const QUESTIONS = {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: this is shell
  home: 'printf %s "${CODEX_HOME:-$HOME/.codex}"',
  path: "command -v codex",
  version: "codex --version",
};
export type Question = keyof typeof QUESTIONS;
export type Probe = Partial<Record<Question, { ok: boolean; output: string }>>;

/** Each answer is printed between marks, since rc files print things too. */
const ANSWER = /^@@codex-pane ([a-z]+)\n(.*?)\n@@codex-pane (\d+)$/gms;

export async function probeCodex(root: string, questions: Question[]): Promise<Probe> {
  const home = chosenHome();
  const steps = questions.map(
    (name) =>
      `printf '\\n@@codex-pane ${name}\\n'; { ${QUESTIONS[name]}; } 2>&1 </dev/null; printf '\\n@@codex-pane %s\\n' $?`,
  );
  const script = [...(home ? [`export CODEX_HOME=${quote(home)}`] : []), ...steps].join("; ");
  const { stdout } = await run(throughLoginShell("codex", script, AS_IF_IN_TMUX), {
    cwd: root,
    timeout: PROBE_MS,
    detached: true,
  });
  const answers = stdout
    .matchAll(ANSWER)
    .map(([, name, output = "", code]) => [name, { ok: code === "0", output: output.trim() }]);
  return Object.fromEntries(answers);
}

export function versionIn({ version }: Probe): string | undefined {
  return version?.ok ? readVersion(version.output) : undefined;
}
