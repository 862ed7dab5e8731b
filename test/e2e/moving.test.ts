// Checkouts that are moved or removed while their pane lives.
import { expect } from "bun:test";
import { readdirSync } from "node:fs";
import { finding, listing } from "../support/answers.ts";
import { gate } from "../support/model.ts";
import { reviewing } from "../support/scenario.ts";

reviewing("a loop goes on in a moved repository, and only an idle pane without a checkout is closed", async (rig) => {
  rig.model.otherwise = () => [listing(finding("F1"))];
  await rig.ok("review");
  const [stranded] = rig.panes();
  const removed = rig.makeRepo("removed");
  const busy = await rig.ok("ensure", "--repo", removed);
  const [answer, before] = [gate(), rig.model.requests.length];
  rig.model.will(answer, "Done.");
  await rig.ok("send", busy, "go");
  await rig.untilRequests(before + 1);

  rig.sh("mv repo moved && rm -rf removed", rig.root);
  rig.repo = `${rig.root}/moved`;
  rig.write("a.ts", "mended\n");
  rig.model.otherwise = () => [listing()];
  expect(await rig.json("review", "--fixed", "F1")).toMatchObject({ code: 0, verdict: "clean", round: 2 });
  expect(rig.panes()).not.toContain(stranded);
  expect(rig.panes()).toContain(busy);

  answer.open();
  await rig.ok("wait", busy);
  await rig.ok("cleanup");
  expect(rig.panes()).toEqual([]);
  // The folders are deleted in the background, after `cleanup` has returned.
  await rig.until(() => readdirSync(`${rig.workFolder}/scratch`).length === 0);
});
