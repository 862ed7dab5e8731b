// Every Node process in a copy loads this file. It works round two tools that the sandbox would otherwise stop.
const { Server } = require("node:net");

// `vitest --typecheck` has tsc write this file into vitest's own package, which is read-only in a copy.
const buildInfoAt = process.argv.indexOf("--tsBuildInfoFile") + 1;
if (buildInfoAt > 0 && process.argv[buildInfoAt]?.includes("/vitest/dist/"))
  process.argv[buildInfoAt] = `${require("node:os").tmpdir()}/vitest-${process.pid}.tsbuildinfo`;

// The command `tsx` listens on a Unix socket, which the sandbox forbids. It needs that only to watch files and pass signals on.
const { listen } = Server.prototype;
Server.prototype.listen = function (...args) {
  if (typeof args[0] !== "string" || !/\/tsx-[^/]*\/\d+\.pipe$/.test(args[0])) return listen.apply(this, args);
  if (typeof args[1] === "function") process.nextTick(args[1]);
  return this;
};
