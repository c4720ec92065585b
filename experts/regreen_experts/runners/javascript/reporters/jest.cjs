const { numberer, tell } = require("./events.cjs");

const OUTCOMES = { passed: "passed", failed: "failed" };

// Jest gives an error as text: its name and message, and then its stack.
function problemIn(text) {
  const plain = text.replace(/\x1b\[[0-9;]*m/g, "");
  const [, name = "Error", message] = /^(?:(\w*(?:Error|Exception)): )?(.*)/s.exec(
    plain.split(/\n\s+at /)[0],
  );
  return { name, message, stack: plain };
}

module.exports = class {
  onTestStart({ path }) {
    tell("started", { file: path });
  }

  onTestCaseResult() {
    tell("beat");
  }

  onTestResult({ path: file }, { testResults, testExecError: error }) {
    const repeatOf = numberer();
    for (const test of testResults) {
      const titles = [...test.ancestorTitles, test.title];
      tell("result", {
        file,
        titles,
        repeat: repeatOf(file, titles),
        outcome: OUTCOMES[test.status] ?? "skipped",
        milliseconds: test.duration ?? 0,
        problem: test.status === "failed" ? problemIn(test.failureMessages[0] ?? "") : null,
      });
    }
    if (error) {
      const text = error.stack?.includes(error.message) ? error.stack : error.message;
      tell("around", { file, problem: problemIn(text || error.stack || String(error)) });
    }
    tell("ended", { file });
  }

  onRunComplete(_, results) {
    // With --ci, a snapshot that nothing uses may fail the run.
    if (results?.snapshot?.unchecked || results?.snapshot?.filesRemoved) tell("excused");
    tell("finished");
  }
};
