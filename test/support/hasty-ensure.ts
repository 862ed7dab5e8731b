// `ensure` on a pane that has been launched, by a hasty clock. It is a program because it asks the login shell for
// Codex's version, and so must run in a rig's environment.
import { realpathSync } from "node:fs";
import { Deadline } from "../../src/base/time.ts";
import { STARTUP_MS } from "../../src/base/timings.ts";
import { ensure, locate } from "../../src/pane/index.ts";
import { runTmux } from "../../src/tmux/run.ts";
import { hastyClock, quietContext } from "./context.ts";

// A pane that another executable launched would be relaunched.
process.execPath = realpathSync(Bun.which("codex-pane"));
const context = quietContext({ clock: hastyClock(), tmux: runTmux });
context.report.warn = console.error;
const { checkout, found } = await locate(context, undefined);
const request = { root: checkout.root, sandbox: "read-only", chosen: {}, fresh: false };
await ensure(context, request, new Deadline(context.clock, STARTUP_MS), found);
