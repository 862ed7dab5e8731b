// A loop in words. Each text of the reviewer's becomes one indented or labelled line, so none can pass for one of ours.
import { count, listSome, oneLine, shorten } from "../../base/text.ts";
import { blocks, type FindingView, isClean, isUnresolved, type LoopView, locationOf } from "../../review/index.ts";
import { type Voice, withComment } from "./voice.ts";

/** `findings --json` has them all. */
const MOST_SHOWN = 100;
const LONGEST_TEXT = 2000;

export interface LoopExtras {
  treeChanged?: string[];
  /** The findings whose fix was claimed and refuted in this call. */
  refuted?: string[];
  /** The words that the next round must repeat. */
  flags: string[];
}

export function describeLoop(
  state: LoopView,
  { treeChanged = [], refuted = [], flags }: LoopExtras,
  voice: Voice,
): string {
  const { verdict, summary, findings, skipped, unchecked, unseen, stale, noProofs } = state;
  const standing = findings.filter((finding) => isUnresolved(finding) || finding.status === "accepted");
  const closed = findings.filter((finding) => !standing.includes(finding)).map(({ id, status }) => `${id} ${status}`);
  const labelled = (label: string, items: string[]): string[] =>
    items.length > 0 ? [oneLine(`${label}: ${listSome(items)}`)] : [];
  return [
    headline(state),
    ...(summary ? [`  ${inOneLine(summary)}`] : []),
    ...(refuted.length > 0 ? [`  The proof of ${listSome(refuted)} still fails, so the reviewer was not asked.`] : []),
    ...standing.slice(0, MOST_SHOWN).flatMap((finding) => describeFinding(finding, state)),
    ...(standing.length > MOST_SHOWN ? [`And ${standing.length - MOST_SHOWN} more, which --json has.`] : []),
    ...labelled(
      "Accepted earlier",
      state.overruled.map(({ name, title }) => `${name} ${shorten(title, 60)}`),
    ),
    ...labelled("Closed", closed),
    ...findings.flatMap(({ id, proof }) =>
      proof?.status === "retired" && !standing.some((each) => each.id === id)
        ? [`Proof of ${id} (retired): ${proof.reason}`]
        : [],
    ),
    ...labelled(
      "Skipped",
      skipped.map(({ path, reason }) => `${path} (${reason})`),
    ),
    ...unchecked.slice(0, MOST_SHOWN).map((text) => `Unchecked: ${inOneLine(text)}`),
    ...(unseen === null && isClean(verdict)
      ? ["There was no way to tell what the reviewer saw, so the gate does not count this."]
      : []),
    ...(noProofs && verdict !== null ? ["This verdict was given with --no-proofs, so no proof has checked it."] : []),
    ...labelled("Changed during the review", treeChanged),
    ...(stale && isClean(verdict) ? ["Stale: the files have changed since this verdict."] : []),
    ...offerToHold(state, flags, voice),
    ...nextSteps(state, flags, voice),
  ].join("\n");
}

export function describeFinding(finding: FindingView, loop?: Pick<LoopView, "until">): string[] {
  const { name, severity, kind, title, status, citation } = finding;
  const doubt = citation && citation !== "ok" ? `[${citation.replaceAll("-", " ")}]` : "";
  const isMild = status === "open" && !blocks(finding, loop?.until ?? undefined);
  const remark = status === "abandoned" ? "[abandoned]" : isMild && `[below ${loop?.until}, so it does not block]`;
  const details = Object.entries(detailsOf(finding)).flatMap(([label, text]) =>
    text ? [`  ${label}: ${inOneLine(text)}`] : [],
  );
  return [oneLine(`${name} ${severity} ${kind} ${locationOf(finding)} ${doubt} ${title} ${remark || ""}`), ...details];
}

export function describeAbandoned(abandoned: FindingView[]): string {
  const named = listSome(
    abandoned.map(({ name, severity, title }) => `${name} ${severity} ${shorten(oneLine(title), 60)}`),
    5,
  );
  return `An ended loop left these unsettled, and they keep the gate shut until they are fixed or accepted: ${named}`;
}

