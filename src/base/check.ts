import { problemOf } from "./failure.ts";
import type { Problem } from "./problems.ts";

/** One line of `doctor`. Its cure is a text, or the words of a call of ours. A problem brings its own words. */
export type Check = { name: string; status: "ok" | "warn" | "fail" } & (
  | { detail: string; cure?: string | string[] }
  | { problem: Problem }
);

export function ok(name: string, detail: string): Check {
  return { name, status: "ok", detail };
}

export function warn(name: string, detail: string, cure: string | string[]): Check {
  return { name, status: "warn", detail: detail.trim(), cure };
}

export function fail(name: string, detail: string, cure: string | string[]): Check {
  return { name, status: "fail", detail: detail.trim(), cure };
}

export async function attempt(name: string, check: () => Promise<string>): Promise<Check> {
  try {
    return ok(name, await check());
  } catch (error) {
    return { name, status: "fail", problem: problemOf(error) };
  }
}
