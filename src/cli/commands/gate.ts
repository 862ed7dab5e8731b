import { Failure } from "../../base/failure.ts";
import { count, listSome, oneLine } from "../../base/text.ts";
import { findCheckout } from "../../git/checkout.ts";
import { gateView, judgeGate, workspaceToJudge } from "../../review/index.ts";
import { command } from "../command.ts";
import { EXCLUDE, pathspecsFrom, REPO } from "../flags.ts";
import { gateByReceipt } from "../receipt.ts";
import { describeFinding } from "../wording/review.ts";
import { repoFlag } from "../wording/voice.ts";

export default command({
  description: "Exit 0 if clean verdicts cover every changed file and no finding blocks, else 6",
  flags: {
    base: { type: "string", valueHint: "REF", description: "Measure the branch against REF" },
    head: { type: "string", valueHint: "REF", description: "Judge this commit in place of the present files" },
    receipt: {
      type: "string",
      takes: "path",
      valueHint: "FILE",
      description: "Judge by the receipt of a report alone; - is stdin",
    },
    ...EXCLUDE,
    ...REPO,
  },
  examples: ["gate", "gate --head HEAD --exclude vendor"],
  async run({ flags, context, stdin }) {
    const checkout = await findCheckout(flags.repo);
    if (!checkout.git) throw new Failure({ cause: "outside-git", root: checkout.root });
    const workspace = await workspaceToJudge(context, checkout, flags.head);
    const request = { base: flags.base, excludes: pathspecsFrom(flags.exclude, checkout) };
    if (flags.receipt) return gateByReceipt(workspace, request, flags.receipt, stdin);
    const gate = await judgeGate(workspace, request);
    const json = gateView(gate);
    const { covered, noProofs, unreviewed, skipped, findings } = json;
    const text = [
      `${gate.isPassed ? "passed" : "unreviewed"} (${count(covered.length, "file")} covered)`,
      ...(noProofs.length > 0 ? [oneLine(`Approved with --no-proofs: ${listSome(noProofs)}`)] : []),
      ...(unreviewed.length > 0 ? [oneLine(`Unreviewed: ${listSome(unreviewed, 100)}`)] : []),
      ...findings.slice(0, 100).flatMap((finding) => describeFinding(finding).slice(0, 1)),
      ...(skipped.length > 0
        ? [oneLine(`Skipped: ${listSome(skipped.map(({ path, reason }) => `${path} (${reason})`))}`)]
        : []),
    ].join("\n");
    if (gate.isPassed) return { text, json };

    const scope = [
      ...(flags.base ? ["--base", flags.base] : []),
      ...flags.exclude.flatMap((path) => ["--exclude", path]),
    ];
    const repo = flags.repo ? repoFlag(checkout.root) : [];
    const review = [...repo, ...scope];
    return {
      text,
      json,
      problem: {
        cause: "gate-shut",
        paths: unreviewed,
        ids: findings.map(({ name }) => name),
        undone: gate.undone,
        collect: gate.isWaiting ? ["findings", ...repo] : undefined,
        review,
        obstacle: gate.obstacle,
      },
    };
  },
});
