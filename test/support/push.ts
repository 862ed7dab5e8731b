// Pushes for tests in process. Git's own hook only notes what it was given, and the command then runs on that.
import { existsSync, rmSync } from "node:fs";

/**
 * Runs a `git push` command line with `hook pre-push` as its hook, and gives the hook's JSON with `code`.
 */
export async function push(rig, line) {
  const noted = `${rig.root}/pushing`;
  const hook = `#!/bin/sh\n{ pwd; echo "$1"; echo "$2"; env | grep ^GIT_; } >${noted}/call; cat >${noted}/lines; exit 1\n`;
  rmSync(noted, { recursive: true, force: true });
  rig.write(`${noted}/pre-push`, hook, 0o755);
  const hooked = line.replace(/\bgit /, `git -c core.hooksPath=${noted} `);
  const said = rig.sh(`{ ${hooked}; } 2>&1 || :`);
  if (!existsSync(`${noted}/call`)) throw new Error(`${line}: ${said}`);

  const [cwd, remote, url, ...variables] = rig.read(`${noted}/call`).trimEnd().split("\n");
  const options = { cwd, env: Object.fromEntries(variables.map((each) => each.split(/=(.*)/s))) };
  const stdin = rig.read(`${noted}/lines`);
  const result = await rig.json("hook", "pre-push", remote, url, { ...options, stdin });
  if (result.code === 0) rig.sh(`{ ${line}; } 2>&1`);
  // Git gives the hook no lines if the remote is up to date.
  return Object.defineProperty(result, "isUpToDate", { value: stdin === "" });
}

/** Follows a `Next:` that may have git commands before ours. */
export function followSteps(rig, next, run = (step) => rig.follow(step)) {
  const steps = next.replace(/ {2}#.*/, "").split(" && ");
  for (const step of steps.slice(0, -1)) rig.sh(step);
  return run(steps.at(-1));
}
