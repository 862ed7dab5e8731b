// The receipt: the gate's result and the change's digest, as a comment in Markdown. It is a stored format, and whoever
// can edit a pull request writes what is read here.
import * as v from "valibot";
import { asNumber, asObject, parseJson } from "../../base/json.ts";

const VERSION = 1;
const NAME = "codex-pane:receipt";
/** Where a receipt begins, even one that has lost its opening or all that follows its name. */
const START = new RegExp(`(?<=<!-- ?)${NAME}|${NAME}(?= \\{)`, "g");
const WHOLE = new RegExp(`<!-- ${NAME} (\\{[^<>]{0,2000}\\}) -->`, "y");

const JudgementSchema = v.object({
  gate: v.picklist(["passed", "shut"]),
  /** Null if the change had no known start. */
  digest: v.nullable(v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/))),
  /** Some file's only approval was given with `--no-proofs`. */
  noProofs: v.boolean(),
  /** `--exclude` left changed files out. They are not named, since only who checks may say what needs no review. */
  excluded: v.boolean(),
});
export type Judgement = v.InferOutput<typeof JudgementSchema>;

const ReceiptSchema = v.object({
  version: v.literal(VERSION),
  ...JudgementSchema.entries,
  /** The digest took in changes that were not committed. */
  uncommitted: v.boolean(),
  /** The same for HEAD alone, if the present files differ from it. Receipts of release 0.3 have none. */
  head: v.optional(JudgementSchema),
  /** How many risks the report lists. Receipts of release 0.3 do not say. */
  risks: v.optional(v.pipe(v.number(), v.safeInteger(), v.minValue(0))),
});
export type Receipt = Omit<v.InferOutput<typeof ReceiptSchema>, "version">;

/** The text with the receipt at its end. Whatever else in it could be taken for one is broken by an invisible space. */
export function withReceipt(text: string, receipt: Receipt | undefined): string {
  const harmless = text.replaceAll(NAME, NAME.replace(":", ":\u200b"));
  return receipt ? `${harmless}\n<!-- ${NAME} ${JSON.stringify({ version: VERSION, ...receipt })} -->\n` : harmless;
}

/** Only the last one counts, since an earlier one may tell of a gate that has been shut since. */
export function lastReceiptIn(text: string): Receipt | "missing" | "damaged" | "newer" {
  const last = [...text.matchAll(START)].at(-1);
  if (!last) return "missing";
  WHOLE.lastIndex = Math.max(0, last.index - "<!-- ".length);
  const fields = parseJson(WHOLE.exec(text)?.[1] ?? "");
  if ((asNumber(asObject(fields).version) ?? 0) > VERSION) return "newer";
  const { success, output } = v.safeParse(ReceiptSchema, fields);
  return success ? output : "damaged";
}
