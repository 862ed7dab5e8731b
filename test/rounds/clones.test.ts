// One piece of work, from its first finding to its push, in the kinds of clone that people have.
import { expect } from "bun:test";
import { finding, listing } from "../support/answers.ts";
import { push } from "../support/push.ts";
import { NOTHING, PROVED, working } from "../support/work.ts";

const CLONES = {
  "a sparse clone without old trees": 'git clone -q --filter=tree:0 --sparse "$url" ../clone',
  "a shallow clone with CRLF": 'git clone -q --depth 1 -c core.autocrlf=true "$url" ../clone',
  "a worktree of a bare clone that borrows its objects": `git clone -q --bare --reference ../remote "$url" ../bare
    cd ../bare; git config remote.origin.fetch '+refs/heads/*:refs/remotes/origin/*'
    git fetch -q; git worktree add -q ../clone main`,
};

for (const [name, clone] of Object.entries(CLONES)) {
  working(`a loop leads to a push in ${name}, while main moves`, async (work) => {
    const colleagues = work.repo;
    work.sh(`git switch -q main; git -C ../remote config uploadpack.allowFilter true
      url="file://$PWD/../remote"; ${clone}`);
    work.repo = `${work.root}/clone`;
    const rebase = () => {
      work.sh("for n in 1 2; do echo $n >>a.ts; git commit -qam $n; done; git push -q", colleagues);
      work.sh("git fetch -q; git rebase -q origin/main");
    };

    work.sh("git switch -qc mine");
    work.edit("a.ts", "a(10)", "bug");
    const first = await work.review(listing(finding("F1", PROVED)));
    expect(first).toMatchObject({ files: ["a.ts"], findings: [{ proof: { status: "reproduced" } }] });
    work.commit();
    rebase();
    expect(await push(work, "git push origin mine")).toMatchObject({ code: 6 });

    work.edit("a.ts", "bug", "mended");
    expect(await work.review(NOTHING, "--fixed", "F1")).toMatchObject({ verdict: "clean", round: 2 });
    work.commit();
    const stdin = await work.ok("report");
    rebase();
    expect(await work.json("gate", "--receipt", "-", { stdin })).toMatchObject({ code: 0, covered: ["a.ts"] });
    expect(await push(work, "git push origin mine")).toMatchObject({ code: 0 });
  });
}
