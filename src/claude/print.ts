// Claude Code in print mode, with tools that only read.
import { readFileSync } from "node:fs";
import { extname } from "node:path";
import { AS_IF_IN_TMUX, REVIEWER_VARIABLE, throughLoginShell } from "../base/login-shell.ts";
import { run } from "../base/run.ts";
import { HOME_SECRETS } from "../base/secrets.ts";
import { quote, shellLine } from "../base/shell.ts";
import { PROBE_MS } from "../base/timings.ts";

export const CLAUDE_EFFORTS = ["low", "medium", "high", "xhigh", "max"];

export interface PrintSettings {
  root: string;
  session: string;
  isResumed: boolean;
  /** Another folder that it may read. */
  folder?: string;
  /** The checkout's secrets. */
  denied: string[];
  model?: string;
  effort?: string;
}

/** What tells Claude Code that it runs inside another. */
const NESTING_VARIABLES = "CLAUDECODE CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_SESSION_ID CLAUDE_CODE_SSE_PORT TMUX";

/** The command for one turn. It reads `input` and writes `output`, since nobody may be there when it ends. */
export function printCommand(settings: PrintSettings, input: string, output: string): string[] {
  const { root, session, isResumed, folder, model, effort } = settings;
  const argv = [
    "claude",
    "--print",
    isResumed ? "--resume" : "--session-id",
    session,
    // No hooks, plugins, skills or MCP servers: neither the user's, nor the repository's, nor ours.
    "--safe-mode",
    "--restricted",
    "--strict-mcp-config",
    "--tools=Read,Grep,Glob",
    "--permission-mode=dontAsk",
    `--settings=${JSON.stringify({ permissions: { deny: secretRules(settings.denied) } })}`,
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--verbose",
    ...(folder ? [`--add-dir=${folder}`] : []),
    ...(model ? [`--model=${model}`] : []),
    ...(effort ? [`--effort=${effort}`] : []),
  ];
  const script = `cd ${quote(root)} && unset ${NESTING_VARIABLES} && exec ${shellLine(argv)} <${quote(input)} >${quote(output)}`;
  return throughLoginShell("claude", script, { ...AS_IF_IN_TMUX, [REVIEWER_VARIABLE]: "1" });
}

export function printInput(text: string, images: string[]): string {
  const attached = images.map((file) => {
    const type = `image/${extname(file).slice(1).toLowerCase().replace("jpg", "jpeg")}`;
    return { type: "image", source: { type: "base64", media_type: type, data: readFileSync(file, "base64") } };
  });
  return `${JSON.stringify({ type: "user", message: { role: "user", content: [...attached, { type: "text", text }] } })}\n`;
}

/** Its version if the login shell finds it, and whether it is signed in. No model is called. */
export async function probeClaude(root: string): Promise<{ version?: string; isSignedIn: boolean }> {
  const argv = throughLoginShell("claude", "claude --version && claude auth status", AS_IF_IN_TMUX);
  const { stdout } = await run(argv, { cwd: root, timeout: PROBE_MS, detached: true });
  return { version: /(\d+\.\d+\.\d+) \(Claude Code\)/.exec(stdout)?.[1], isSignedIn: /"loggedIn": *true/.test(stdout) };
}

/** `//` begins an absolute path. A rule is a pattern in parentheses, so `?` stands for what would mean something there. */
function secretRules(denied: string[]): string[] {
  const patterns = denied.map((path) => `/${path.replace(/[*[\]{}()\\\n]|\s$/g, "?")}`);
  return [
    ...patterns.map((pattern) => `Read(${pattern})`),
    ...HOME_SECRETS.flatMap((path) => [`Read(~/${path})`, `Read(~/${path}/**)`]),
  ];
}
