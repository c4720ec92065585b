const { readFileSync } = require("node:fs");
const { basename } = require("node:path");

const { numberer, problem, tell } = require("./events.cjs");

// How long what the tests left running may keep the process alive.
const LATE_MILLISECONDS = 2000;
// Tests may replace it with a fake.
const { setTimeout } = globalThis;

// Mocha adds the files of its configuration to those that it is given, so the choice is made here.
function keepWanted(suite, { files, names }) {
  const isWanted = (test) =>
    (!files.length || !test.file || files.includes(basename(test.file))) &&
    new RegExp(names).test(test.fullTitle());
  suite.tests = suite.tests.filter(isWanted);
  suite.suites.forEach((inner) => keepWanted(inner, { files, names }));
}

function titlesOf(node) {
  return node.root || !node.parent ? [] : [...titlesOf(node.parent), node.title];
}

function problemOf(error) {
  const own = problem(error);
  if (!error?.showDiff || error.expected === undefined) return own;
  const { inspect } = require("node:util");
  const sides = `\n\nExpected: ${inspect(error.expected)}\nReceived: ${inspect(error.actual)}`;
  // Chai shortens the values in its message.
  return /…|\[ Array\(|\{ Object \(/.test(own.message) ? { ...own, message: own.message + sides } : own;
}

module.exports = class {
  constructor(runner) {
    keepWanted(runner.suite, JSON.parse(readFileSync(process.env.REGREEN_PROBE_WANTED, "utf8")));
    const repeatOf = numberer();
    const told = new Map();
    let file;
    const enter = (node) => {
      if (!node.file || node.file === file) return;
      if (file) tell("ended", { file });
      tell("started", { file: (file = node.file) });
    };
    const result = (test, outcome, error) => {
      enter(test);
      const titles = titlesOf(test);
      // A test may fail after it has passed.
      if (!told.has(test)) told.set(test, repeatOf(file, titles));
      const details = { outcome, milliseconds: test.duration ?? 0, repeat: told.get(test) };
      tell("result", { file, titles, ...details, problem: error && problemOf(error) });
    };
    runner.on("suite", enter);
    runner.on("test", enter);
    runner.on("pass", (test) => result(test, "passed"));
    runner.on("pending", (test) => result(test, "skipped"));
    runner.on("fail", (test, error) => {
      if (test.type === "test" && test.parent) return result(test, "failed", error);
      const current = test.ctx?.currentTest;
      enter(current ?? test);
      if (current && !current.state) return result(current, "failed", error);
      tell("around", { file, titles: titlesOf(test.parent ?? test), problem: problemOf(error) });
    });
    runner.on("end", () => {
      if (file) tell("ended", { file });
      tell("finished");
      setTimeout(() => process.exit(), LATE_MILLISECONDS).unref();
    });
  }
};
