import type { ReviewProblem } from "../../base/problems.ts";
import { shellLine } from "../../base/shell.ts";
import { count, listSome } from "../../base/text.ts";
import { PROOF_MS } from "../../base/timings.ts";
import type { Wordings } from "./codes.ts";
import { withComment } from "./voice.ts";

const DEEPEN = "git fetch --unshallow";

export const REVIEW_WORDINGS: Wordings<ReviewProblem> = {
  "outside-git": ({ root }) => ({
    code: "usage",
    message: `${root} is not in a git repository, so only --plan FILE can be reviewed there`,
  }),
  "jj-workspace": ({ folder, root }) => ({
    code: "usage",
    message: `${folder} is a jj workspace that git does not recognise and would mistake for ${root}; use a git worktree or a colocated repository`,
  }),
  "git-unfinished": ({ command, root }) => ({
    code: "unreviewed",
    message: `A git ${command} is under way, so the working files do not match the branch yet. Finish it first.`,
    next: withComment(
      shellLine(["git", ...(root ? ["-C", root] : []), command, "--continue"]),
      "once its conflicts are resolved; or --abort",
    ),
  }),
  "unknown-commit": ({ flag, ref, shallow }) => ({
    code: "usage",
    message: `${flag} "${ref}" names no commit in this ${shallow ? "shallow clone" : "repository"}`,
    next: shallow
      ? withComment(DEEPEN, "and fetch the base, if it is another branch; in a workflow, set fetch-depth")
      : undefined,
  }),
  "no-shared-history": ({ ref, shallow }, { again }) => ({
    code: "usage",
    message: `HEAD shares no history with ${ref}${shallow ? " in this shallow clone" : ""}.`,
    next: shallow ? DEEPEN : again("--base", "REF"),
  }),
  "missing-history": ({ commit, shallow }, { call }) => ({
    code: "usage",
    message: `The scope starts at ${commit.slice(0, 12)}, which this repository lacks.`,
    next: shallow ? DEEPEN : call("review", "--new", "--base", "REF"),
  }),
  "no-base": (_, { again }) => ({
    code: "usage",
    message: "No base branch was found, so it is not known where the work starts.",
    next: again("--base", "REF"),
  }),
  "too-large"({ over, largest, exclude }, { again }) {
    const sizeOf = (amount: number): string =>
      over === "files" ? count(amount, "file") : `${Math.ceil(amount / 1000)} KB`;
    const named = largest.map(({ path, amount }) => `${path} (${sizeOf(amount)})`).join(", ");
    return {
      code: "usage",
      message: `The scope is over ${over === "files" ? "1,000 files" : "2 MB of patch"}. The largest parts: ${named}.`,
      next: again(...exclude.flatMap((path) => ["--exclude", path])),
    };
  },
  "no-native-review": ({ of }) => ({
    code: "usage",
    message: `--native is Codex's built-in reviewer of code, so it is not for ${of}`,
  }),
  "unknown-finding"({ flag, id, known }) {
    const hint = known.length > 0 ? `it can name ${listSome(known)}` : "this work has none that it could name";
    return { code: "usage", message: `${flag ? `--${flag}` : "findings"} names an unknown finding "${id}": ${hint}` };
  },
  "ambiguous-finding": ({ id, names }) => ({
    code: "usage",
    message: `${id} names more than one finding here; give one of ${listSome(names)}`,
  }),
  "claims-span-loops": ({ ids }) => ({
    code: "usage",
    message: `${listSome(ids)} mix a plan's findings with other findings; make one call for each group`,
  }),
  "damaged-store": ({ file, folder, isNewer }) => ({
    code: "environment",
    message: isNewer
      ? `A newer release of codex-pane wrote ${file}.`
      : `${file} is damaged or missing, so no verdict of this repository can be trusted.`,
    next: isNewer
      ? "upgrade codex-pane"
      : withComment(
          shellLine(["mv", folder, `${folder}.damaged-${Date.now()}`]),
          "its findings stay readable there; then review again",
        ),
  }),
  "round-unfinished": (_, { call }) => ({
    code: "no-answer",
    message: "The last round has given no verdict yet: the reviewer needs another message.",
    next: call("review"),
  }),
  "unreadable-verdict": ({ reason }, { call }) => ({
    code: "unreadable-verdict",
    message: `The reviewer's answer gives no verdict: ${reason}.`,
    next: call("review"),
  }),
  "could-not-read": (_, { call }) => ({
    code: "not-reviewed",
    message: "The reviewer could not read the change.",
    next: call("doctor"),
  }),
  unseen: ({ paths }, { again }) => ({
    code: "not-reviewed",
    message: `The reviewer has not seen all of ${listSome(paths)} yet, as it is too much for one call. What it has seen is kept.`,
    next: again(),
    retryable: true,
  }),
  "proof-not-run": ({ id }, { call }) => ({
    code: "proof-not-run",
    message: `The proof of ${id} could not be run, so there is no verdict. To skip it, review with --no-proofs; the verdict will say that no proofs ran.`,
    next: withComment(call("doctor"), "apply the fix that it suggests, and repeat the call"),
  }),
  "proof-unfinished": ({ id, hasProgressed }, { again }) => ({
    code: "timeout",
    message: `The call's time ran out before the proof of ${id} ended. A proof may take ${PROOF_MS / 1000} s.`,
    // A repeat runs only the proofs that are left, but it gets no further if no proof ends within its time.
    next: hasProgressed ? again() : again("--timeout", String((5 * PROOF_MS) / 1000)),
  }),
  "receipt-refused"({ why, excluded, uncommitted }) {
    const reason = {
      missing: "The text holds no receipt.",
      damaged: "The last receipt in the text is damaged.",
      newer: "A newer release of codex-pane wrote the receipt.",
      shut: "The receipt says that the gate was shut.",
      "other-change": "The receipt is for another change: the code or the base differs.",
      unchecked: "The receipt could not be checked.",
    }[why];
    const hints = [
      excluded && "It was made with --exclude, which this call must repeat.",
      uncommitted && "It was made with uncommitted changes, which may not all be here.",
    ];
    const catchUp = why === "other-change" ? "rebase on the latest base or merge it, " : "";
    const renew = `where the change was reviewed, ${catchUp}get the gate to pass, and paste the whole of a new \`codex-pane report\``;
    return {
      code: "unreviewed",
      message: [reason, ...hints].filter(Boolean).join(" "),
      next: why === "newer" ? "upgrade codex-pane" : renew,
    };
  },
  "fail-on": ({ severity, ids }) => ({
    code: "fail-on",
    message: `--fail-on ${severity} tripped${ids.length > 0 ? ` on ${listSome(ids)}` : ": the files have changed since the verdict"}.`,
  }),
  "gate-shut"(
    { paths, ids, review, undone, cancelled, collect, isUnreadable, first = [], toCommit, ref },
    { call, hasShell },
  ) {
    const cancellers = [...new Set(cancelled.flatMap(({ by }) => by))];
    const cancelledPaths = listSome(cancelled.map(({ path }) => path));
    const reasons = [
      ...(paths.length > 0 ? [`no clean verdict covers ${listSome(paths)}`] : []),
      ...(cancelled.length > 0 ? [`${listSome(cancellers)} cancelled the earlier approval of ${cancelledPaths}`] : []),
      ...(ids.length > 0 ? [`${listSome(ids)} must be settled`] : []),
      ...(undone.length > 0 ? [`a fix in ${listSome(undone)} is left out or put back`] : []),
      ...(collect ? ["an answer waits to be collected"] : []),
      ...(isUnreadable ? ["an answer could not be read"] : []),
    ];
    const mdx = paths.some((path) => /\.mdx$/i.test(path))
      ? " Unlike Markdown, MDX can hold code, so it needs a review."
      : "";
    const claims = ids.length > 0 ? ["--fixed", ids.slice(0, 100).join(",")] : [];
    const steps = [
      ...first.map((args) => shellLine(["git", ...args])),
      call(...(collect ?? ["review", ...review, ...claims])),
    ];
    const line = steps.join(hasShell ? " && " : ", then ");
    const remarks = [
      ...(ids.length > 0 && !collect ? ["once fixed; or --held or --accept ID=REASON"] : []),
      ...(first.some((args) => args.includes("stash"))
        ? ["git stash pop brings your edits back; commit them instead if they belong to the change"]
        : []),
    ];
    const toReview = remarks.length > 0 ? withComment(line, remarks.join("; ")) : line;
    return {
      code: "unreviewed",
      message: `${ref ? `The push to ${ref} is refused` : "The gate is shut"}: ${reasons.join(", and ")}.${mdx}`,
      next: toCommit.length > 0 ? `commit your reviewed edits to ${listSome(toCommit)}, and try again` : toReview,
    };
  },
};
