// The pre-push hook in a large repository.
import { listing } from "../../../test/support/answers.ts";
import { compare, time } from "./timing.ts";

const REMOTE_BRANCHES = 200;

export async function push(rig) {
  for (let i = 0; i < 50_000; i++) rig.write(`src/${i % 500}/${i}.ts`, `${i}\n`);
  rig.sh(`git add . && git -c gc.auto=0 commit -qm many && git update-ref refs/remotes/origin/main HEAD
    for i in $(seq ${REMOTE_BRANCHES}); do
      git update-ref refs/remotes/origin/theirs-$i $(git commit-tree -p HEAD -m $i HEAD^{tree})
    done
    git switch -qc topic; echo changed >a.ts; git -c gc.auto=0 commit -qam ours`);
  rig.model.willRead(listing());
  await rig.ok("review");
  await rig.ok("cleanup");
  const tip = rig.sh("git rev-parse HEAD");
  const stdin = `refs/heads/topic ${tip} refs/heads/topic ${"0".repeat(tip.length)}\n`;
  return compare(
    [() => time(() => rig.ok("hook", "pre-push", "origin", { stdin })), () => time(() => rig.sh("git status --short"))],
    `the hook for one reviewed branch; git status, among 50,000 files and ${REMOTE_BRANCHES} remote branches`,
  );
}
