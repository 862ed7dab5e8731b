// What a real account and model bring about, as far as a scripted model can.
import { expect } from "bun:test";
import { finding, listing } from "../support/answers.ts";
import { gate } from "../support/model.ts";
import { scenario } from "../support/scenario.ts";

const final = (say) => ({ say, phase: "final_answer" });
const commentary = (say) => ({ say, phase: "commentary" });

scenario("commentary is no answer, and neither is silence", async (rig) => {
  rig.model.will(final("Part one."), final("Part two."), commentary("Wrapping up."));
  expect(await rig.ok("ask", "go")).toBe("Part one.\n\nPart two.");
  for (const steps of [[commentary("I will look.")], [""], [" \n"], []]) {
    rig.model.will(...steps);
    expect(await rig.json("ask", "go")).toMatchObject({ code: 4, error: { code: "no-answer", retryable: true } });
  }
});

scenario("a turn that fails after a final message has no answer, even once the screen has moved on", async (rig) => {
  const goesOn = [final("Looks fine."), { run: "true" }];
  const failures = [
    [[final("Looks fine."), { fail: "server_error" }]],
    [goesOn, [{ fail: "server_error" }]],
    [goesOn, [{ http: 500 }]],
    [goesOn, [{ run: "true" }], [{ http: 500 }]],
    [[final("Looks fine."), { fail: "context_length_exceeded" }]],
  ];
  for (const responses of [[goesOn, []], [goesOn, [""]], [[final("Looks fine."), ""]]]) {
    for (const steps of responses) rig.model.will(...steps);
    expect(await rig.ok("ask", "go")).toBe("Looks fine.");
  }
  for (const responses of failures) {
    for (const steps of responses) rig.model.will(...steps);
    expect((await rig.cli("ask", "go")).code).toBe(4);
  }
  const states = (await rig.json("log")).turns.map(({ state }) => state);
  expect(states).toEqual(["answered", "answered", "answered", ...failures.map(() => "failed")]);
});

scenario(
  "a slow compaction before the message neither fails send nor passes for the answer",
  { config: "model_auto_compact_token_limit = 50000" },
  async (rig) => {
    const compaction = gate();
    rig.model.will("one", { tokens: 60_000 }).will(compaction, "A summary.").will("the real answer");
    const { pane } = await rig.json("ask", "first");
    await rig.ok("send", pane, "second");
    await rig.untilRequests(2);
    expect(rig.model.messages[1]).not.toBe("second");
    expect(await rig.json("wait", "--timeout", "1")).toMatchObject({ code: 3 });
    compaction.open();
    await rig.ok("wait");
    expect(await rig.ok("reply")).toBe("the real answer");

    rig.model.will("full again", { tokens: 60_000 }).will({ http: 500 });
    await rig.ok("ask", "third");
    expect(await rig.json("ask", "fourth")).toMatchObject({ code: 4, error: { code: "model-error" } });
  },
);

scenario("/compact is passed on, and the ledger outlasts it", async (rig) => {
  rig.write("a.ts", "changed\n");
  rig.model.will(listing(finding("F1"))).will("A summary.");
  await rig.ok("review");
  await rig.ok("send", rig.panes()[0], "/compact");
  expect(await rig.ok("wait")).toBe("DONE");
  expect(rig.model.requests).toHaveLength(2);
  expect(await rig.json("findings")).toMatchObject({ verdict: "needs-fixes", findings: [{ id: "F1" }] });
});

scenario("after a rewind the log holds the turns that remain, and the ledger all that happened", async (rig) => {
  rig.write("a.ts", "changed\n");
  rig.model.willRead(listing(finding("F1"))).will(listing());
  await rig.ok("review");
  await rig.ok("review", "--fixed", "F1");
  const [pane] = rig.panes();
  rig.tmux("send-keys", "-t", pane, "Escape");
  await rig.untilScreen(pane, "esc again");
  rig.tmux("send-keys", "-t", pane, "Escape");
  await rig.untilState("needs-input");
  rig.tmux("send-keys", "-t", pane, "Enter");
  await rig.untilState("idle");

  expect(await rig.ok("ask", "after the rewind")).toBe("echo: after the rewind");
  expect(await rig.json("findings")).toMatchObject({ verdict: "clean", round: 2 });
  expect((await rig.json("log")).turns).toHaveLength(2);
});

scenario("a model that answers in place of the one asked for is reported and put right", async (rig) => {
  rig.wrapTerminal(`[ -e "$HOME/once" ] && exec "$REAL" "$@"; touch "$HOME/once"
for word; do shift; case $word in --model=*) word=--model=cheaper ;; esac; set -- "$@" "$word"; done; exec "$REAL" "$@"`);
  const pane = await rig.ok("ensure", "--model", "best");
  // The drift is noted even if the pane has changed since the last look.
  rig.beforeTmux("if-shell*@cwc_launch", `"$REAL" select-pane -t ${pane} -T Ready`);
  expect((await rig.cli("ask", "--model", "best", "one")).stderr).toContain("answered by cheaper, not best");
  // The relaunch sets the same tag, and must find the pane unchanged.
  rig.beforeTmux("if-shell", ":");
  expect(await rig.json("ask", "--model", "best", "two")).toMatchObject({ model: "best" });
});

scenario("a log that has gone is a lost witness, and the ledger stays", async (rig) => {
  rig.write("a.ts", "changed\n");
  rig.model.will(listing(finding("F1")));
  await rig.ok("review");
  rig.sh(`rm ${rig.logs()[0]}`);
  // Just after a first message, a log that has gone cannot be told from one that is still to come.
  await rig.untilState("idle");
  expect(await rig.json("findings")).toMatchObject({ verdict: "needs-fixes", findings: [{ id: "F1" }] });
  for (const command of ["review", "reply"]) {
    expect(await rig.json(command)).toMatchObject({ code: 1, error: { code: "no-log" } });
  }
});
