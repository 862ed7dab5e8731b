// Holds the messages for calls that were refused because they could not be made safely.
import type { SafetyProblem, SandboxObstacle } from "../../base/problems.ts";
import { TESTED_VERSIONS } from "../../codex/versions.ts";
import type { Wordings } from "./codes.ts";
import { repoFlag, withComment } from "./voice.ts";

const SANDBOX_CURES: Record<SandboxObstacle, string> = {
  apparmor:
    "have the user install bubblewrap and load AppArmor's bwrap-userns-restrict profile, or run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0",
  container:
    'start the container with user namespaces allowed. If the container is itself the sandbox, the user can set sandbox_mode = "danger-full-access" in Codex\'s config and pass --sandbox config, though no proofs run then',
  "wsl-1": "have the user switch to WSL 2: wsl --set-version DISTRIBUTION 2",
  "no-user-namespaces":
    "have the user allow user namespaces: sudo sysctl user.max_user_namespaces=10000, and on Debian also kernel.unprivileged_userns_clone=1",
  "nested-on-mac":
    "start tmux and this command outside any other sandbox (in Claude Code's, see sandbox.excludedCommands)",
  unknown: `fix what Codex reports above, or install the tested version: npm install -g @openai/codex@${TESTED_VERSIONS[0]}`,
};

export const SAFETY_WORDINGS: Wordings<SafetyProblem> = {
  "no-sandbox": ({ why }) => ({
    code: "environment",
    message: "Codex's sandbox does not work on this machine, so Codex was not started.",
    next: SANDBOX_CURES[why],
  }),
  "too-many-secrets": ({ count, folders }) => ({
    code: "environment",
    message: `${count} files look like secrets, which is more than a sandbox can hide one by one. Most are in ${folders.join(", ")}.`,
    next: "move them out of the checkout, or into a folder with no source code, which can be hidden as a whole",
  }),
  "folder-holds-home": ({ root }) => ({
    code: "environment",
    message: `A reviewer in ${root} could read the whole home folder, so none was started.`,
    next: "run this in a project's folder, or name one with --repo",
  }),
  "script-pane": ({ pane }, { call }) => ({
    code: "not-ours",
    message: `codex-pane.sh launched ${pane.id} without our sandbox, so nothing was typed into it.`,
    next: withComment(call("ensure", ...repoFlag(pane.repo)), "it replaces that Codex once it is idle"),
  }),
};
