// Tells the user what to add to a pre-push hook that codex-pane does not manage.
import type { Problem } from "../../base/problems.ts";
import { shellLine } from "../../base/shell.ts";
import type { Wording } from "./codes.ts";

const SCRIPTS = ".lefthook-local/pre-push";

export function wordForeignHook({
  file,
  exists,
  manager,
  executable,
}: Extract<Problem, { cause: "foreign-hook" }>): Wording {
  const call = shellLine([executable, "hook", "pre-push"]);
  const code = "environment";
  const whose = `The pre-push hook is ${manager ?? "another"}'s, so it was left alone, and pushes are not checked yet.`;
  if (manager === "lefthook") {
    return {
      code,
      message: `${whose} This goes into ${file}, which should stay out of commits:`,
      // Lefthook skips its `commands` when HEAD has nothing to push, whichever branch is pushed. `scripts` always run.
      quote: `pre-push:\n  scripts:\n    codex-pane:\n      runner: ${JSON.stringify(call)}\n      use_stdin: true`,
      next: `add that, and run beside it: mkdir -p ${SCRIPTS} && touch ${SCRIPTS}/codex-pane && lefthook install`,
    };
  }
  const ifShared = "If others share that file, write plain codex-pane for the path, and put it on everyone's PATH.";
  if (!exists) {
    return {
      code,
      message: `${manager} runs this repository's hooks, and has no pre-push hook yet, so pushes are not checked. Create ${file} with this line:`,
      quote: `${call} "$@"`,
      next: `create that file. ${ifShared}`,
    };
  }
  return {
    code,
    message: `${whose} This line of sh goes before the first command of ${file}:`,
    // Git's input can be read only once, so it is saved to a file: the rest of the hook, such as Git LFS, may need it
    // too.
    quote: `refs=$(mktemp) && cat >"$refs" && exec <"$refs" 9<"$refs" && rm "$refs" && ${call} "$@" <&9 || exit 1`,
    next: `add that line. ${ifShared}`,
  };
}
