// Writes and reads the receipt, a comment in Markdown that holds the gate's result and the change's digest. The receipt
// is a stored format. It is also untrusted input, because anyone who can edit a pull request can write one.
import * as v from "valibot";
import { asNumber, asObject, parseJson } from "../../base/json.ts";

const VERSION = 1;
const NAME = "codex-pane:receipt";
/** Matches the start of a receipt, even if the receipt has lost its opening `<!--` or everything after its name. */
const START = new RegExp(`(?<=<!-- ?)${NAME}|${NAME}(?= \\{)`, "g");
const WHOLE = new RegExp(`<!-- ${NAME} (\\{[^<>]{0,2000}\\}) -->`, "y");

const JudgementSchema = v.object({
  gate: v.picklist(["passed", "shut"]),
  /** The digest of the change, or null if the change had no known start. */
  digest: v.nullable(v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/))),
  /** Whether some file's only approval was given with `--no-proofs`. */
  noProofs: v.boolean(),
  /**
   * Whether `--exclude` left out any changed files. The receipt does not name them, because only the person who checks
   * it may decide which files need no review.
   */
  excluded: v.boolean(),
});
export type Judgement = v.InferOutput<typeof JudgementSchema>;

const ReceiptSchema = v.object({
  version: v.literal(VERSION),
  ...JudgementSchema.entries,
  /** Whether the digest includes uncommitted changes. */
  uncommitted: v.boolean(),
  /** The judgement of HEAD alone, if the present files differ from HEAD. Receipts of release 0.3 do not have it. */
  head: v.optional(JudgementSchema),
  /** How many risks the report lists. Receipts of release 0.3 do not say. */
  risks: v.optional(v.pipe(v.number(), v.safeInteger(), v.minValue(0))),
});
export type Receipt = Omit<v.InferOutput<typeof ReceiptSchema>, "version">;

/**
 * Appends the receipt to the text. Anything else in the text that could be mistaken for a receipt is broken up with a
 * zero-width space.
 */
export function withReceipt(text: string, receipt: Receipt | undefined): string {
  const harmless = text.replaceAll(NAME, NAME.replace(":", ":\u200b"));
  return receipt ? `${harmless}\n<!-- ${NAME} ${JSON.stringify({ version: VERSION, ...receipt })} -->\n` : harmless;
}

/**
 * Parses the last receipt in the text. Earlier receipts are ignored, because the gate may have shut since they were
 * written.
 */
export function lastReceiptIn(text: string): Receipt | "missing" | "damaged" | "newer" {
  const last = [...text.matchAll(START)].at(-1);
  if (!last) return "missing";
  WHOLE.lastIndex = Math.max(0, last.index - "<!-- ".length);
  const fields = parseJson(WHOLE.exec(text)?.[1] ?? "");
  if ((asNumber(asObject(fields).version) ?? 0) > VERSION) return "newer";
  const { success, output } = v.safeParse(ReceiptSchema, fields);
  return success ? output : "damaged";
}
