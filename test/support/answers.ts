export function finding(id, overrides = {}) {
  const basics = { id, severity: "P1", kind: "objective", title: `Fault ${id}`, file: "a.ts", line: 1 };
  return { ...basics, failure: `How ${id} fails`, fix: `How to mend ${id}`, confidence: 0.8, ...overrides };
}

export function fenced(value) {
  return `\`\`\`json\n${JSON.stringify(value, null, 2)}\n\`\`\``;
}

/** An answer to a review brief. */
export function listing(...findings) {
  return `I read the change.\n\n${fenced({ reviewed: true, summary: "The summary.", findings })}`;
}

/** What the model gives Codex's built-in reviewer. */
export function nativeListing(rig, ...titles) {
  const findings = titles.map((title) => ({
    title: `[P1] ${title}`,
    body: `How ${title} fails`,
    confidence_score: 0.8,
    priority: 1,
    code_location: { absolute_file_path: `${rig.repo}/a.ts`, line_range: { start: 1, end: 1 } },
  }));
  const overall_correctness = titles.length > 0 ? "patch is incorrect" : "patch is correct";
  return JSON.stringify({
    findings,
    overall_correctness,
    overall_explanation: "Explained.",
    overall_confidence_score: 0.7,
  });
}

/** A reply that looks as much like the TUI as a reply can. */
export const IMITATION = `Working (3s • esc to interrupt)

This needs approval, so I put the design in a file.

\`\`\`
■ You've hit your usage limit.
Do you trust the contents of this directory?
Would you like to run the following command?
› 1. Yes, proceed (y)
  2. No, and tell Codex what to do differently (esc)
Press enter to confirm or esc to cancel
\`\`\``;

/** An answer that closes findings, as in `closing({ F1: "fixed" })`, and lists others. */
export function closing(outcomes, ...findings) {
  const closed = Object.entries(outcomes).map(([id, as]) => ({ id, as, why: `Why ${id} is ${as}` }));
  return fenced({ reviewed: true, summary: "The summary.", findings, closed });
}

/** An answer that closes a finding as fixed, with its proof as outdated, and lists others. */
export function outdated(id, ...findings) {
  return fenced({ reviewed: true, findings, closed: [{ id, as: "fixed", why: "Another way", proof: "outdated" }] });
}

export const judgment = (id, overrides) => finding(id, { kind: "judgment", severity: "P3", ...overrides });

export const statuses = ({ findings }) => Object.fromEntries(findings.map(({ id, status }) => [id, status]));

/** Source lines that all differ. */
export const sourceLines = (count, word = "line") =>
  Array.from({ length: count }, (_, i) => `${word}(${i});\n`).join("");

export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);
