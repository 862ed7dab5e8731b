import type { Context } from "../base/context.ts";
import { run } from "../base/run.ts";
import { quote, shellLine } from "../base/shell.ts";
import { tmux } from "./run.ts";
import type { TmuxCommand } from "./syntax.ts";

/** Our pane options, each stored as `@cwc_<name>`. */
const TAG_NAMES = [
  "role",
  "repo",
  "launched_by",
  "baseline",
  "home",
  "launch",
  "turn",
  "stage",
  "write",
  "given_up",
] as const;

export type Tags = Record<(typeof TAG_NAMES)[number], string>;

export interface Pane {
  id: string;
  /** Tmux 3.8 has none for a dead pane. */
  pid?: number;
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

export interface PaneCapture extends Pane {
  /** The visible rows, with their styles as escape sequences. */
  screen: string;
}

export interface Listed extends Pick<Pane, "id" | "dead"> {
  tags: Pick<Tags, "repo" | "launch">;
}

const VARIABLES = [
  "pane_id",
  "pane_pid",
  "pane_dead",
  "pane_current_command",
  "pane_tty",
  "pane_title",
  "cursor_x",
  "cursor_y",
  "cursor_flag",
  "?alternate_on,0,#{history_size}",
  "socket_path",
  ...TAG_NAMES.map((name) => `@cwc_${name}`),
];

// Paths and titles can hold any character, so the separators are ones that nobody could have foreseen.
const FIELD_END = `<${Math.random().toString(36).slice(2, 9)}>`;
const PANE_END = `${FIELD_END}.\n`;

/** A pane's state and screen at one instant, or undefined if there is no such pane. */
export async function capturePane(context: Context, target: string): Promise<PaneCapture | undefined> {
  const output = await tmux(context, [
    ["display-message", "-p", "-t", target, formatOf(VARIABLES)],
    ["capture-pane", "-p", "-e", "-t", target],
  ]);
  const [state, screen] = output?.split(PANE_END) ?? [];
  return state && screen !== undefined ? { ...parsePane(state), screen } : undefined;
}

/** Every pane that is tagged as a Codex pane, by us or by the script. Only a few fields, since there may be many. */
export async function listTaggedPanes(context: Context): Promise<Listed[]> {
  const format = formatOf(["pane_id", "pane_dead", "@cwc_repo", "@cwc_launch"]);
  const output = await tmux(context, [["list-panes", "-a", "-f", "#{==:#{@cwc_role},codex}", "-F", format]]);
  // A window that is linked into several sessions is listed once for each.
  return [...new Set(output?.split(PANE_END).filter(Boolean))].map((record) => {
    const [id = "", dead, repo = "", launch = ""] = record.split(FIELD_END);
    return { id, dead: dead === "1", tags: { repo: unescaped(repo), launch } };
  });
}

/** The screen and some scrollback as plain text, or undefined if there is no such pane. */
export async function captureText(context: Context, target: string, rowsAbove: number): Promise<string | undefined> {
  const start = `-${Math.min(rowsAbove, 2 ** 31 - 1)}`;
  const text = await tmux(context, [["capture-pane", "-p", "-J", "-S", start, "-t", target]]);
  return text?.replace(/ +$/gm, "").trimEnd();
}

/** The rows that have scrolled off the screen, with their styles. */
export async function scrollback(context: Context, pane: Pane): Promise<string> {
  return (await tmux(context, [["capture-pane", "-p", "-e", "-S", "-", "-E", "-1", "-t", pane.id]])) ?? "";
}

/** The living processes in the pane's foreground; tmux knows only their leader. */
export async function foregroundProcesses(pane: Pane): Promise<{ name: string; isStopped: boolean }[]> {
  if (!Bun.which("ps")) return [];
  const { stdout } = await run(["ps", "-t", pane.tty.replace("/dev/", ""), "-o", "stat=", "-o", "vsz=", "-o", "comm="]);
  // One that is dying, or dead and not yet reaped, is still listed, but has no memory.
  const rows = stdout.matchAll(/^(\S*\+\S*)\s+[1-9]\d*\s+(.+)$/gm);
  return rows.map(([, state = "", name = ""]) => ({ name, isStopped: state.startsWith("T") })).toArray();
}

/** The pane that this process runs in, if any. */
export function callerPane(): string | undefined {
  return (process.env.TMUX && process.env.TMUX_PANE) || undefined;
}

export function attachCommand(pane: Pane): string {
  return `tmux -S ${quote(pane.socket)} ${callerPane() ? "switch-client" : "attach"} -t ${pane.id}`;
}

/** A line of shell by which a process tags its own pane. Given a terminal that it does not know, tmux would refuse. */
export function tagOwnPane(program: string, name: keyof Tags, value: string): string {
  return `${quote(program)} set-option -p -t "$TMUX_PANE" ${shellLine([`@cwc_${name}`, value])} </dev/null`;
}

/** What a pane of ours needs, whatever the user's options are. Before tmux 3.5, any pane may set its title. */
export function paneOptions(target: string): TmuxCommand[] {
  return [
    ["set-option", "-p", "-t", target, "remain-on-exit", "on"],
    ["set-option", "-p", "-t", target, "synchronize-panes", "off"],
    ["set-option", "-p", "-q", "-t", target, "allow-set-title", "on"],
  ];
}

export function setTags(target: string, tags: Partial<Tags>): TmuxCommand[] {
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
    pid: pid ? Number(pid) : undefined,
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
