/** A pane as codex-pane.sh leaves it: Codex with its default settings, typed into a shell, and the script's tags. */
export async function scriptPane(rig) {
  const size = ["-x", "220", "-y", "50"];
  const pane = rig.tmux("new-session", "-d", "-P", "-F", "#{pane_id}", "-s", "codex-collab", ...size, "-c", rig.repo);
  const tags = { role: "codex", repo: rig.repo, launched_by: "codex-pane.sh" };
  for (const [name, value] of Object.entries(tags)) rig.tmux("set-option", "-p", "-t", pane, `@cwc_${name}`, value);
  rig.tmux("send-keys", "-t", pane, "codex -c model_reasoning_effort=high", "Enter");
  await rig.untilScreen(pane, "scripted high");
  // The title has a spinner until start-up is over, which the script waits for too.
  await rig.ok("wait", pane);
  return pane;
}

/** Sends a message as codex-pane.sh does. */
export function sendAsScript(rig, pane, message) {
  rig.tmux("set-option", "-p", "-t", pane, "@cwc_baseline", "123456789");
  rig.type(pane, message, "Enter");
}
