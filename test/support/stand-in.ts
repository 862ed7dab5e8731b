/**
 * Puts a stand-in in Codex's place that shows a dialog, for those that the real one shows only to a real account.
 * The function returned gives the keys that have reached it.
 */
export function showDialog(rig, text) {
  const [screen, keys] = [rig.write(`${rig.root}/dialog`, `${text}\n`), rig.write(`${rig.root}/keys`, "")];
  rig.wrapTerminal(`printf '\\033[?25l'; cat ${screen}; stty raw -echo; exec cat >${keys}`);
  return async () => {
    // Keys arrive in order, so once ours is there, so is every earlier one.
    rig.tmux("send-keys", "-t", rig.panes()[0], "~");
    await rig.until(() => rig.read(keys).endsWith("~"));
    return rig.read(keys).slice(0, -1);
  };
}
