// `interrupt` by a hasty clock, which runs true from the first warning. It is a program because it may start Codex, and
// so must run in a rig's environment.
import { systemClock } from "../../src/base/time.ts";
import { interrupt, requirePane } from "../../src/pane/index.ts";
import { runTmux } from "../../src/tmux/run.ts";
import { hastyClock, quietContext } from "./context.ts";

// The login shell calls back for Codex's command line.
process.execPath = Bun.which("codex-pane");
const context = quietContext({ clock: hastyClock(), tmux: runTmux });
context.report.warn = (warning) => {
  console.error(warning);
  context.clock.sleep = systemClock().sleep;
};
console.log(await interrupt(context, await requirePane(context, { pane: process.argv[2] })));
