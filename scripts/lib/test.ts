import { repeatFailures, runSuite } from "./suite.ts";

const { passed, failed, skipped, failures } = await runSuite(process.argv.slice(2));
repeatFailures(failures);
if (skipped > 0) console.log(`${skipped} skipped`);
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
