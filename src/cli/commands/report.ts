import { withoutControls } from "../../base/text.ts";
import { findCheckout } from "../../git/checkout.ts";
import { gateView, storyOf, workspaceToJudge } from "../../review/index.ts";
import { command } from "../command.ts";
import { OUT, REPO } from "../flags.ts";
import { toMarkdown } from "../wording/report.ts";
import { toSarif } from "../wording/sarif.ts";

export default command({
  description: "Tell the branch's reviews, for a pull request",
  flags: {
    format: {
      type: "enum",
      valueHint: "F",
      options: ["markdown", "sarif"] as string[],
      default: "markdown",
      description: "The format",
    },
    ...OUT,
    ...REPO,
  },
  examples: ["report", "report --format sarif --out review.sarif"],
  async run({ flags, context }) {
    const story = await storyOf(await workspaceToJudge(context, await findCheckout(flags.repo), undefined));
    const report = flags.format === "sarif" ? `${JSON.stringify(toSarif(story), null, 2)}\n` : toMarkdown(story);
    if (flags.out) await Bun.write(flags.out, withoutControls(report));
    const { branch, loops, gate } = story;
    return { text: flags.out ? "" : report, json: { branch, loops, gate: gate ? gateView(gate) : null, report } };
  },
});
