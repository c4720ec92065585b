// Copies, describes and varies values. They may come from another realm, as they do under Jest.
const { createHash } = require("node:crypto");
const { inspect, types } = require("node:util");

const [MOST_VALUES, MOST_CHARACTERS] = [5000, 80];
const tag = (value) => Object.prototype.toString.call(value).slice(8, -1);
const isPlain = (value) =>
  tag(value) === "Object" && ["Object", undefined].includes(value.constructor?.name);

function copy(whole) {
  const copies = new Map();
  function blank(value) {
    if (Array.isArray(value)) return value.slice(0, 0);
    if (types.isMap(value) || types.isSet(value)) return new value.constructor();
    if (types.isDate(value) || types.isRegExp(value)) return new value.constructor(value);
    if (types.isTypedArray(value)) return value.constructor.from(value);
    if (tag(value) === "URL") return new value.constructor(value.href);
    return tag(value) === "Object" ? Object.create(Object.getPrototypeOf(value)) : value;
  }
  function copied(value) {
    if (typeof value !== "object" || value === null) return value;
    if (copies.has(value)) return copies.get(value);
    const twin = blank(value);
    copies.set(value, twin);
    if (copies.size > MOST_VALUES) throw new RangeError("It is too large.");
    if (types.isMap(value)) value.forEach((item, key) => twin.set(copied(key), copied(item)));
    if (types.isSet(value)) value.forEach((item) => twin.add(copied(item)));
    if (twin !== value && ["Object", "Array"].includes(tag(value))) {
      const fields = Object.getOwnPropertyDescriptors(value);
      for (const key of Reflect.ownKeys(fields)) {
        if ("value" in fields[key]) fields[key].value = copied(fields[key].value);
        Object.defineProperty(twin, key, fields[key]);
      }
    }
    return twin;
  }
  return copied(whole);
}

const shape = (value) =>
  inspect(value, { depth: 6, maxArrayLength: 200, maxStringLength: null, customInspect: false });

function shortText(value) {
  const text = inspect(value, { depth: 2, breakLength: Infinity, compact: true }).split("\n")[0];
  return text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS - 1)}…` : text;
}

const digest = (text) => createHash("sha256").update(text).digest().readUInt32BE(0);

function near(value, depth = 0) {
  if (typeof value === "boolean") return [!value];
  if (typeof value === "bigint") return [value + 1n, value - 1n, -value, 0n];
  if (typeof value === "number") {
    const step = Number.isInteger(value) ? 1 : 0.5;
    return [value + step, value - step, 0 - value, value * 2, 0, value + 10];
  }
  if (typeof value === "string") {
    const letters = [...value];
    const swapped = value === value.toUpperCase() ? value.toLowerCase() : value.toUpperCase();
    const varied = [...ends(letters), [letters[0], ...letters]].map((own) => own.join(""));
    return [...varied, swapped, value + value];
  }
  const inner = (item) => (depth < 2 ? near(item, depth + 1).slice(0, 3) : []);
  if (Array.isArray(value)) {
    const replaced = (at, other) => value.map((own, place) => (place === at ? other : own));
    const varied = value.slice(0, 3).flatMap((item, at) => inner(item).map((o) => replaced(at, o)));
    return [...ends(value), ...varied];
  }
  if (!isPlain(value)) return [];
  const twin = (more) => Object.assign(Object.create(Object.getPrototypeOf(value)), value, more);
  const keys = Object.keys(value).slice(0, 4);
  return keys.flatMap((key) => inner(value[key]).map((other) => twin({ [key]: other })));
}

function ends(items) {
  const longer = items.concat(items.slice(-1));
  return [items.slice(1), items.slice(0, -1), longer, items.slice().reverse(), items.slice(0, 0)];
}

module.exports = { copy, digest, near, shape, shortText };
