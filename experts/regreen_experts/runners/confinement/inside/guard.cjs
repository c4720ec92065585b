// Holds a Node.js process to the rules that regreen_guard/rules.py describes, where the kernel
// can't. NODE_OPTIONS loads it. It sees no call that a native addon makes.
const childProcess = require("node:child_process");
const dgram = require("node:dgram");
const fs = require("node:fs");
const net = require("node:net");
const path = require("node:path");
const { fileURLToPath } = require("node:url");

// Taken now, because they are about to be wrapped, and tests mock them.
const { closeSync, lstatSync, openSync, readFileSync, readlinkSync, writeSync } = fs;
const realpath = fs.realpathSync.native;

const VARIABLE = "REGREEN_PROBE_GUARD";
const rulesFile = process.env[VARIABLE];
const rules = JSON.parse(readFileSync(rulesFile, "utf8"));
const folded = (name) => (process.platform === "win32" ? name.toLowerCase() : name);
const zones = new Map(Object.entries(rules.zones).map(([name, zone]) => [folded(name), zone]));
const reported = new Set();

function report(act, target, port, allowed) {
  const line = `${JSON.stringify({ act, target, port, allowed })}\n`;
  if (!reported.has(line)) {
    reported.add(line);
    const file = openSync(rules.report, "a");
    writeSync(file, line);
    closeSync(file);
  }
  return allowed;
}

function attempt(action, otherwise) {
  try {
    return action();
  } catch {
    return otherwise;
  }
}

const exists = (name) => attempt(() => Boolean(lstatSync(name)), false);

function real(name, follow = true) {
  const above = path.dirname(name);
  const found = follow && attempt(() => realpath(name), "");
  if (found || above === name) return found || name;
  const dangling = follow && attempt(() => readlinkSync(name), "");
  return dangling ? path.resolve(real(above), dangling) : path.join(real(above), path.basename(name));
}

function zoneOf(name) {
  for (let at = folded(name); ; at = path.dirname(at)) {
    if (zones.has(at)) return zones.get(at);
    if (path.dirname(at) === at) return "outside";
  }
}

function mayChange(act, given) {
  if (given === undefined || typeof given === "number" || given?.fd !== undefined) return true;
  const text = given?.protocol === "file:" ? fileURLToPath(given.href) : String(given);
  // Not normalised, since `..` after a link leads elsewhere than it seems.
  const whole = path.isAbsolute(text) ? text : process.cwd() + path.sep + text;
  let name = real(whole, act === "write" || /(^|[\\/])\.{0,2}$/.test(text));
  const zone = zoneOf(name);
  if (zone === "own" || (zone === "device" && act === "write")) return true;
  if (exists(name) ? act === "create" : act === "remove") return true;
  // With `recursive`, one call makes the missing folders too.
  while (!exists(path.dirname(name)) && name !== path.dirname(name)) name = path.dirname(name);
  const allowed = zone === "private" || !rules.enforces;
  return zone === "quiet" ? allowed : report(act === "remove" ? act : "write", name, 0, allowed);
}

const isLoopback = (host) => /^(127\.|localhost$|::1?$|0\.0\.0\.0$)/.test(host);

function mayReach(act, host, port) {
  if (port && isLoopback(host) && !rules.busy_ports.includes(port)) return true;
  if (!port && (zoneOf(host) === "own" || !exists(host))) return true;
  const isApproved = ([own, number, name]) =>
    [port, -1].includes(number) &&
    ([own, name].includes(host) || (isLoopback(own) && isLoopback(host)));
  if (rules.enforces && (rules.any_service || rules.services.some(isApproved))) return true;
  return report(act, host, port, !rules.enforces);
}

const escaped = (text) => text.replace(/[^\w]/g, "\\$&");
const own = Object.keys(rules.zones).filter((name) => rules.zones[name] === "own");
const ownPaths = new RegExp(`(?:${own.map(escaped).join("|")})[^\\s'"]*`, "gi");

// Another Node.js gets this guard. Any other program may run only as the unchanged tests ran it.
function mayRun(words, folder, isShell) {
  const isNode = words[0] === process.execPath || /^node(\.exe)?$/.test(words[0]);
  if ((isNode && !isShell) || rules.programs === null) return true;
  const command = `${words.join(" ")} in ${real(path.resolve(String(folder ?? ".")))}`.replace(
    ownPaths,
    (name) => (zoneOf(real(name)) === "own" ? "…" : name),
  );
  return (rules.enforces && rules.programs.includes(command)) || report("run", command, 0, !rules.enforces);
}

