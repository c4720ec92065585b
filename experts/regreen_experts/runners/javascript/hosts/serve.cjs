// The kept process's side of its talk with ../host.py.
const { createInterface } = require("node:readline");

const { tell } = require("../reporters/events.cjs");

// A runner has `prepare`, `run`, `cancel` and `status`. One request is served at a time.
exports.serve = async (runner) => {
  const work = { isCancelled: false, choose };
  const requests = [];
  let wake, chosen;

  // Regreen picks, among the test files that an edit reaches, those to run now and their order.
  function choose(related) {
    if (work.isCancelled) return [];
    tell("related", { related });
    return new Promise((resolve) => (chosen = resolve));
  }

  const lines = createInterface({ input: process.stdin });
  lines.on("close", () => process.exit());
  lines.on("line", (line) => {
    const message = JSON.parse(line);
    if (message.do === "cancel") {
      work.isCancelled = true;
      chosen?.([]);
      runner.cancel();
    } else if (message.do === "choose") {
      chosen(message.files);
    } else {
      work.isCancelled = false;
      requests.push(message);
      wake?.();
    }
  });

  for (;;) {
    tell("idle", await runner.status());
    if (!requests.length) await new Promise((resolve) => (wake = resolve));
    const request = requests.shift();
    await runner[request.do](request, work);
  }
};
