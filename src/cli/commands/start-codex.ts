import * as v from "valibot";
import { parseJson } from "../../base/json.ts";
import { START_VARIABLE, StartSchema } from "../../codex/launch.ts";
import { startScript } from "../../codex/start-script.ts";
import { reviewerInstructions } from "../../review/exchange/instructions.ts";
import { command, usageError } from "../command.ts";

export default command({
  description: "Print the shell script that starts Codex (internal)",
  flags: {},
  examples: ["start-codex"],
  async run() {
    const start = v.safeParse(
      StartSchema,
      parseJson(Buffer.from(process.env[START_VARIABLE] ?? "", "base64").toString()),
    );
    if (!start.success) throw usageError("start-codex is called by codex-pane itself");
    return { text: await startScript(start.output, reviewerInstructions), json: {} };
  },
});
