// Added to the end of a test file in the copy. It records what an assertion compares, and lets the
// test go on after one that fails. The records are those of evidence/comparison.py.
function _regreen_(file, site, relation, variables, holders) {
  const tag = (value) => Object.prototype.toString.call(value).slice(8, -1);
  const text = (value) => ({ kind: "text", text: value });
  const isMatcher = (value) => typeof value?.asymmetricMatch === "function";
  const isPlain = (value) =>
    tag(value) === "Object" && ["Object", undefined].includes(value.constructor?.name);
  const hasFields = (value) => tag(value) === "Object" && !isMatcher(value);
  const encode = (value) => JSON.stringify(value);
  let room = 20000;

  function datum(value, depth = 0) {
    const inner = (item) => datum(item, depth + 1);
    if (depth > 12 || room-- < 0) return { kind: "other", text: tag(value) };
    if (typeof value === "string") return text(value);
    if (Number.isFinite(value)) return { kind: "number", text: String(value) };
    if (typeof value === "bigint") return { kind: "constant", text: `${value}n` };
    if (value == null || ["boolean", "number"].includes(typeof value)) {
      return { kind: "constant", text: String(value) };
    }
    if (typeof value === "function" && !isMatcher(value)) {
      return /^[A-Z]/.test(value.name) ? { kind: "name", text: value.name } : { kind: "other" };
    }
    if (tag(value) === "RegExp") return text(value.source);
    if (Array.isArray(value)) return { kind: "list", items: Array.from(value, inner) };
    if (/Containing/.test(value.constructor?.name) && typeof value.sample === "object") {
      return datum(value.sample, depth);
    }
    if (hasFields(value)) return mapping(Object.keys(value), (key) => inner(value[key]));
    const made = { Set: () => [...value], Map: () => [...value], Date: () => value.toJSON() };
    if (!made[tag(value)]) return { kind: "other", text: value.constructor?.name ?? tag(value) };
    const keys = [{ kind: "number", text: "0" }];
    return { kind: "object", text: tag(value), keys, items: [inner(made[tag(value)]())] };
  }

  function mapping(keys, item) {
    return { kind: "mapping", keys: keys.map(text), items: keys.map(item) };
  }

  // The actual value, with the expected one's parts where those accept it.
  function beside(expected, actual, how, depth = 0) {
    if (isMatcher(expected)) {
      if (expected.asymmetricMatch(actual)) return datum(expected, depth);
      if (!/ObjectContaining/.test(expected.constructor.name)) return datum(actual, depth);
      return beside(expected.sample, actual, { ...how, only: depth }, depth);
    }
    const inner = (old, item) => beside(old, item, how, depth + 1);
    if (depth < 12 && Array.isArray(expected) && Array.isArray(actual)) {
      return { kind: "list", items: Array.from(actual, (item, at) => inner(expected[at], item)) };
    }
    if (depth >= 12 || !isPlain(expected) || !hasFields(actual)) return datum(actual, depth);
    const isPart = how.only === true || how.only === depth;
    const keys = Object.keys(isPart ? expected : actual).filter(
      (key) => actual[key] !== undefined || isPart || key in expected || how.isStrict,
    );
    return mapping(keys, (key) => inner(expected[key], actual[key]));
  }

  function shown() {
    const found = {};
    for (const [name, read] of Object.entries(variables)) {
      try {
        room = 200;
        found[name] = datum(read());
      } catch {} // It is not set yet.
    }
    return found;
  }

  // For each member of an enum that is expected, all of that enum's.
  function constants() {
    const found = {};
    for (const [name, read] of Object.entries(holders)) {
      const [holder, prefix] = [read() ?? {}, name.replace(/\w+$/, "")];
      const members = Object.entries(holder).filter(([key]) => /^[A-Z]\w*$/.test(key));
      if (members.every(([key, value]) => typeof value === "string" || holder[value] === key)) {
        found[name] = Object.fromEntries(members.map(([key, own]) => [prefix + key, datum(own)]));
      }
    }
    return found;
  }

  function record(held, expected, actual, more = {}) {
    if (held && !["contains", "matches"].includes(more.relation ?? relation)) return;
    const line = { file, site, relation, held, expected, actual, ...more };
    const json = `${encode(held ? line : { ...line, constants: constants(), variables: shown() })}\n`;
    const write = (fs) => fs.appendFileSync(process.env.REGREEN_COMPARISONS, json);
    const fs = process.getBuiltinModule?.("node:fs");
    write(fs ?? require("node:fs"));
  }

  function crashIn(error) {
    const isOfEngine = /is not |Cannot (read|set|access|destructure)|undefined|call stack|Unexpected/;
    const isBuiltIn = /^(Type|Reference|Range|Syntax)Error$/.test(error?.name);
    return isBuiltIn && isOfEngine.test(error.message) ? `${error.name}: ${error.message}` : "";
  }

  function recordThrown(held, expected, error, isWhole) {
    const crash = crashIn(error);
    const message = text(String(error?.message ?? error));
    if (typeof expected === "function") {
      record(held, datum(expected), datum(error?.constructor), { relation: "instance", crash });
    } else if (typeof expected === "string") {
      record(held, text(expected), message, { relation: "contains", crash });
    } else if (tag(expected) === "RegExp") {
      const whole = isWhole ? text(String(error)) : message;
      record(held, datum(expected), whole, { relation: "matches", crash });
    } else if (tag(expected) === "Error") {
      const keys = [{ kind: "number", text: "0" }];
      const made = (own) => ({ kind: "object", text: expected.constructor.name, keys, items: [own] });
      record(held, made(text(expected.message)), made(message), { relation: "equal", crash });
    } else {
      const fields = mapping(Object.keys(expected), (key) =>
        tag(expected[key]) === "RegExp" && expected[key].test(error?.[key])
          ? datum(expected[key])
          : beside(expected[key], error?.[key], {}),
      );
      record(held, datum(expected), fields, { relation: "equal", crash });
    }
  }

  function recordCall(name, given, mock) {
    const calls = mock?.mock?.calls ?? [];
    const [first, ...rest] = given;
    const isNth = /nth/i.test(name);
    const expected = isNth ? rest : given;
    const same = (call) => call.filter((own, at) => encode(own) === encode(expected[at])).length;
    const nearest = () => [...calls].sort((one, other) => same(other) - same(one))[0];
    const call = isNth ? calls[first - 1] : /last/i.test(name) ? calls.at(-1) : nearest();
    if (!call || (/Once/.test(name) && calls.length > 1)) return false;
    const as = ({ items }) => ({ kind: "object", items: isNth ? [datum(first), ...items] : items });
    record(false, as(datum(expected)), as(beside(expected, call, {})));
    return true;
  }

  // Whether the failure is recorded, so that the test may go on.
  function recordMatch(name, given, actual, held) {
    if (/CalledWith|CalledExactly/.test(name)) return held || recordCall(name, given, actual);
    let expected = name === "toHaveProperty" ? given[1] : given[0];
    if (name === "toHaveProperty") {
      const path = Array.isArray(given[0]) ? given[0] : given[0].split(/[.[\]]+/).filter(Boolean);
      actual = path.reduce((own, key) => own?.[key], actual);
    }
    if (name === "toHaveLength") actual = actual?.length;
    if (/CalledTimes/.test(name)) actual = actual?.mock?.calls.length;
    if (name === "toBeCloseTo" && Number.isFinite(actual)) {
      const decimals = String(expected).split(".")[1]?.length ?? 0;
      actual = Number(actual.toFixed(Math.max(given[1] ?? 2, decimals)));
    }
    if (tag(actual) === "Set" && relation === "contains") actual = [...actual];
    const how = { only: name === "toMatchObject" || undefined, isStrict: /Strict/.test(name) };
    const seen = relation === "equal" ? beside(expected, actual, how) : datum(actual);
    record(held, datum(expected), relation === "instance" ? datum(actual?.constructor) : seen);
    return true;
  }

  // Calls `check`, and then `tell` with whether it held. Either may be asynchronous.
  function attempt(check, tell) {
    const failed = (error) => {
      if (!tell(false)) throw error;
    };
    let result;
    try {
      result = check();
    } catch (error) {
      return failed(error);
    }
    return result?.then ? result.then(() => tell(true), failed) : void tell(true);
  }

  // A function or a promise that keeps what it throws or gives.
  function watched(subject, seen, isCalled) {
    const threw = (error) => {
      seen.thrown = { error };
      throw error;
    };
    const settled = (own) => (own?.then ? own.then((value) => (seen.value = value), threw) : own);
    if (typeof subject !== "function" || !isCalled) return settled(subject);
    return () => {
      try {
        return settled(subject());
      } catch (error) {
        return threw(error);
      }
    };
  }

  return {
    // In place of `expect`. `path` is what follows its call, such as ["resolves", "toBe"].
    expect: (expect, path) => (subject, ...more) => {
      const name = path.at(-1);
      const throws = /^toThrow/.test(name);
      const matcher = (...given) => {
        const seen = { value: subject };
        const own = throws || path.length > 1 ? watched(subject, seen, true) : subject;
        const holder = path.slice(0, -1).reduce((at, key) => at[key], expect(own, ...more));
        return attempt(
          () => holder[name](...given),
          (held) => {
            if (throws && seen.thrown) recordThrown(held, given[0], seen.thrown.error, false);
            if (throws || Boolean(seen.thrown) !== (path[0] === "rejects")) return throws && seen.thrown;
            return recordMatch(name, given, seen.thrown ? seen.thrown.error : seen.value, held);
          },
        );
      };
      return path.reduceRight((inner, key) => ({ [key]: inner }), matcher);
    },
    // Around a function of node:assert. `at` is the position of the expected value.
    assert: (check, name, at) => (...given) => {
      const seen = {};
      const throws = /throws|rejects/.test(name);
      const own = throws ? [watched(given[0], seen, true), ...given.slice(1)] : given;
      return attempt(
        () => check(...own),
        (held) => {
          if (throws && seen.thrown) recordThrown(held, given[1], seen.thrown.error, true);
          const as = name === "partialDeepStrictEqual" ? "toMatchObject" : name;
          return throws ? seen.thrown : recordMatch(as, [given[at]], given[1 - at], held);
        },
      );
    },
  };
}
