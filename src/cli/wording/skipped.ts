import { quote } from "../../base/shell.ts";
import { listSome, oneLine } from "../../base/text.ts";

/** Returns the line that names the files which nobody has read, or no line if there are none. */
export function describeSkipped(skipped: { path: string; reason: string }[]): string[] {
  const items = skipped.map(({ path, reason }) =>
    reason === "nested repository"
      ? `${path} (a nested repository, which was not read; review it with --repo ${quote(path)})`
      : `${path} (${reason})`,
  );
  return items.length > 0 ? [oneLine(`Skipped: ${listSome(items)}`)] : [];
}
