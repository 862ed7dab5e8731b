/** The versions on which all end-to-end tests run. The first is the newest that has been tried. */
export const TESTED_VERSIONS = ["0.177.3", "0.144.6"];
/** Before it, Codex's dialogs, title or log are not as we read them. */
export const OLDEST_VERSION = "0.133.0";
