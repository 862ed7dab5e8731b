// Every change to an existing pane. Each runs only if what it rests on is still as the caller saw it, and the test and
// the change are one tmux command. Each also sets a new `write` tag, so of two callers who saw the same, one wins.
import type { Context } from "../base/context.ts";
import { type Pane, paneOptions, setTags, type Tags } from "./panes.ts";
import { tmux, tmuxIf } from "./run.ts";
import { literal, type TmuxCommand } from "./syntax.ts";

export interface Input {
  /** Goes in as a bracketed paste. */
  text?: string;
  /** Tmux key names, pressed after the text. */
  keys: string[];
  tags?: Partial<Tags>;
}

/** The only way that keys reach a pane. Returns false, with nothing typed, if the pane has changed. */
export function guardedWrite(context: Context, seen: Pane, input: Input): Promise<boolean> {
  const { text, keys, tags } = input;
  const buffer = `cwc-${crypto.randomUUID()}`;
  return tmuxIf(context, {
    target: seen.id,
    // Pasting into a dead pane kills the whole server on tmux 3.2a and 3.3a, so `seen.dead` is not taken on trust.
    condition: unchanged({ ...seen, dead: false }),
    commands: [
      ...claim(seen, tags),
      ["copy-mode", "-q", "-t", seen.id],
      ["set-option", "-p", "-t", seen.id, "synchronize-panes", "off"],
      ...(text ? [["paste-buffer", "-p", "-r", "-d", "-b", buffer, "-t", seen.id]] : []),
      ...keys.map((key) => ["send-keys", "-t", seen.id, key]),
    ],
    ...(text && {
      stdin: text,
      before: [["load-buffer", "-b", buffer, "-"]],
      otherwise: [["delete-buffer", "-b", buffer]],
    }),
  });
}

/** Replaces the pane's process. Returns false if the pane has changed. */
export function respawn(
  context: Context,
  seen: Pane,
  folder: string,
  argv: string[],
  tags: Partial<Tags>,
): Promise<boolean> {
  return tmuxIf(context, {
    target: seen.id,
    condition: unchanged(seen),
    commands: [
      ...paneOptions(seen.id),
      ["respawn-pane", "-k", "-t", seen.id, "-c", literal(folder), ...argv],
      // The old title and scrollback would pass for the new process's.
      ["select-pane", "-t", seen.id, "-T", ""],
      ["clear-history", "-t", seen.id],
      ...claim(seen, tags),
    ],
  });
}

/** Notes a fact about the pane's process, which holds whatever the screen does. Returns false if it was replaced. */
export function retag(context: Context, seen: Pane, tags: Partial<Tags>): Promise<boolean> {
  return tmuxIf(context, { target: seen.id, condition: sameProcess(seen), commands: claim(seen, tags) });
}

export async function killPane(context: Context, seen: Pane): Promise<void> {
  await tmux(context, [["kill-pane", "-t", seen.id]]);
}

/** Returns false, with the pane left as it is, if it has changed. */
export function killUnchangedPane(context: Context, seen: Pane): Promise<boolean> {
  return tmuxIf(context, { target: seen.id, condition: unchanged(seen), commands: [["kill-pane", "-t", seen.id]] });
}

/** A process that has died since is still the same one, though tmux 3.8 no longer gives its id. */
function sameProcess({ id, pid = 0, tags }: Pane): string {
  const byLaunch = `#{==:#{pane_id}|#{pane_pid}|#{@cwc_launch},${id}||${literal(tags.launch)}}`;
  return `#{||:#{==:#{pane_pid},${pid}},${byLaunch}}`;
}

function claim(seen: Pane, tags: Partial<Tags> = {}): TmuxCommand[] {
  return setTags(seen.id, { ...tags, write: crypto.randomUUID().slice(0, 8) });
}

/** Written positively: for a pane that is gone, tmux expands every variable to nothing. */
function unchanged({ id, dead, pid, command, title, cursor, tags }: Pane): string {
  const expected = {
    pane_id: id,
    pane_dead: Number(dead),
    pane_pid: pid ?? "",
    pane_current_command: command,
    pane_title: title,
    cursor_flag: Number(cursor.shown),
    // Typing moves the cursor. A hidden one merely rests where drawing ended.
    ...(cursor.shown && { cursor_x: cursor.x, cursor_y: cursor.y }),
    "@cwc_role": tags.role,
    "@cwc_baseline": tags.baseline,
    "@cwc_write": tags.write,
  };
  const actual = Object.keys(expected).map((name) => `#{${name}}`);
  return `#{==:${actual.join("|")},${literal(Object.values(expected).join("|"))}}`;
}
