export interface Title {
  /** Undefined where Codex does not publish its state, as when it is idle in a pane that the script launched. */
  state?: "ready" | "starting" | "working" | "asking";
  /** The first 29 characters of the thread's id. */
  thread?: string;
}

const STATES: Record<string, Title["state"]> = { Ready: "ready", Starting: "starting" };

/** Reads `Ready | 01a2ae26-2558-7b20-ba2c-1903b...`, and the marks that Codex's default title has too. */
export function readTitle(title: string): Title {
  const thread = /\| ([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{5})[0-9a-f]*(?:\.\.\.|…)?$/.exec(title)?.[1];
  if (/^\[ . \] Action Required/.test(title)) return { state: "asking", thread };
  if (/^[\u2800-\u28ff] /.test(title)) return { state: "working", thread };
  // Only a title in our own format has a run state; in the default one, the first word is a name.
  const word = /^(Ready|Starting|Working|Thinking|Waiting)(?: \| |$)/.exec(title)?.[1];
  return word && (thread || word === title) ? { state: STATES[word] ?? "working", thread } : { thread };
}

/** The thread that Codex names as it quits, cut as in the title. */
export function threadInFarewell(screen: string): string | undefined {
  return /^To continue this session, run:?\s+codex resume ([0-9a-f-]{29})/m.exec(screen)?.[1];
}
