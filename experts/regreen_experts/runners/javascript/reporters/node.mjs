import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

import events from "./events.cjs";

const { numberer, problem, tell } = events;
const repeatOf = numberer();
const pathOf = (file = "") => (file.startsWith("file:") ? fileURLToPath(file) : resolve(file));

export default async function* report(source) {
  const open = [];
  const printed = new Map();
  let entry;
  for await (const { type, data } of source) {
    const file = pathOf(data?.file);
    // Node reports each file as a test too, which is named by its path.
    const isFile = data?.nesting === 0 && data.name !== undefined && pathOf(data.name) === file;
    if (type === "test:stdout" && data.message.includes("@regreen entry")) {
      entry = file;
    } else if (type === "test:stderr") {
      printed.set(file, `${printed.get(file) ?? ""}${data.message}\n`.slice(-20000));
    } else if (isFile && type === "test:dequeue") {
      tell("started", { file });
    } else if (isFile && type === "test:complete") {
      tell("ended", { file });
    } else if (isFile && type === "test:fail") {
      if (data.details.error.failureType === "subtestsFailed") continue;
      tell("around", { file, problem: thrown(printed.get(file) ?? "", data.details.error) });
    } else if (isFile && type === "test:pass") {
      tell("result", { file, outcome: "passed", milliseconds: data.details.duration_ms });
    } else if (type === "test:start" && !isFile) {
      open.length = data.nesting;
      open.forEach((parent) => (parent.isParent = true));
      open.push({ name: data.name, file: entry ?? file });
    } else if (type === "test:pass" || type === "test:fail") {
      tellOf(data, open.slice(0, data.nesting + 1));
    }
  }
  tell("finished");
}

function tellOf({ details: { error, type, duration_ms }, skip, todo }, path) {
  const where = { file: path[0].file, titles: path.map(({ name }) => name) };
  const found = error && problem(error.cause ?? error);
  if (type === "suite" || path.at(-1).isParent) {
    if (error && error.failureType !== "subtestsFailed") tell("around", { ...where, problem: found });
  } else {
    const outcome = skip || todo ? "skipped" : error ? "failed" : "passed";
    const repeat = repeatOf(where.file, where.titles);
    tell("result", { ...where, repeat, outcome, milliseconds: duration_ms, problem: found });
  }
}

// A file that can't be loaded leaves its error only in what it printed.
function thrown(text, error) {
  const [, name, message] = /^(\w*Error)(?: \[\w+\])?: (.*)/m.exec(text) ?? [];
  const ending = `The test file ended with ${error.signal ?? `status ${error.exitCode}`}.`;
  return { name: name ?? "Crash", message: message ?? `${ending}\n${text}`, stack: text };
}
