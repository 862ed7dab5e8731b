import { run } from "../base/run.ts";
import { quote } from "../base/shell.ts";
import { tmux } from "./run.ts";
import type { Command } from "./syntax.ts";

/** Our pane options, each stored as `@cwc_<name>`. */
const TAG_NAMES = ["role", "repo", "launched_by", "baseline", "home", "launch", "turn", "stage", "write"] as const;

export type Tags = Record<(typeof TAG_NAMES)[number], string>;

export interface Pane {
  id: string;
  pid: number;
  dead: boolean;
  /** The name of the process in the foreground. */
  command: string;
  tty: string;
  title: string;
  cursor: { x: number; y: number; shown: boolean };
  /** Rows that have scrolled off the screen. The alternate screen keeps none. */
  scrolled: number;
  socket: string;
  /** Empty where unset. */
  tags: Tags;
}

export interface Snapshot extends Pane {
  /** The visible rows, with their styles as escape sequences. */
  screen: string;
}

export interface Listed extends Pick<Pane, "id" | "dead"> {
  tags: Pick<Tags, "repo" | "launch">;
}

const VARIABLES = [
  ...["pane_id", "pane_pid", "pane_dead", "pane_current_command", "pane_tty", "pane_title"],
  ...["cursor_x", "cursor_y", "cursor_flag", "?alternate_on,0,#{history_size}", "socket_path"],
  ...TAG_NAMES.map((name) => `@cwc_${name}`),
];

// Paths and titles can hold any character, so the separators are ones that nobody could have foreseen.
const FIELD_END = `<${Math.random().toString(36).slice(2, 9)}>`;
const PANE_END = `${FIELD_END}.\n`;

/** A pane's state and screen at one instant, or undefined if there is no such pane. */
export async function snapshot(target: string): Promise<Snapshot | undefined> {
  const output = await tmux([
    ["display-message", "-p", "-t", target, formatOf(VARIABLES)],
    ["capture-pane", "-p", "-e", "-t", target],
  ]);
  const [state, screen] = output?.split(PANE_END) ?? [];
  return state && screen !== undefined ? { ...parsePane(state), screen } : undefined;
}

/** Every pane that is tagged as a Codex pane, by us or by the script. Only a few fields, since there may be many. */
export async function listTaggedPanes(): Promise<Listed[]> {
  const format = formatOf(["pane_id", "pane_dead", "@cwc_repo", "@cwc_launch"]);
  const output = await tmux([["list-panes", "-a", "-f", "#{==:#{@cwc_role},codex}", "-F", format]]);
  // A window that is linked into several sessions is listed once for each.
  return [...new Set(output?.split(PANE_END).filter(Boolean))].map((record) => {
    const [id = "", dead, repo = "", launch = ""] = record.split(FIELD_END);
    return { id, dead: dead === "1", tags: { repo: unescaped(repo), launch } };
  });
}

/** The screen and some scrollback as plain text, or undefined if there is no such pane. */
export async function captureText(target: string, rowsAbove: number): Promise<string | undefined> {
  const start = `-${Math.min(rowsAbove, 2 ** 31 - 1)}`;
  const text = await tmux([["capture-pane", "-p", "-J", "-S", start, "-t", target]]);
  return text?.replace(/ +$/gm, "").trimEnd();
}

/** The rows that have scrolled off the screen, with their styles. */
export async function scrollback(pane: Pane): Promise<string> {
  return (await tmux([["capture-pane", "-p", "-e", "-S", "-", "-E", "-1", "-t", pane.id]])) ?? "";
}

/** The names of the living processes in the pane's foreground; tmux knows only their leader. */
export async function foregroundProcesses(pane: Pane): Promise<string[]> {
  if (!Bun.which("ps")) return [];
  const { stdout } = await run(["ps", "-t", pane.tty.replace("/dev/", ""), "-o", "stat=", "-o", "vsz=", "-o", "comm="]);
  // One that is dying, or dead and not yet reaped, is still listed, but has no memory.
  return [...stdout.matchAll(/^\S*\+\S*\s+[1-9]\d*\s+(.+)$/gm)].map(([, name = ""]) => name);
}

/** The pane that this process runs in, if any. */
export function callerPane(): string | undefined {
  return (process.env.TMUX && process.env.TMUX_PANE) || undefined;
}

export function attachCommand(pane: Pane): string {
  return `tmux -S ${quote(pane.socket)} ${callerPane() ? "switch-client" : "attach"} -t ${pane.id}`;
}

/** A line of shell by which a process tags the pane that it runs in. `program` and `value` are shell words. */
export function tagOwnPane(program: string, name: keyof Tags, value: string): string {
  return `${program} set-option -p -t "$TMUX_PANE" @cwc_${name} ${value}`;
}

export function setTags(target: string, tags: Partial<Tags>): Command[] {
  return Object.entries(tags).map(([name, value]) => ["set-option", "-p", "-t", target, `@cwc_${name}`, value]);
}

function formatOf(variables: string[]): string {
  return variables.map((name) => `#{${name}}`).join(FIELD_END) + PANE_END.trimEnd();
}

/** Tmux 3.4 prints `$` as `\$`. */
function unescaped(value: string): string {
  return value.replace(/\\\$(?=[\w{])/g, "$");
}

function parsePane(record: string): Pane {
  const [id = "", pid, dead, command = "", tty = "", title = "", x, y, shown, scrolled, socket = "", ...values] =
    record.split(FIELD_END);
  const tags = TAG_NAMES.map((name, index) => [name, unescaped(values[index] ?? "")]);
  return {
    id,
    pid: Number(pid),
    dead: dead === "1",
    command,
    tty,
    title,
    cursor: { x: Number(x), y: Number(y), shown: shown === "1" },
    scrolled: Number(scrolled),
    socket,
    tags: Object.fromEntries(tags) as Tags,
  };
}
