// Loaded before the tests. It calls each version of a function on copies of the arguments that the
// tests give it, and on others near them. The lines that it writes are read by tools/comparing.py.
const { appendFileSync } = require("node:fs");
const vm = require("node:vm");
const { copy, digest, near, shape, shortText } = require("./values.cjs");

const FILE = process.env.REGREEN_COMPARISONS;
const PRESENT = "-1";
const [MOST_OWN, MOST_NEAR, NEAR_EACH, MOST_HANGS] = [100, 120, 16, 3];
const [CALL_MS, ALL_MS] = [150, 1500];
const UNKNOWN = { kind: "unknown", text: "", digest: 0 };

// Taken now, since tests replace timers and `process`.
const cpuUsage = process.cpuUsage.bind(process);
const cpuMs = () => cpuUsage().user / 1000;
// Only a script can be stopped in the middle of a loop.
const script = new vm.Script("work()");
const scope = vm.createContext({});

// For each input, whether it was a test's own.
const seen = new Map();
const hangs = {};
let [version, depth, owns, nears, spent] = [PRESENT, 0, 0, 0, 0];

function ending(body, receiver, values) {
  try {
    return { value: body.apply(receiver, values) };
  } catch (error) {
    return { error, raised: String(error?.constructor?.name ?? typeof error) };
  }
}

function described({ value, raised }, input) {
  if (raised) return { kind: "raises", text: raised, digest: digest(raised) };
  if (typeof value?.then === "function") {
    value.then(undefined, () => {});
    return UNKNOWN;
  }
  const kind = value === null ? "null" : (value?.constructor?.name ?? typeof value);
  return { kind, text: shortText(value), digest: digest(shape([value, input])) };
}

// An input is the receiver and then the arguments.
function outcome(bodies, at, input) {
  if (hangs[at] >= MOST_HANGS) return UNKNOWN;
  const [started, outer] = [cpuMs(), depth];
  try {
    const own = copy(input);
    [version, depth] = [at, depth + 1];
    scope.work = () => described(ending(bodies[at], own[0], own.slice(1)), own);
    return script.runInContext(scope, { timeout: CALL_MS });
  } catch (error) {
    // On a busy machine the time may have passed without the call's doing.
    const hasHung = error?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT" && cpuMs() - started > CALL_MS / 10;
    hangs[at] = (hangs[at] ?? 0) + hasHung;
    return hasHung ? { kind: "raises", text: "Timeout", digest: digest("Timeout") } : UNKNOWN;
  } finally {
    [version, depth] = [PRESENT, outer];
  }
}

// Whether the input was of use. `real` is how the test's own call ended, if it made this one.
function observe([name, ...names], bodies, input, real) {
  const key = shape(input);
  if (seen.get(key) || (seen.has(key) && !real)) return false;
  seen.set(key, Boolean(real));
  // A copy lacks private fields, and a function may keep state or draw on chance.
  const present = outcome(bodies, PRESENT, input);
  if (present === UNKNOWN || (real && real.digest !== present.digest)) return false;
  const trials = Object.keys(bodies).filter((at) => at !== PRESENT);
  const results = Object.fromEntries(trials.map((at) => [at, outcome(bodies, at, input)]));
  if (outcome(bodies, PRESENT, input).digest !== present.digest) return false;
  const given = names.map((own, at) => `${own}=${shortText(input[at + 1])}`);
  if (input[0] !== undefined) given.unshift(`this=${shortText(input[0])}`);
  const line = { near: !real, text: `${name}(${given.join(", ")})`, results };
  appendFileSync(FILE, `${JSON.stringify(line)}\n`);
  return true;
}

function explore(labels, bodies, input, real) {
  if (!observe(labels, bodies, input, real)) return;
  const columns = input.map((value, at) =>
    (at ? near(value) : []).map((other) => input.map((own, place) => (place === at ? other : own))),
  );
  const rows = Array.from({ length: NEAR_EACH }, (_, row) => columns.map((own) => own[row]));
  for (const other of rows.flat().filter(Boolean).slice(0, NEAR_EACH)) {
    if (nears < MOST_NEAR) nears += observe(labels, bodies, other);
  }
}

function charged(work) {
  const started = cpuMs();
  try {
    return work();
  } catch {
    // The arguments are too large to copy, or refuse to be read.
  } finally {
    spent += cpuMs() - started;
  }
}

// `labels` are the function's name and its parameters', or null if it is not the watched one.
process.regreenCall = (labels, receiver, values, bodies) => {
  const body = bodies[version] ?? bodies[PRESENT];
  if (!labels || depth || owns >= MOST_OWN || spent > ALL_MS) return body.apply(receiver, values);
  const before = charged(() => copy([receiver, ...values]));
  owns += 1;
  depth += 1;
  const end = ending(body, receiver, values);
  depth -= 1;
  if (before && typeof end.value?.then !== "function") {
    charged(() => explore(labels, bodies, before, described(end, [receiver, ...values])));
  }
  if (end.raised) throw end.error;
  return end.value;
};
