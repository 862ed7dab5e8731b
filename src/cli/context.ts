import type { Context } from "../base/context.ts";
import { log } from "../base/output.ts";
import { progress } from "../base/progress.ts";

export const context: Context = { report: { info: log.info, warn: log.warn, debug: log.debug, progress } };
