import { Failure } from "../../base/failure.ts";
import type { Problem } from "../../base/problems.ts";
import { advise, self } from "../../base/shell.ts";
import { listSome } from "../../base/text.ts";

export function failureOf(problem: Problem): Failure {
  const failure = describe(problem);
  return "pane" in problem ? failure.with({ pane: problem.pane }) : failure;
}

export function collectCommand(pane: string | undefined): string {
  return pane ? `${self("wait", pane)} && ${self("findings", pane)}` : self("review");
}

function describe(problem: Problem): Failure {
  switch (problem.cause) {
    case "outside-git":
      return new Failure(
        "usage",
        `${problem.root} is not in a git repository, so only --plan FILE can be reviewed there`,
      );
    case "unknown-commit":
      return new Failure("usage", `${problem.flag} "${problem.ref}" names no commit in this repository`);
    case "no-shared-history":
      return new Failure("usage", `HEAD shares no history with ${problem.ref}.`, {
        next: problem.shallow ? "git fetch --unshallow" : self("review", "--base", "REF"),
      });
    case "missing-history":
      return new Failure("usage", `The scope starts at ${problem.commit}, which is missing.`, {
        next: problem.shallow ? "git fetch --unshallow" : self("review", "--new", "--base", "REF"),
      });
    case "no-base":
      return new Failure(
        "usage",
        "nothing is uncommitted and no base branch was found; give --base REF or --commit SHA",
      );
    case "too-large":
      return new Failure(
        "usage",
        `The scope is too large. ${listSome(problem.largest.map(({ path, amount }) => `${path} ${amount}`))}`,
        {
          next: self(
            ...process.argv.slice(2).filter((word) => word !== "--json"),
            ...problem.exclude.flatMap((path) => ["--exclude", path]),
          ),
        },
      );
    case "native-plan":
      return new Failure("usage", "--native reviews code, not a plan");
    case "unknown-finding":
      return new Failure(
        "usage",
        `--${problem.flag} names an unknown finding "${problem.id}": ${listSome(problem.known)}`,
      );
    case "claims-span-loops":
      return new Failure("usage", `${listSome(problem.ids)} belong to different loops`);
    case "damaged-store":
      return new Failure("environment", `${problem.file} is ${problem.isNewer ? "of a newer release" : "damaged"}.`, {
        next: "mend it",
      });
    case "round-running":
      return new Failure("timeout", "The round is still going.", { next: collectCommand(problem.pane) });
    case "round-unfinished":
      return new Failure("no-answer", "The round is not over.", { next: self("review") });
    case "round-failed":
      return new Failure(problem.failure.code, "The round failed.", problem.failure);
    case "unreadable-verdict":
      return new Failure("unreadable-verdict", `The answer gives no verdict: ${problem.reason}.`, {
        quote: problem.quote,
        next: self("review"),
      });
    case "could-not-read":
      return new Failure("not-reviewed", "The reviewer could not read the change.", {
        quote: problem.quote,
        next: self("doctor"),
      });
    case "unseen":
      return new Failure("not-reviewed", `The reviewer has not seen all of ${listSome(problem.paths)}.`, {
        next: advise(self("review", ...problem.fitting.flatMap((path) => ["--path", path])), "and then the rest"),
      });
  }
}
