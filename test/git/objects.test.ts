import { expect, test } from "bun:test";
import { existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { packObjects, readBlobs } from "../../src/git/objects.ts";
import { git, withObjects } from "../../src/git/run.ts";

const hasTmpfs = existsSync("/dev/shm") && statSync("/dev/shm").dev !== statSync("/var/tmp").dev;

async function repositoryIn(parent) {
  const root = mkdtempSync(`${parent}/cwc-`);
  await git(root, ["init", "--quiet"]);
  return { root, [Symbol.dispose]: () => rmSync(root, { recursive: true }) };
}

test.skipIf(!hasTmpfs)("objects on a tmpfs are packed into a folder on a disk", async () => {
  using inMemory = await repositoryIn("/dev/shm");
  using onDisk = await repositoryIn("/var/tmp");
  const id = (await git(inMemory.root, ["hash-object", "-w", "--stdin"], { stdin: "kept\n" })).trim();

  await packObjects(inMemory.root, [id], `${onDisk.root}/store`);

  const blobs = await readBlobs(withObjects(onDisk.root, [`${onDisk.root}/store`]), [id], 100);
  expect(blobs.get(id).start.toString()).toBe("kept\n");
});
