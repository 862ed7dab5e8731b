// Describes findings. All of the reviewer's text is indented or labelled, so that it cannot be mistaken for ours.
import { indent, listSome, oneLine, shorten } from "../../base/text.ts";
import { blocks, type FindingView, isUnresolved, type LoopView, locationOf } from "../../review/index.ts";

/** The maximum number of characters for each part of a finding. A part whose limit is 0 is left out. */
type Lengths = Record<"title" | "note" | "explanation" | "command" | "output", number>;

const FULL: Lengths = { title: 300, note: 2000, explanation: 2000, command: 200, output: 300 };
/**
 * The levels of detail, shortest first. A proof's output and command are dropped before the description of the fault is
 * shortened.
 */
const FORMS: Lengths[] = [
  { title: 80, note: 50, explanation: 0, command: 0, output: 0 },
  { title: 160, note: 160, explanation: 160, command: 0, output: 0 },
  { ...FULL, command: 0, output: 0 },
  { ...FULL, output: 0 },
  FULL,
];

type Until = Pick<LoopView, "until">;

/**
 * Returns whether the author must act on a finding now. A finding whose claim is waiting for the next round needs no
 * action.
 */
export function needsWork(finding: FindingView, loop?: Until): boolean {
  return blocks(finding, loop?.until ?? undefined) && !finding.isClaimNew;
}

/** Describes a finding in full if it needs work, and on one line otherwise. */
export function describeFinding(finding: FindingView, loop?: Until, lengths = FULL): string[] {
  const heading = headingOf({ ...finding, title: shorten(oneLine(finding.title), lengths.title) }, loop);
  if (needsWork(finding, loop)) return [heading, ...labelled(detailsOf(finding, lengths))];
  const { status, claim, isClaimNew } = finding;
  const note = cut(finding.note, Math.min(lengths.note, 160));
  if (status === "accepted") return [`${heading} [accepted: ${note}]`];
  if (claim === "held") return [`${heading} [held: ${note}]`];
  return [isClaimNew ? `${heading} [your fix waits for the next round]` : heading];
}

/**
 * Describes all findings at the highest level of detail that fits in `bytes`. Any space left over adds detail to the
 * first findings, which are the most severe.
 */
export function describeFindings(
  findings: FindingView[],
  loop: Pick<LoopView, "until">,
  bytes: number,
): { lines: string[]; isShortened: boolean } {
  const forms = findings.map((finding) => FORMS.map((lengths) => describeFinding(finding, loop, lengths).join("\n")));
  const sizeOf = (text = ""): number => Buffer.byteLength(text) + 1;
  const totals = FORMS.map((_, form) => forms.reduce((total, texts) => total + sizeOf(texts[form]), 0));
  const common = Math.max(
    totals.findLastIndex((total) => total <= bytes),
    0,
  );
  let spare = Math.max(bytes - (totals[common] ?? 0), 0);
  const lines = forms.map((texts) => {
    const least = sizeOf(texts[common]);
    const text = texts.findLast((each) => sizeOf(each) - least <= spare) ?? "";
    // A milder finding never gets more room than a worse one.
    spare = text === texts[common] && text !== texts.at(-1) ? 0 : spare - (sizeOf(text) - least);
    return text;
  });
  const isCut = lines.some(
    (text, index) => text !== forms[index]?.at(-1) || /^ {2}(Fails[^:]*|Fix|Reply): .*…$/m.test(text),
  );
  return { lines, isShortened: isCut || findings.some(({ proof }) => proof && !isShort(proof.command, FULL.command)) };
}

