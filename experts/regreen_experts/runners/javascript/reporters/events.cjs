// What the reporters tell Regreen: one line of JSON for each event. See ../events.py.
const { writeSync } = require("node:fs");

const LONE_SURROGATE = /\p{Surrogate}/gu;
const wellFormed = (_, value) =>
  typeof value === "string" ? value.replace(LONE_SURROGATE, "?") : value;

// Written at once, since the process may be killed in the middle of a test.
exports.tell = (event, details = {}) => {
  const json = JSON.stringify({ event, ...details, to: "regreen" }, wellFormed);
  let rest = Buffer.from(`\n@regreen ${json}\n`);
  while (rest.length) {
    try {
      rest = rest.subarray(writeSync(1, rest));
    } catch (error) {
      // A pipe is full until Regreen has read from it.
      if (error.code !== "EAGAIN") throw error;
    }
  }
};

exports.problem = (error) => ({
  name: String(error?.name ?? "Error"),
  message: String(error?.message ?? error),
  stack: String(error?.stack ?? ""),
});

// Counts the tests of a file that have the same titles, from 1.
exports.numberer = () => {
  const counts = new Map();
  return (file, titles) => {
    const key = JSON.stringify([file, titles]);
    return counts.set(key, (counts.get(key) ?? 0) + 1).get(key);
  };
};
