// Loads `test/fixtures/format-2/`, whose README says what each branch holds. It works with either kind of rig.
import { readFileSync } from "node:fs";
import { join } from "node:path";

const FIXTURES = join(import.meta.dir, "../fixtures/format-2");
const [LOG] = new Bun.Glob("rollout-*.jsonl").scanSync(FIXTURES);

const readFixture = (rig, name) => readFileSync(join(FIXTURES, name), "utf8").replaceAll("@ROOT@", rig.root);

export const RELEASED_BRANCHES = Object.keys(JSON.parse(readFileSync(join(FIXTURES, "printed.json"), "utf8")));

/**
 * Replaces the rig's repository with the fixture's, on `main`. It gives what the released executable `printed` on each
 * branch, and `visit(branch)`, which checks one out with its working files.
 */
export function loadReleasedStore(rig) {
  const detached = rig.sh(`rm -rf .git a.ts; git init -q; git fast-import --quiet <'${FIXTURES}/repository.txt'
    git reset -q --hard; git rev-parse refs/kept/detached; git update-ref -d refs/kept/detached`);
  const hash = writeLog(rig);
  writeStore(rig, readFixture(rig, "store.json"), hash);
  const visit = (branch) => {
    rig.sh(`git clean -qf; git checkout -qf ${branch === "detached" ? `--detach ${detached}` : branch}`);
    if (branch === "dirty") rig.write("dirty.ts", "dirty(bug);\n");
  };
  return { printed: JSON.parse(readFixture(rig, "printed.json")), visit };
}

/** Returns the hash of the brief in the log, made as that release made it. */
function writeLog(rig) {
  const text = readFixture(rig, LOG);
  rig.write(`${rig.home}/.codex/sessions/${LOG.slice(8, 18).replaceAll("-", "/")}/${LOG}`, text);
  const brief = Bun.JSONL.parse(text).find(({ payload }) => payload.role === "user").payload.content[0].text;
  return Bun.hash.xxHash64(brief).toString(36);
}

/** Does the same for `test/fixtures/format-3/`. It gives what that executable `printed`, and its `report` of one branch. */
export function loadFormat3(rig) {
  const read = (name) => readFixture(rig, `../format-3/${name}`);
  rig.sh(
    `rm -rf .git a.ts; git init -q; git fast-import --quiet <'${FIXTURES}/../format-3/repository.txt'; git reset -q --hard`,
  );
  writeStore(rig, read("store.json"));
  return { printed: JSON.parse(read("printed.json")), report: read("report.md") };
}

function writeStore(rig, json, hash) {
  for (const [path, stored] of Object.entries(JSON.parse(json))) {
    const content = stored.zstd
      ? Bun.zstdDecompressSync(Buffer.from(stored.zstd, "base64"))
      : stored.replace("@HASH@", hash);
    rig.write(`.git/codex-pane/${path}`, content, 0o600);
  }
  rig.sh("chmod -R go= .git/codex-pane");
}
