import { Failure } from "../../base/failure.ts";
import { findCheckout, findRepository } from "../../git/checkout.ts";
import { gateView, judgeGate, workspaceToJudge } from "../../review/index.ts";
import { command } from "../command.ts";
import { EXCLUDE, pathspecsFrom, REPO } from "../flags.ts";
import { gateByReceipt } from "../receipt.ts";
import { whyShut } from "../shut.ts";
import { describeGate } from "../wording/gate.ts";

export default command({
  description: "Exit 0 if clean verdicts cover every changed file and no finding blocks, else 6",
  flags: {
    base: { type: "string", valueHint: "REF", description: "Compare the branch with REF" },
    head: { type: "string", valueHint: "REF", description: "Judge this commit instead of the working files" },
    receipt: {
      type: "string",
      takes: "path",
      valueHint: "FILE",
      description: "Judge only by the receipt in this report; - reads stdin",
    },
    ...EXCLUDE,
    ...REPO,
  },
  examples: ["gate", "gate --head HEAD --exclude vendor", "gate --base origin/main --receipt ../body.md"],
  async run({ flags, context, stdin }) {
    const checkout = await (flags.head ? findRepository : findCheckout)(flags.repo);
    if (!checkout.git) throw new Failure({ cause: "outside-git", root: checkout.root });
    const workspace = await workspaceToJudge(context, checkout, flags.head);
    const request = { base: flags.base, excludes: pathspecsFrom(flags.exclude, checkout) };
    if (flags.receipt) return gateByReceipt(workspace, request, flags.receipt, stdin);
    const gate = await judgeGate(workspace, request);
    const result = { text: describeGate(gate), json: gateView(gate) };
    const { unfinished } = workspace;
    if (unfinished) {
      const problem = { cause: "git-unfinished", command: unfinished, root: flags.repo && checkout.root } as const;
      return { ...result, text: describeGate({ ...gate, isPassed: false }), problem };
    }
    if (gate.isPassed) return result;
    return { ...result, problem: await whyShut(workspace, gate, { isCommit: flags.head !== undefined, flags }) };
  },
});
