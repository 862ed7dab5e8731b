import { expect } from "bun:test";
import { lstatSync, readdirSync, statSync } from "node:fs";
import { discard, ensureFolder, sweep } from "../../src/sandbox/scratch.ts";
import { scenario } from "../support/rounds.ts";

scenario("a link in a scratch folder's place does not make its target writable", (rig) => {
  rig.sh("ln -s repo ../scratch");
  expect(ensureFolder(`${rig.root}/scratch`)).toBe(`${rig.root}/scratch`);
  expect(lstatSync(`${rig.root}/scratch`).isDirectory()).toBe(true);
});

scenario("discarding follows no link, and deletes what cannot be entered", async (rig) => {
  rig.sh("chmod 400 a.ts; mkdir -p ../all/one/locked/deep; chmod 0 ../all/one/locked");
  rig.sh('ln -s "$PWD" ../all/one/link; ln -s "$PWD" ../all/two');
  for (const name of ["one", "two", "missing"]) discard(`${rig.root}/all/${name}`);
  await rig.until(() => readdirSync(`${rig.root}/all`).length === 0);
  expect(statSync("a.ts").mode & 0o777).toBe(0o400);
});

scenario("a sweep takes only old folders of its kind", async (rig) => {
  rig.sh("mkdir ../all; cd ../all; mkdir proof_old proof_new pane; touch -t 202001010000 proof_old pane");
  sweep(`${rig.root}/all`, "proof_", 600_000);
  await rig.until(() => readdirSync(`${rig.root}/all`).length === 2);
  expect(readdirSync(`${rig.root}/all`).toSorted()).toEqual(["pane", "proof_new"]);
});
