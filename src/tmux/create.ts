import { Failure } from "../base/failure.ts";
import { digest } from "../base/text.ts";
import { callerPane, setTags, type Tags } from "./panes.ts";
import { tmux, tmuxIf } from "./run.ts";
import { type Command, literal } from "./syntax.ts";

const SESSION = "codex-collab";
const SESSION_SIZE = ["-x", "220", "-y", "50"];
const NARROWEST_HALF = 80;
/** Tmux's default of 2,000 rows loses the start of a long reply. */
const HISTORY_LIMIT = "50000";

export interface NewPane {
  folder: string;
  name: string;
  argv: string[];
  tags: Partial<Tags>;
}

interface Place {
  session: string;
  exists: boolean;
  /** The session's own setting, empty if it has none. */
  historyLimit: string;
  /** The pane to split, where there is room. */
  beside?: string;
}

/** Creates the folder's pane, unless another caller has. Returns whether this call did. */
export async function createPaneOnce({ folder, name, argv, tags }: NewPane): Promise<boolean> {
  const place = await findPlace();
  const key = digest(folder);
  // A command list cannot name the pane that it has just made, but it can name a window. So the pane begins as one.
  const working = `cwc-${crypto.randomUUID()}`;
  const pane = `${place.session}=${working}`;
  const option = (...words: string[]): Command => ["set-option", "-t", place.session, ...words];
  const commands = [
    // The limit is read when a pane is made.
    option("history-limit", HISTORY_LIMIT),
    ["new-window", "-d", "-t", place.session, "-n", working, "-c", literal(folder), ...argv],
    place.historyLimit ? option("history-limit", place.historyLimit) : option("-u", "history-limit"),
    ["set-option", "-p", "-t", pane, "remain-on-exit", "on"],
    ["set-option", "-p", "-t", pane, "synchronize-panes", "off"],
    ["set-option", "-p", "-t", pane, "@cwc_key", key],
    ...setTags(pane, tags),
    place.beside
      ? ["join-pane", "-d", "-h", "-s", pane, "-t", place.beside]
      : ["rename-window", "-t", pane, "--", literal(name)],
  ];
  return tmuxIf({
    before: [["start-server"]],
    condition: `#{==:#{S:#{W:#{P:#{?#{==:#{@cwc_role}#{@cwc_key},codex${key}},taken,}}}},}`,
    commands: place.exists ? commands : inNewSession(commands),
  }).catch((error: unknown) => {
    if (error instanceof Failure && error.quote?.includes("duplicate session")) return false;
    throw error;
  });
}

/** A session must start with a window, and that one is made before the session can have options. */
function inNewSession(commands: Command[]): Command[] {
  return [
    ["new-session", "-d", "-s", SESSION, ...SESSION_SIZE, "-n", "cwc-first", "/bin/sh", "-c", "read line"],
    ["set-option", "-t", `=${SESSION}:`, "destroy-unattached", "off"],
    ...commands,
    ["kill-window", "-t", `=${SESSION}:=cwc-first`],
  ];
}

async function findPlace(): Promise<Place> {
  const caller = callerPane();
  const inside = caller && (await describe(caller));
  if (inside) return { ...inside, beside: inside.width > 2 * NARROWEST_HALF ? caller : undefined };
  return (await describe(`=${SESSION}:`)) ?? { session: `=${SESSION}:`, exists: false, historyLimit: "" };
}

async function describe(target: string): Promise<(Place & { width: number }) | undefined> {
  const output = await tmux([
    ["has-session", "-t", target],
    ["display-message", "-p", "-t", target, "#{session_id}\n#{pane_width}"],
    ["show-options", "-v", "-t", target, "history-limit"],
  ]);
  const [id, width, historyLimit = ""] = output?.split("\n") ?? [];
  return id ? { session: `${id}:`, exists: true, historyLimit, width: Number(width) } : undefined;
}
