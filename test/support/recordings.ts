import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const FOLDER = join(import.meta.dir, "../recordings");

export const RECORDED_VERSIONS = readdirSync(FOLDER);

export function recordedLog(version) {
  return join(FOLDER, version, "session.jsonl");
}

/** Every recorded screen. Its first line has the cursor and the title. */
export const SCREENS = RECORDED_VERSIONS.flatMap((version) =>
  readdirSync(join(FOLDER, version))
    .filter((name) => name.endsWith(".screen"))
    .map((name) => {
      const [, x, y, shown, title, screen] = /^(\d+) (\d+) (\d) ?([^\n]*)\n(.*)$/s.exec(
        readFileSync(join(FOLDER, version, name), "utf8"),
      );
      return {
        version,
        name,
        snapshot: { title, screen, cursor: { x: Number(x), y: Number(y), shown: shown === "1" } },
      };
    }),
);
