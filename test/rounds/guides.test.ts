import { expect } from "bun:test";
import { GUIDES, playGuide } from "../support/guides.ts";
import { ROOT } from "../support/programs.ts";
import { scenario } from "../support/rounds.ts";

for (const name of GUIDES) {
  scenario(`the transcript in the guide ${name} is what the commands print`, async (rig) => {
    const [, transcript] = /```console\n(.*?)```/s.exec(rig.read(`${ROOT}/docs/guides/${name}.md`));
    expect(transcript).toBe(await playGuide(rig, name));
  });
}