function headline({ verdict, round, scope, files, lines }: LoopView): string {
  const size = files.length > 0 ? [count(files.length, "file"), count(lines, "line")] : [];
  const about = [...(round > 0 ? [`round ${round}`] : []), ...(scope ? [oneLine(scope)] : []), ...size].join(", ");
  return `${verdict ?? "no verdict"}${about && ` (${about})`}`;
}

function detailsOf({
  status,
  kind,
  claim,
  note,
  failure,
  fix,
  proof,
  history,
}: FindingView): Record<string, string | null | false> {
  if (status === "accepted") return { Accepted: note };
  const proved = proof && {
    [`Proof (${proof.status})`]: proof.command,
    Reason: proof.reason,
    Output: proof.status !== "passes" && proof.output,
  };
  // A hold that no round has weighed yet leaves the status open.
  const isHeld = status === "held" || (status === "open" && claim === "held");
  if (isHeld && kind === "judgment") return { Held: note };
  const isListedInSpite = claim !== null && history.at(-1)?.event === "listed-again";
  const answer = { "Still listed": isListedInSpite && `in spite of the ${claim === "held" ? "hold" : "fix"}` };
  if (isHeld) return { Held: `${note} (objective, so it still blocks)`, ...answer, Fails: failure, ...proved };
  return { ...answer, Fails: failure, Fix: fix, ...proved };
}

/** A proof that fails in a new way may itself be wrong, and then no fix can meet it. */
function offerToHold({ findings, until, verdict }: LoopView, flags: string[], voice: Voice): string[] {
  const doubtful = findings.filter(
    (finding) =>
      finding.proof?.status === "still-fails" && finding.claim !== "held" && blocks(finding, until ?? undefined),
  );
  if (doubtful.length === 0 || verdict === null) return [];
  const holds = doubtful.slice(0, MOST_SHOWN).flatMap(({ name }) => ["--held", `${name}=REASON`]);
  return [
    `If the fault is gone, and the proof itself is wrong or outdated: ${voice.call("review", ...flags, ...holds)}`,
  ];
}

function nextSteps({ verdict, findings, until, stale }: LoopView, flags: string[], voice: Voice): string[] {
  const blocking = findings.filter((finding) => blocks(finding, until ?? undefined));
  const review = (...words: string[]): string => voice.call("review", ...flags, ...words);
  if (verdict === null) return [];
  if (verdict === "nothing-to-review") {
    const [first] = blocking;
    if (!first)
      return [`Next: ${withComment(review("--base", "REF"), "or --commit SHA, for work that is further back")}`];
    return [
      `Next: ${withComment(review("--accept", `${first.name}=REASON`), "if that work is dropped; else bring it back")}`,
    ];
  }
  if (verdict === "escalate") {
    return ["Next: put the open findings, with both positions, to the user. For other work, review with --new."];
  }
  if (isClean(verdict)) return stale ? [`Next: ${review()}`] : [];
  // What the author has disputed is not theirs to call fixed.
  const fixable = blocking.filter(({ status, claim }) => status === "open" && claim !== "held").slice(0, MOST_SHOWN);
  const disputed = blocking.find(({ status }) => status !== "open");
  if (fixable.length > 0) {
    const claims = fixable.flatMap(({ name }) => ["--fixed", name]);
    return [
      voice.hasShell
        ? "Fix these, or dispute one with --held ID=REASON in place of its --fixed."
        : 'Fix these, or dispute one as "ID=REASON" in held.',
      `Next: ${review(...claims)}`,
    ];
  }
  if (!disputed) return [`Next: ${review()}`];
  return [
    `Next: ${withComment(review("--held", `${disputed.name}=EVIDENCE`), "or mend it and claim that, or --accept ID=REASON")}`,
  ];
}

function inOneLine(text: string): string {
  return shorten(oneLine(text), LONGEST_TEXT);
}
