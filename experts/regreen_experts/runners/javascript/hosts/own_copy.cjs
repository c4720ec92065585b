// A package finds the project from where it is installed, which is the original. What it then
// requires of the project's own files is taken from the copy.
const { existsSync, writeSync } = require("node:fs");
const Module = require("node:module");
const { isAbsolute, join, sep } = require("node:path");
const { fileURLToPath } = require("node:url");

const { REGREEN_PROBE_ORIGINAL: url, REGREEN_PROBE_COPY: copy } = process.env;
// A test may start a program with only some of the variables.
if (url && copy) {
  const original = fileURLToPath(url) + sep;
  const resolve = Module._resolveFilename;
  Module._resolveFilename = function (...given) {
    const file = resolve.apply(this, given);
    if (!isAbsolute(file) || !file.startsWith(original) || file.startsWith(copy)) return file;
    const rest = file.slice(original.length);
    const isOwn = !rest.split(sep).includes("node_modules") && existsSync(join(copy, rest));
    return isOwn ? join(copy, rest) : file;
  };
}

// `node --test` reports a test under the file that declares it, which may be a helper. This line
// comes first from each test file's process, and tells the reporter whose tests follow.
if (process.env.NODE_TEST_CONTEXT && process.env.REGREEN_PROBE_ENTRY) {
  delete process.env.REGREEN_PROBE_ENTRY;
  writeSync(1, "@regreen entry\n");
}