export function describeWhole(finding: FindingView): string {
  const { status, origin, foundBy, failure, reply, fix, note, proof, otherProofs, repro } = finding;
  const block = (label: string, text: string | undefined): string[] =>
    text ? [indent(`${label}:\n${indent(text.trimEnd())}`)] : [];
  const proofs = proof ? [proof, ...otherProofs] : [{ ...repro, status: "not run", reason: null, output: "" }];
  return [
    headingOf(finding),
    `  Status: ${status}; found by ${foundBy}${origin === "fix" ? ", on a line written since the first round" : ""}`,
    ...labelled({ Fails: failure, Fix: fix }),
    // The reviewer replies only while a finding stands, so the note that settled it came later.
    ...labelled(
      isUnresolved(finding) ? { "Your note": note, Reply: reply } : { "Earlier reply": reply, "Your note": note },
    ),
    ...proofs.flatMap((each) => [
      ...block(`Proof (${each.status}). A model wrote it, so read it before you run it`, each.command),
      ...labelled({ Shows: each.shows, Reason: each.reason }),
      ...block("Output", each.output),
    ]),
  ].join("\n");
}

export function describeLeftOver(findings: FindingView[]): string {
  const named = listSome(
    findings.map(({ name, severity, title }) => `${name} ${severity} ${shorten(oneLine(title), 60)}`),
    5,
  );
  return `Another loop left these unsettled, and they keep the gate shut until they are fixed or accepted: ${named}`;
}

function headingOf(finding: FindingView, loop?: Pick<LoopView, "until">): string {
  const { name, severity, kind, title, status, citation } = finding;
  const doubt = citation && citation !== "ok" ? `[${citation.replaceAll("-", " ")}]` : "";
  const isMild = status === "open" && !blocks(finding, loop?.until ?? undefined);
  const remark = status === "abandoned" ? "[abandoned]" : isMild && `[below ${loop?.until}, so it does not block]`;
  return oneLine(`${name} ${severity} ${kind} ${locationOf(finding)} ${doubt} ${title} ${remark || ""}`);
}

/** Maps labels to their texts. A label whose value is `true` is printed with no text. */
type Details = Record<string, string | boolean | null | undefined>;

function labelled(details: Details): string[] {
  return Object.entries(details).flatMap(([label, text]) =>
    text ? [text === true ? `  ${label}` : `  ${label}: ${oneLine(text)}`] : [],
  );
}

function detailsOf(finding: FindingView, lengths: Lengths): Details {
  const { status, claim, proof, history } = finding;
  const note = cut(finding.note, lengths.note);
  const fault = {
    [finding.reply ? "Fails, as first described" : "Fails"]: cut(finding.failure, lengths.explanation),
    Fix: cut(finding.fix, lengths.explanation),
  };
  const proved = proof && {
    [`Proof (${proof.status})`]: isShort(proof.command, lengths.command) ? proof.command : true,
    Reason: cut(proof.reason, lengths.note),
    Output: proof.status !== "passes" && outputOf(proof, lengths.output),
  };
  const isHeld = status === "held";
  const isListedInSpite = claim !== null && history.at(-1)?.event === "listed-again";
  const answer = {
    "Still listed": isListedInSpite && `in spite of the ${claim === "held" ? "hold" : "fix"}`,
    Reply: cut(finding.reply, lengths.explanation),
  };
  if (isHeld) return { Held: `${note} (objective, so it still blocks)`, ...answer, ...fault, ...proved };
  return { ...answer, ...fault, ...proved };
}

/** Returns whether a command can be shown unchanged. Joining its lines or cutting it would change what it does. */
function isShort(command: string, length: number): boolean {
  return command.length <= length && !command.trim().includes("\n");
}

/**
 * Puts a proof's output on one line. If the output is too long, keeps the part that starts at the text which the proof
 * looks for, or the end if that text is absent.
 */
function outputOf({ output, shows }: { output: string; shows: string }, length: number): string {
  const text = oneLine(output.replace(/\s*\n\s*/g, " | "));
  const lastStart = Math.max(text.length - length + 1, 0);
  const shownAt = shows === "" ? -1 : text.indexOf(oneLine(shows));
  const from = text.length <= length ? 0 : Math.min(shownAt < 0 ? lastStart : shownAt, lastStart);
  return cut(from > 0 ? `…${text.slice(from).toWellFormed()}` : text, length);
}

function cut(text: string | null, length: number): string {
  return text && length > 0 ? shorten(oneLine(text), length) : "";
}
