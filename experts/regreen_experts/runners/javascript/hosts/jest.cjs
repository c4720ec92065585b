// Keeps Jest alive between edits: `node jest.cjs JEST'S-PROGRAM OPTIONS`. Jest's own command line
// reads the options, and its call of `runCLI` serves Regreen. Tests run in this process, which so
// keeps Jest's modules, its transformers and their caches.
const { realpathSync } = require("node:fs");
const { createRequire } = require("node:module");

const { serve } = require("./serve.cjs");
const Sequencer = require("./jest_sequencer.cjs");

const HANDLES = ["tcp", "udp", "pipe", "process", "fs_event"];

// What tests may leave behind: timers that use the processor, servers that hold a port.
function held() {
  process.report.excludeNetwork = true;
  const handles = process.report.getReport().libuv.filter(({ type }) => HANDLES.includes(type));
  const timers = process.getActiveResourcesInfo?.().filter((kind) => kind === "Timeout") ?? [];
  return handles.length + timers.length;
}

class Kept {
  isInterrupted = false;
  hooks = [];

  constructor(core, watcher, argv, projects) {
    const own = { runInBand: true, maxWorkers: undefined, workerIdleMemoryLimit: undefined };
    const testSequencer = require.resolve("./jest_sequencer.cjs");
    this.start = (more) => core.runCLI({ ...argv, ...own, testSequencer, ...more }, projects);
    watcher.prototype.isInterrupted = () => this.isInterrupted;
  }

  // Builds the haste map, and loads what a run needs. No test runs.
  async prepare() {
    if (this.isPrepared) return;
    this.isPrepared = true;
    Sequencer.pick = (tests) => {
      for (const config of new Set(tests.map((test) => test.context.config))) {
        const transformers = config.transform.map(([, path]) => path);
        for (const path of [config.runner, config.testEnvironment, ...transformers]) {
          try {
            require(path);
          } catch {
            // It is an ES module, or the run reports it.
          }
        }
      }
      return [];
    };
    await this.start({ reporters: [] });
  }

  async run({ edited, failing, paths }, work) {
    this.isInterrupted = false;
    this.heldBefore ??= held();
    const isWanted = (test) => paths.some((path) => new RegExp(path, "i").test(test.path));
    Sequencer.pick = async (related) => {
      const tests = paths.length ? related.filter(isWanted) : related;
      const order = await work.choose(tests.map((test) => [test.path, 0]));
      return order.flatMap((file) => tests.filter((test) => test.path === file));
    };
    const _ = [...edited, ...failing];
    const { globalConfig } = await this.start({ findRelatedTests: true, _ });
    this.hooks = [globalConfig.globalSetup, globalConfig.globalTeardown].filter(Boolean);
  }

  cancel() {
    this.isInterrupted = true;
  }

  async status() {
    // Handles that the tests closed are gone a moment later.
    await new Promise((resolve) => setTimeout(resolve, 5));
    await new Promise(setImmediate);
    const loaded = [...Object.keys(require.cache), ...this.hooks];
    return {
      isSpent: this.heldBefore !== undefined && held() > this.heldBefore,
      settings: loaded.filter((file) => !file.includes("node_modules")),
      bytes: process.memoryUsage().rss,
    };
  }
}

process.argv.splice(1, 1);
const program = realpathSync(process.argv[1]);
const fromCli = createRequire(createRequire(program).resolve("jest-cli"));
const corePath = fromCli.resolve("@jest/core");
const core = require(corePath);
// Before version 26, a sequencer can't choose the tests. Regreen then runs them cold.
if (parseInt(core.getVersion?.() ?? "0") < 26) process.exit();
const watcher = core.TestWatcher ?? createRequire(corePath)("jest-watcher").TestWatcher;
require.cache[corePath].exports = {
  ...core,
  __esModule: true,
  runCLI: (argv, projects) => serve(new Kept(core, watcher, argv, projects)),
};
// Node.js opens these at their first use, and they would then count as left behind.
void [process.stdout, process.stderr];
require(program);