function withGuard(env) {
  const loading = `--require ${JSON.stringify(__filename)}`;
  const options = env.NODE_OPTIONS ?? "";
  const has = options.includes(path.basename(__filename));
  return { ...env, [VARIABLE]: rulesFile, NODE_OPTIONS: has ? options : `${loading} ${options}` };
}

function denial(what) {
  const error = new Error(`EACCES: Regreen denies changed code this ${what}`);
  return Object.assign(error, { code: "EACCES", errno: -13, syscall: what });
}

// `check` may change the arguments. `deny` hands the error over as the function would.
function wrap(owner, name, check, deny = () => false) {
  const original = owner[name];
  if (typeof original !== "function") return;
  const guarded = function (...given) {
    if (check.call(this, given)) return original.apply(this, given);
    const error = denial(name);
    const result = deny.call(this, error, given);
    if (result === false) throw error;
    return result;
  };
  owner[name] = Object.defineProperties(guarded, Object.getOwnPropertyDescriptors(original));
}

const toCallback = (error, given) =>
  typeof given.at(-1) === "function" && process.nextTick(given.at(-1), error);

const { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC } = fs.constants;
const writes = (flags) =>
  typeof flags === "number"
    ? flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)
    : typeof flags === "string" && /[wa+]/.test(flags);
const CHANGES = {
  "rm rmdir unlink": ([name]) => mayChange("remove", name),
  "writeFile appendFile truncate chmod chown utimes": ([name]) => mayChange("write", name),
  "lchmod lchown lutimes": ([name]) => mayChange("replace", name),
  mkdir: ([name]) => mayChange("create", name),
  mkdtemp: ([start]) => mayChange("create", `${start}XXXXXX`),
  rename: ([from, to]) => mayChange("remove", from) & mayChange("replace", to),
  link: ([from, to]) => mayChange("write", from) & mayChange("create", to),
  symlink: ([, name]) => mayChange("create", name),
  "copyFile cp": ([, to]) => mayChange("write", to),
  open: ([name, flags]) => !writes(flags) || mayChange("write", name),
};
for (const [names, check] of Object.entries(CHANGES)) {
  for (const name of names.split(" ")) {
    wrap(fs, name, check, toCallback);
    wrap(fs, `${name}Sync`, check);
    wrap(fs.promises, name, check, (error) => Promise.reject(error));
  }
}

wrap(
  net.Socket.prototype,
  "connect",
  (given) => {
    const [first, second] = Array.isArray(given[0]) ? given[0] : given;
    const isPath = typeof first === "string" && Number.isNaN(Number(first));
    const host = typeof second === "string" ? second : undefined;
    const to = typeof first === "object" ? first : isPath ? { path: first } : { port: first, host };
    if (to.path) return mayReach("connect", real(path.resolve(to.path)), 0);
    return mayReach("connect", to.host || "localhost", Number(to.port));
  },
  function (error) {
    this.connecting = true;
    process.nextTick(() => this.destroy(error));
    return this;
  },
);
const mayAddress = ([port, host]) =>
  !Number(port) || mayReach("send", typeof host === "string" ? host : "localhost", Number(port));
wrap(dgram.Socket.prototype, "connect", mayAddress);
wrap(
  dgram.Socket.prototype,
  "send",
  (given) => mayAddress(given.slice(typeof given[2] === "number" ? 3 : 1)),
  toCallback,
);

wrap(childProcess.ChildProcess.prototype, "spawn", ([options]) => {
  const env = Object.fromEntries(options.envPairs.map((pair) => pair.split(/=(.*)/s, 2)));
  options.envPairs = Object.entries(withGuard(env)).map((pair) => pair.join("="));
  return mayRun([options.file, ...options.args.slice(1)], options.cwd, false);
});
for (const name of ["spawnSync", "execFileSync", "execSync"]) {
  wrap(childProcess, name, (given) => {
    const words = Array.isArray(given[1]) ? given[1] : [];
    const at = Array.isArray(given[1]) || given[2] ? 2 : 1;
    const options = { ...given[at], env: withGuard(given[at]?.env ?? process.env) };
    given[at] = options;
    return mayRun([given[0], ...words], options.cwd, name === "execSync" || options.shell);
  });
}

wrap(process, "kill", ([pid, signal]) => {
  const isForeign = pid === -1 || rules.busy_pids.includes(Math.abs(pid));
  return signal === 0 || !isForeign || !rules.enforces || report("signal", String(pid), 0, false);
});

require("node:module").syncBuiltinESMExports();
