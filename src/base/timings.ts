// Every span of time that a decision or a pause rests on, in milliseconds, with its reason.

// When a screen counts as still.

/** Captures in a row that must be identical before a screen is taken for what it shows. */
export const IDENTICAL_CAPTURES = 3;
/** Between those captures. The TUI draws a frame every 8 ms at the most. */
export const CAPTURE_GAP_MS = 10;
/** Longer than the flicker of a redraw, and than tmux's view of a pane lags behind Codex. */
export const FLICKER_MS = 30;
/** With no log to vouch for the end of a turn, the screen must be still for this long. */
export const SCREEN_ONLY_MS = 2000;
/** A view with no menu, or a shell's prompt, may be a step of a redraw or of start-up, until this. */
export const DOUBT_MS = 3000;
/** On a loaded machine, a composer stands for seconds before the title names its thread. After this, none will. */
export const TITLE_PATIENCE_MS = 20_000;
/**
 * The same while our turn runs, when drawing a huge message hides the cursor for seconds. Codex logs a turn's end before
 * it shows Ready, so after this long an end that is missing from the log is not going to come either. Any sooner, the
 * title may be out of date either way: on a busy machine it lags seconds behind the log.
 */
export const MID_TURN_DOUBT_MS = 10_000;

// Sending.

/** How long a short message in a short conversation may take to start its turn. */
export const DELIVERY_MS = 10_000;
/**
 * What each megabyte of the conversation's log adds. Codex says Ready but reads nothing while it draws its whole
 * history, which it does after a resize and, even turns later, after a resume.
 */
export const DELIVERY_PER_LOG_MEGABYTE_MS = 10_000;
/** What each megabyte of the message adds. Codex draws all of it before the turn starts, and says Ready meanwhile. */
export const DELIVERY_PER_MESSAGE_MEGABYTE_MS = 50_000;
export const LONGEST_DELIVERY_MS = 60_000;
/** What each skill in the checkout adds on top of that. Codex starts some 15 sandboxes to read one, before the turn. */
export const DELIVERY_PER_SKILL_MS = 5000;
/** A screen that is still for this long after our Enter has taken it in, or has lost it. */
export const REACTION_MS = 1000;
/** How long we try for an empty composer that holds still, while Codex starts or a person types. */
export const COMPOSER_PATIENCE_MS = 15_000;
/** How long our own edit gets to show. Were it repeated too early, a second C-c could quit Codex. */
export const REDRAW_MS = 3000;

// Keys.

/** How long a dialog gets to react to all the keys of one answer, the trust dialog to its Enter too. */
export const DIALOG_PATIENCE_MS = 10_000;
/** How long a key gets to stop a turn. A second Escape or C-c on a Codex that has stopped would do harm. */
export const INTERRUPT_KEY_MS = 2000;
/** How long all keys get, before Codex is restarted. While its disk is slow, for one, it acts on none. */
export const INTERRUPT_PATIENCE_MS = 20_000;

// Limits.

/** Slow MCP servers can delay start-up by this much. */
export const STARTUP_MS = 100_000;
/** A turn or a dialog that looks settled when the time runs out gets this long to prove it. */
export const GRACE_MS = 4000;
/** For asking a program about itself through the login shell. */
export const PROBE_MS = 30_000;
/** Enough to build a project and run some of its tests. */
export const PROOF_MS = 120_000;
/** What proofs get of a call whose time is up, so that repeated calls with a short `--timeout` get on. */
export const LEAST_PROOF_MS = 3000;
/** A snapshot that no open loop needs is dropped at this age. Work that comes back later is read again. */
export const UNUSED_SNAPSHOT_MS = 30 * 24 * 3_600_000;
/** No call lives this long, so a temporary folder of this age is left over, even one of another container. */
export const FOREIGN_FOLDER_MS = 7 * 24 * 3_600_000;
/** How long the list of what a launch denied is kept. A pane that outlives its list is relaunched. */
export const DENIED_LIST_MS = 30 * 86_400_000;
/** A Codex home of ours is deleted, with its conversations, when it has not been used for this long. */
export const UNUSED_HOME_MS = 30 * 86_400_000;
/** A proof's folder that is this old is that of a call that was killed. */
export const LEFT_OVER_MS = 600_000;
/** The same for a copy of the reviewer's, whose commands have no time limit. */
export const LONGEST_RUN_MS = 3_600_000;
/** A checkout's build cache goes when no proof has used it for a week. */
export const UNUSED_CACHE_MS = 7 * 24 * 3_600_000;

// Pauses between looks.

/** The first pause while something is expected at any moment. It grows by half each time. */
export const SHORTEST_PAUSE_MS = 15;
/** The longest pause while something is expected, and the first while a turn runs. */
export const EXPECTANT_PAUSE_MS = 100;
/** While a turn runs and no log can wake us. */
export const SCREEN_PAUSE_MS = 1000;
/** While a turn runs. Any line in its log ends the pause. */
export const LONGEST_PAUSE_MS = 3000;
/**
 * How often a log's size is checked while no file event has come. macOS sends none for a file that is held open. These
 * checks take most of the processor time of a long `wait`.
 */
export const SIZE_CHECK_MS = 40;
/** How often a process is asked whether it lives, which costs next to nothing, unlike a call to tmux. */
export const PULSE_MS = 400;
/** Between notices of progress to an MCP client, whose patience they renew. */
export const HEARTBEAT_MS = 10_000;
