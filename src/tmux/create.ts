// A pane is made in a session of our own, and then moved to its place. So the user's session keeps its options, and
// their `after-new-window` hook has no window of ours to split or rename.
import type { Context } from "../base/context.ts";
import { digest } from "../base/text.ts";
import { callerPane, paneOptions, setTags, type Tags } from "./panes.ts";
import { ifShell, tmux, tmuxIf } from "./run.ts";
import { literal, type TmuxCommand } from "./syntax.ts";

const SESSION = "codex-collab";
const SESSION_SIZE = ["-x", "220", "-y", "50"];
const NARROWEST_HALF = 80;
/** Tmux's default of 2,000 rows loses the start of a long reply. */
const HISTORY_LIMIT = "50000";
const HOOKS_SWITCHED_OFF = ["after-new-window", "after-set-option", "after-rename-window", "after-display-message"];

export interface NewPane {
  folder: string;
  name: string;
  argv: string[];
  tags: Partial<Tags>;
  /** Keeps it out of the caller's session. */
  isHidden?: boolean;
}

/** Creates the pane for its `repo` tag, unless another caller has. Returns whether this call did. */
export async function createPaneOnce(
  context: Context,
  { folder, name, argv, tags, isHidden }: NewPane,
): Promise<boolean> {
  const key = digest(tags.repo ?? folder);
  const nursery = `cwc-${crypto.randomUUID()}`;
  // A command list cannot name the pane that it has just made, but it can name a window.
  const [session, pane] = [`=${nursery}:`, `=${nursery}:=${nursery}`];
  const placement =
    (!isHidden && (await besideCaller(context, session, pane, name))) || inOwnSession(session, pane, name);
  return tmuxIf(context, {
    before: [
      // A session must start with a window, and that one is made before the session can have options. Should we be
      // killed halfway, it ends by itself.
      ["new-session", "-d", "-s", nursery, ...SESSION_SIZE, "/bin/sh", "-c", "sleep 60"],
      ...HOOKS_SWITCHED_OFF.map((hook) => ["set-hook", "-t", session, hook, ""]),
      ["set-option", "-t", session, "destroy-unattached", "off"],
      ifShell({
        target: session,
        condition: `#{e|<:#{history-limit},${HISTORY_LIMIT}}`,
        commands: [["set-option", "-t", session, "history-limit", HISTORY_LIMIT]],
      }),
    ],
    condition: `#{==:#{S:#{W:#{P:#{?#{==:#{@cwc_role}#{@cwc_key},codex${key}},taken,}}}},}`,
    commands: [
      ["new-window", "-d", "-t", session, "-n", nursery, "-c", literal(folder), ...argv],
      ...paneOptions(pane),
      ["set-option", "-p", "-t", pane, "@cwc_key", key],
      ...setTags(pane, tags),
      ["kill-window", "-a", "-t", pane],
      ...placement,
    ],
    otherwise: [["kill-session", "-t", session]],
  });
}

/** Inside tmux: a split if there is room, else a background window. */
async function besideCaller(
  context: Context,
  nursery: string,
  pane: string,
  name: string,
): Promise<TmuxCommand[] | undefined> {
  const caller = callerPane();
  if (!caller) return undefined;
  const described = await tmux(context, [
    ["has-session", "-t", caller],
    ["display-message", "-p", "-t", caller, "#{session_id} #{pane_width}"],
  ]);
  const [session, width] = described?.trim().split(" ") ?? [];
  if (!session) return undefined;
  if (Number(width) > 2 * NARROWEST_HALF) return [["join-pane", "-d", "-h", "-s", pane, "-t", caller]];
  return [rename(pane, name), ["move-window", "-d", "-s", nursery, "-t", `${session}:`]];
}

function inOwnSession(nursery: string, pane: string, name: string): TmuxCommand[] {
  return [
    rename(pane, name),
    ifShell({
      condition: `#{S:#{?#{==:#{session_name},${SESSION}},1,}}`,
      commands: [["move-window", "-d", "-s", nursery, "-t", `=${SESSION}:`]],
      otherwise: [["rename-session", "-t", nursery, SESSION]],
    }),
  ];
}

function rename(pane: string, name: string): TmuxCommand {
  return ["rename-window", "-t", pane, "--", literal(name)];
}
