// Claude Code in print mode, with tools that only read.
import { readFileSync } from "node:fs";
import { extname, join } from "node:path";
import * as v from "valibot";
import { Failure } from "../base/failure.ts";
import { readOwnJson, removeFolder, stateFolder, writePrivately } from "../base/files.ts";
import { AS_IF_IN_TMUX, REVIEWER_VARIABLE, throughLoginShell } from "../base/login-shell.ts";
import { run } from "../base/run.ts";
import { HOME_SECRETS } from "../base/secrets.ts";
import { quote, shellLine } from "../base/shell.ts";
import { PROBE_MS } from "../base/timings.ts";

/** Two files in a turn's folder. The settings may hold keys, so they are on no command line, and go when the turn ends. */
export const SETTINGS = "settings.json";
export const REFUSAL = "refusal.json";
export const NO_KEY = "The apiKeyHelper gives no key.";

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
  /** Claude Code is to take no `@path` in the text for a file, and no `/word` for a command. */
  isVerbatim: boolean;
}

/** What tells Claude Code that it runs inside another. */
const NESTING_VARIABLES = "CLAUDECODE CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_SESSION_ID CLAUDE_CODE_SSE_PORT TMUX";

/** The command for one turn. It reads `input` and writes `output` in the folder `turn`, since nobody may be there when it ends. */
export function printCommand(settings: PrintSettings, turn: string, input: string, output: string): string[] {
  const { root, session, isResumed, folder, model, effort } = settings;
  const argv = [
    "--print",
    isResumed ? "--resume" : "--session-id",
    session,
    "--strict-mcp-config",
    "--tools=Read,Grep,Glob",
    "--permission-mode=dontAsk",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--verbose",
    ...(folder ? [`--add-dir=${folder}`] : []),
    ...(model ? [`--model=${model}`] : []),
    ...(effort ? [`--effort=${effort}`] : []),
  ];
  writeDenials(turn, settings.denied);
  return inCheckout(root, `${callBack(turn)} && exec ${restricted(turn, argv)} <${quote(input)} >${quote(output)}`);
}

export function printInput(text: string, images: string[], isVerbatim: boolean): string {
  const attached = images.map((file) => {
    const type = `image/${extname(file).slice(1).toLowerCase().replace("jpg", "jpeg")}`;
    return { type: "image", source: { type: "base64", media_type: type, data: readFileSync(file, "base64") } };
  });
  const message = { role: "user", content: [...attached, { type: "text", text }] };
  return `${JSON.stringify({ type: "user", message, ...(isVerbatim && { client_composed: true }) })}\n`;
}

export interface ClaudeProbe {
  /** Undefined if the login shell does not find it. */
  version?: string;
  signIn: "works" | "none" | "broken-helper";
}

/** Starts Claude Code with the settings of a turn, and throws as a turn would. No model is called. */
export async function probeClaude(root: string): Promise<ClaudeProbe> {
  const folder = join(stateFolder(), "claude", `probe-${crypto.randomUUID()}`);
  try {
    writeDenials(folder, []);
    const script = `claude --version && ${callBack(folder)} --try-helper && ${restricted(folder, ["auth", "status"])}`;
    const { stdout } = await run(inCheckout(root, script), { timeout: PROBE_MS, detached: true });
    const refusal = refusalIn(folder);
    if (refusal) throw refusal;
    const version = /(\d+\.\d+\.\d+) \(Claude Code\)/.exec(stdout)?.[1];
    if (stdout.includes(NO_KEY)) return { version, signIn: "broken-helper" };
    return { version, signIn: /"loggedIn": *true/.test(stdout) ? "works" : "none" };
  } finally {
    removeFolder(folder);
  }
}

/** Why `start-claude` did not let the turn start, if it did not. */
export function refusalIn(turn: string): Failure | undefined {
  const refusal = v.safeParse(v.object({ file: v.string(), quote: v.string() }), readOwnJson(join(turn, REFUSAL)));
  return refusal.success ? new Failure({ cause: "unparsable-settings", ...refusal.output }) : undefined;
}

function inCheckout(root: string, script: string): string[] {
  const whole = `cd ${quote(root)} && unset ${NESTING_VARIABLES} && ${script}`;
  return throughLoginShell("claude", whole, { ...AS_IF_IN_TMUX, [REVIEWER_VARIABLE]: "1" });
}

function callBack(turn: string): string {
  return shellLine([process.execPath, "start-claude", turn]);
}

/** No hooks, plugins, skills or MCP servers: neither the user's, nor the repository's, nor ours. */
function restricted(turn: string, words: string[]): string {
  return shellLine(["claude", "--safe-mode", "--restricted", `--settings=${join(turn, SETTINGS)}`, ...words]);
}

function writeDenials(turn: string, denied: string[]): void {
  writePrivately(join(turn, SETTINGS), JSON.stringify({ permissions: { deny: secretRules(denied) } }));
}

/** `//` begins an absolute path. A rule is a pattern in parentheses, so `?` stands for what would mean something there. */
export function absolutePattern(path: string): string {
  return `/${path.replace(/[*[\]{}()\\\n]|\s$/g, "?")}`;
}

function secretRules(denied: string[]): string[] {
  const patterns = denied.map(absolutePattern);
  return [
    ...patterns.map((pattern) => `Read(${pattern})`),
    ...HOME_SECRETS.flatMap((path) => [`Read(~/${path})`, `Read(~/${path}/**)`]),
  ];
}
