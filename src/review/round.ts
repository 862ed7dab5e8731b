import { Failure } from "../base/failure.ts";
import { log } from "../base/output.ts";
import { advise, self } from "../base/shell.ts";
import { Deadline } from "../base/time.ts";
import { type Message, toMessage } from "../codex/input.ts";
import { findLog } from "../codex/log/files.ts";
import { turnsBackwards } from "../codex/log/history.ts";
import type { Turn } from "../codex/log/turn.ts";
import { readStatus } from "../git/changes.ts";
import type { Checkout } from "../git/checkout.ts";
import { ask, askNow } from "../pane/ask.ts";
import { conversationOf } from "../pane/conversation.ts";
import { ensure, STARTUP_SECONDS } from "../pane/ensure.ts";
import { noLog } from "../pane/failures.ts";
import { findPane } from "../pane/find.ts";
import type { LaunchRequest } from "../pane/launch.ts";
import { whenFree } from "../pane/queue.ts";
import type { View } from "../pane/view.ts";
import type { Finished } from "../pane/wait.ts";
import { repairBrief, roundBrief } from "./brief.ts";
import { collectCommand, conclude, reportOf } from "./conclude.ts";
import type { Ledger } from "./ledger.ts";
import { continued, type Loop, nextRecord, type RoundRequest, readLoop } from "./loop.ts";
import { identify, type RoundRecord } from "./record.ts";
import type { Report } from "./report.ts";
import { defaultScope, describeScope, type Extent, extentOf, namedScope, type ScopeFlags } from "./scope.ts";
import { looksSecret } from "./secrets.ts";
import { noteTree, type Tree } from "./tree.ts";

export interface ReviewRequest extends RoundRequest {
  checkout: Checkout;
  launch: LaunchRequest;
  scope: ScopeFlags;
  isNew: boolean;
  native: boolean;
  dryRun: boolean;
  seconds: number;
}

/** A round that is ready to send. */
interface Round {
  /** Undefined if the scope is empty. */
  brief?: Message;
  record: RoundRecord;
  extent: Extent;
  tree: Tree;
  /** The loop that it continues. */
  ledger?: Ledger;
  view?: View;
}

interface Answered {
  view: View;
  loop: Loop;
}

/** One round, or on a dry run its brief. A round that had to wait is prepared anew, as the ledger may have moved on. */
export function review(request: ReviewRequest, found: View | undefined): Promise<Report | { brief: string }> {
  const deadline = new Deadline(request.seconds);
  return whenFree(request.checkout.root, deadline, found, async (view) => {
    const round = await prepareRound(request, view);
    return request.dryRun && round.brief ? { brief: round.brief.text } : runRound(request, round, deadline);
  });
}

async function prepareRound(request: ReviewRequest, found: View | undefined): Promise<Round> {
  const { checkout, native } = request;
  const { root, gitDir } = checkout;
  const [status, view] = await Promise.all([gitDir ? readStatus(root) : undefined, found ?? paneToResume(request)]);
  const named = await namedScope(root, status, request.scope);
  const ledger = continued(readLoop(earlierTurns(view, request))?.ledger, named, status);
  const scope = named ?? ledger?.record.scope ?? (await defaultScope(root, status));
  if (native && scope.kind === "plan") throw new Failure("usage", "--native reviews code, not a plan");

  const tree = noteTree(checkout, status, scope);
  const record = { ...nextRecord(ledger, scope, request), tree: tree.digest };
  const extent = await extentOf(root, status, scope).catch((error: unknown) => {
    if (error instanceof Failure && ledger)
      error.next = advise(self("review", "--new"), "the open loop has that scope");
    throw error;
  });
  const round = { record, extent, tree, ledger, view };
  if (extent.paths.length === 0) return round;

  const secrets = scope.kind === "plan" ? [] : extent.paths.filter(looksSecret);
  if (secrets.length > 0) {
    log.warn(`These look like secrets, and Codex is told not to open them: ${secrets.join(", ")}`);
  }
  const { text } = toMessage(roundBrief({ record, extent, findings: ledger?.findings ?? [], secrets, native }));
  return { ...round, brief: { text, kind: native ? "review" : "text" } };
}

async function runRound(request: ReviewRequest, round: Round, deadline: Deadline): Promise<Report> {
  const { brief, record, extent, tree, ledger } = round;
  if (!brief) {
    const empty = { round: 0, scope: describeScope(record.scope), findings: [] };
    const standing = ledger ? await reportOf(request.checkout.root, ledger, extent.from) : empty;
    return { ...standing, verdict: "nothing-to-review", summary: "", treeChanged: [] };
  }
  try {
    const { view, loop } = await repaired(request, withLoop(await askNow(request.launch, brief, deadline, round.view)));
    const [report, treeChanged] = await Promise.all([conclude(view, loop, extent.from), tree.changed()]);
    tree.markReviewed();
    return { ...report, treeChanged };
  } catch (error) {
    // Only a wait has a source: the brief is with Codex, and its answer can be collected.
    if (error instanceof Failure && error.code === "timeout" && error.facts.source) {
      error.next = collectCommand(String(error.facts.pane));
    }
    throw error;
  }
}

/** Asks once more for a block that could not be read. If another round gets in between, ours stays unreadable. */
async function repaired({ launch, seconds }: ReviewRequest, first: Answered): Promise<Answered> {
  const { ledger } = first.loop;
  if (ledger.pending?.kind !== "unreadable") return first;
  const brief = toMessage(repairBrief(ledger.pending.reason, ledger));
  const second = withLoop(await ask(launch, brief, seconds, await findPane(launch.root)));
  return identify(second.loop.ledger.record) === identify(ledger.record) ? second : first;
}

/** Reads the loop as of our brief's answer. Another caller may have gone on by then. */
function withLoop({ view, turn, file }: Finished): Answered {
  let reached = false;
  const upToOurs = Iterator.from(file ? turnsBackwards(file) : []).filter(({ id }) => {
    reached ||= id === turn?.id;
    return reached;
  });
  const loop = readLoop(upToOurs);
  if (!loop) throw noLog(view);
  return { view, loop };
}

/** Only a running pane tells where Codex keeps the conversation that `--resume` names. */
async function paneToResume({ launch, dryRun }: ReviewRequest): Promise<View | undefined> {
  return launch.resume && !dryRun ? (await ensure(launch, new Deadline(STARTUP_SECONDS), undefined)).view : undefined;
}

function earlierTurns(view: View | undefined, { isNew, launch }: ReviewRequest): Iterable<Turn> {
  if (!view || isNew || launch.fresh) return [];
  // The script's conversation ends with its Codex.
  if (!launch.resume) return view.launch || view.activity.state !== "exited" ? conversationOf(view) : [];
  const file = view.home && findLog(view.home, launch.resume);
  return file ? turnsBackwards(file) : [];
}
