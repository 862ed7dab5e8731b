// How the scripted model runs shell commands. Codex hands a command back after ten seconds, even if it is still running.
// The model then waits for it to end, so that no test depends on the speed of the machine.

const STILL_RUNNING = /^Chunk ID: .*\nWall time: .*\nProcess running with session ID (\d+)\n/;
const HEADER = /^[\s\S]*?^Output:\n/m;
const LONGEST_SCRIPT_MS = 600_000;

export function commandArguments({ run, escalate }) {
  const escalation = { sandbox_permissions: "require_escalated", justification: "The script asks for it" };
  return { cmd: run, login: false, ...(escalate && escalation) };
}

/** The lines of a script in code mode that run a command to its end, and print its output. */
export function commandInScript(step) {
  return `{
  let result = await tools.exec_command(${JSON.stringify(commandArguments(step))});
  let output = result.output;
  while (result.session_id) output += (result = await tools.write_stdin({ session_id: result.session_id })).output;
  text(output);
}`;
}

/** A whole script in code mode for one command. */
export function commandScript(step) {
  return `// @exec: {"yield_time_ms": ${LONGEST_SCRIPT_MS}}\n${commandInScript(step)}`;
}

/** The steps that wait for the commands that a request reports as still running. */
export function waitingSteps(input) {
  const newest = input.slice(input.findLastIndex((item) => isCall(item) || item.role === "user") + 1);
  return newest.flatMap(({ output }) => {
    const session = typeof output === "string" && STILL_RUNNING.exec(output)?.[1];
    return session ? [{ call: "write_stdin", args: { session_id: Number(session) } }] : [];
  });
}

/** The result of the model's last tool call. If the model waited for it, the parts of its output are joined. */
export function lastToolOutput(input) {
  const start = input.findLastIndex((item) => (isCall(item) && !isWait(item)) || item.role === "user");
  const since = input.slice(start + 1);
  const outputs = since.filter((item) => item.type?.endsWith("_output")).map(({ output }) => output);
  if (!since.some(isWait)) return outputs.at(-1);
  return HEADER.exec(outputs.at(-1))[0] + outputs.map((output) => output.replace(HEADER, "")).join("");
}

function isCall(item) {
  return item.type?.endsWith("_call") ?? false;
}

function isWait(item) {
  return isCall(item) && item.name === "write_stdin";
}
