// Findings as long as a real model's are, each with a proof of 15 lines that reproduces.
import { finding } from "./answers.ts";

const FAILURE =
  "When a customer changes plan on the last day of a billing period, prorate() divides by the days that are left, which is 0. " +
  "The total becomes Infinity, is stored as null, and the nightly job then charges the full price of both plans to the card.";
const FIX =
  "Return the unchanged total when no day is left, before the division, and do the same in previewInvoice(), which has a copy of this arithmetic.";

export const PROOF = [
  ...Array.from({ length: 12 }, (_, i) => `day${i}=$((30 - ${i})) # the days that are left in the period`),
  "if true; then",
  "  echo 'AssertionError: expected a total of 1200, but the invoice has Infinity (at prorate, line 142)'; exit 1",
  "fi",
].join("\n");

export const LONG_FILE = "src/billing/invoice.ts";

export const longFindings = (count) =>
  Array.from({ length: count }, (_, i) =>
    finding(`F${i + 1}`, {
      severity: `P${Math.min(i, 3)}`,
      title: `A change of plan on the last day charges the card twice (${i + 1})`,
      file: LONG_FILE,
      line: 100 + i,
      failure: FAILURE,
      fix: FIX,
      repro: { command: PROOF, shows: "expected a total of 1200" },
    }),
  );
