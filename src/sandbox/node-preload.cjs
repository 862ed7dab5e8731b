// Loaded by every Node that runs in a copy, on Linux. Node gives its children sockets for their standard streams. Codex's
// sandbox forbids the calls that tell a socket's kind and that end its input. So a child Node would read and print
// nothing, and `execSync` would fail.
const fs = require("node:fs");
const { Server } = require("node:net");
const { Writable } = require("node:stream");

function isSocket(fd) {
  try {
    // Without `bigint`, the call overwrites a buffer that Node's module loader reads, and pnpm does not start.
    return fs.fstatSync(fd, { bigint: true }).isSocket();
  } catch {
    return false;
  }
}

function writerTo(fd) {
  const write = (chunk, _encoding, done) => {
    for (let written = 0; written < chunk.length; ) {
      try {
        written += fs.writeSync(fd, chunk, written);
      } catch (error) {
        if (error.code !== "EAGAIN") return done(error);
      }
    }
    done();
  };
  return Object.assign(new Writable({ write }), { fd });
}

function replace(name, fd, open) {
  if (!isSocket(fd)) return;
  let stream;
  Object.defineProperty(process, name, { configurable: true, enumerable: true, get: () => (stream ??= open(fd)) });
}

/** A descriptor from which these bytes can be read. */
function fileWith(bytes) {
  const path = `${require("node:os").tmpdir()}/stdin-${require("node:crypto").randomUUID()}`;
  fs.writeFileSync(path, bytes);
  const fd = fs.openSync(path, "r");
  fs.unlinkSync(path);
  return fd;
}

/** Gives each child that is waited for a file as its input. All of Node's synchronous calls go through this binding. */
function replaceSyncInput(binding) {
  const { spawn } = binding;
  binding.spawn = (options) => {
    const [stdin, ...others] = options.stdio;
    if (stdin.type !== "pipe") return spawn(options);
    const fd = fileWith(stdin.input ?? "");
    try {
      return spawn({ ...options, stdio: [{ type: "fd", fd }, ...others] });
    } finally {
      fs.closeSync(fd);
    }
  };
}

try {
  replaceSyncInput(process.binding("spawn_sync"));
} catch {
  // A Node that withholds the binding runs all else as before.
}

// `vitest --typecheck` has tsc write this file into vitest's own package, which is read-only in a copy.
const buildInfoAt = process.argv.indexOf("--tsBuildInfoFile") + 1;
if (buildInfoAt > 0 && process.argv[buildInfoAt]?.includes("/vitest/dist/"))
  process.argv[buildInfoAt] = `${require("node:os").tmpdir()}/vitest-${process.pid}.tsbuildinfo`;

// The command `tsx` listens on a socket, which is forbidden too. It needs that only to watch files and pass signals on.
const { listen } = Server.prototype;
Server.prototype.listen = function (...args) {
  if (typeof args[0] !== "string" || !/\/tsx-[^/]*\/\d+\.pipe$/.test(args[0])) return listen.apply(this, args);
  if (typeof args[1] === "function") process.nextTick(args[1]);
  return this;
};

// A worker thread's streams go through the main thread.
if (require("node:worker_threads").isMainThread) {
  replace("stdin", 0, (fd) => fs.createReadStream(null, { fd, autoClose: false }));
  replace("stdout", 1, writerTo);
  replace("stderr", 2, writerTo);
}
