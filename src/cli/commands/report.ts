import { withoutControls } from "../../base/text.ts";
import { findCheckout } from "../../git/checkout.ts";
import { gateView, storyOf, workspaceToJudge } from "../../review/index.ts";
import { command } from "../command.ts";
import { EXCLUDE, OUT, pathspecsFrom, REPO } from "../flags.ts";
import { toMarkdown } from "../wording/report.ts";
import { toSarif } from "../wording/sarif.ts";

export default command({
  description: "Summarise the branch's reviews for a pull request",
  flags: {
    format: {
      type: "enum",
      valueHint: "F",
      options: ["markdown", "sarif"] as string[],
      default: "markdown",
      description: "The output format",
    },
    base: { type: "string", valueHint: "REF", description: "Compare the branch with REF" },
    head: { type: "string", valueHint: "REF", description: "Report on this commit instead of the working files" },
    ...EXCLUDE,
    ...OUT,
    ...REPO,
  },
  examples: ["report", "report --format sarif --out ../review.sarif"],
  async run({ flags, context }) {
    const checkout = await findCheckout(flags.repo);
    const workspace = await workspaceToJudge(context, checkout, flags.head);
    const story = await storyOf(workspace, { base: flags.base, excludes: pathspecsFrom(flags.exclude, checkout) });
    const report = flags.format === "sarif" ? `${JSON.stringify(toSarif(story), null, 2)}\n` : toMarkdown(story);
    if (flags.out) await Bun.write(flags.out, withoutControls(report));
    const { branch, commit, loops, gate } = story;
    return {
      text: flags.out ? "" : report,
      json: { branch, commit, loops, gate: gate ? gateView(gate) : null, report },
    };
  },
});
