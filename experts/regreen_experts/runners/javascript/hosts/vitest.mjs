// Keeps Vitest alive between edits. It is the reporter of an ordinary `vitest run`, so the options
// and the configuration are those of a cold run. Its `onInit` never ends, and serves Regreen.
import Reporter from "../reporters/vitest.mjs";
import { serve } from "./serve.cjs";

const IN_BROWSER = ["jsdom", "happy-dom"];
const FAR = 1000;

// Up to Vitest 2, a specification is a pair.
const projectOf = (spec) => spec[0] ?? spec.project;
const fileOf = (spec) => spec[1] ?? spec.moduleId;
const serverOf = (own) => own.vite ?? own.server;
const isOwn = (file) => file && !file.includes("/node_modules/");

// Vite has a graph for each environment from version 6 on.
function graphsOf(project) {
  const server = serverOf(project);
  return Object.values(server.environments ?? [server]).map((own) => own.moduleGraph);
}

// How many imports lie between each file and the nearest of these.
function importersOf(project, files) {
  const graphs = graphsOf(project);
  const steps = new Map(files.map((file) => [file, 0]));
  for (const [file, step] of steps) {
    for (const module of graphs.flatMap((graph) => [...(graph.getModulesByFile(file) ?? [])])) {
      for (const importer of module.importers) {
        if (importer.file && !steps.has(importer.file)) steps.set(importer.file, step + 1);
      }
    }
  }
  return steps;
}

class Kept {
  specs = null;
  order = [];
  hasRun = false;

  constructor(vitest, reporter) {
    this.vitest = vitest;
    this.reporter = reporter;
    this.explored = new Map(vitest.projects.map((project) => [project, new Set()]));
    const rank = (spec) => this.order.indexOf(fileOf(spec));
    vitest.config.sequence.sequencer = class {
      shard = (specs) => specs;
      sort = (specs) => [...specs].sort((a, b) => rank(a) - rank(b));
    };
  }

  // Transforms what the tests import, which fills the graph and the cache. No test runs.
  async prepare({ changed, hasMoved, paths }, work) {
    this.invalidate(changed, hasMoved);
    this.specs ??= await this.find(paths);
    for (const spec of this.specs) {
      const project = projectOf(spec);
      for (const file of [fileOf(spec), ...project.config.setupFiles]) {
        if (!work.isCancelled) await this.explore(project, file);
      }
    }
  }

  async run(request, work) {
    // Their imports may have changed, and a run does not always put those into the graph.
    const unsure = [...request.edited, ...request.failing];
    for (const explored of this.explored.values()) unsure.forEach((file) => explored.delete(file));
    await this.prepare(request, work);
    for (const project of this.vitest.projects) {
      const isKnown = (file) => graphsOf(project).some((graph) => graph.getModulesByFile(file));
      for (const file of unsure.filter(isKnown)) await this.explore(project, file);
    }
    const steps = this.reached(request.edited, request.failing);
    this.order = await work.choose([...steps].map(([spec, step]) => [fileOf(spec), step]));
    const specs = this.specs.filter((spec) => this.order.includes(fileOf(spec)));
    if (!specs.length || work.isCancelled) return;
    const { vitest, reporter } = this;
    reporter.started.clear();
    reporter.ended.clear();
    this.hasRun = true;
    this.running = (vitest.runTestSpecifications ?? vitest.runFiles).call(vitest, specs, false);
    await this.running;
    this.running = null;
  }

  cancel() {
    // From Vitest 4 on, the second call ends the workers in the middle of a test.
    if (this.running) for (const _ of [1, 2]) this.vitest.cancelCurrentRun("keyboard-input");
  }

  async status() {
    const owners = [this.vitest, ...this.vitest.projects];
    // What a global set-up holds, such as a port, must be free for the next run of all tests.
    const isSpent = this.hasRun && owners.some((own) => own.config.globalSetup?.length);
    const settings = owners.flatMap((own) => [
      ...(serverOf(own).config.configFileDependencies ?? []),
      ...(own.config.globalSetup ?? []),
    ]);
    if (isSpent) await this.vitest.close();
    return { isSpent, settings, bytes: process.memoryUsage().rss };
  }

  async find(paths) {
    const { vitest } = this;
    const glob = vitest.globTestSpecifications ?? vitest.globTestFiles;
    return (await glob.call(vitest, paths)).filter((spec) => spec.pool !== "typescript");
  }

  invalidate(changed, hasMoved) {
    const { vitest } = this;
    const graphs = vitest.projects.flatMap(graphsOf);
    // An import may lead elsewhere once a file has come or gone.
    const known = hasMoved ? graphs.flatMap((graph) => [...graph.fileToModulesMap.keys()]) : [];
    const files = [...new Set([...changed, ...known.filter(isOwn)])];
    const inWorkers = vitest.watcher?.invalidates ?? vitest.invalidates;
    for (const file of files) {
      graphs.forEach((graph) => graph.onFileChange(file));
      // From Vitest 3 on, which has more caches than Vite's.
      vitest.invalidateFile?.(file);
    }
    for (const project of vitest.projects) {
      for (const file of importersOf(project, files).keys()) inWorkers.add(file);
      if (hasMoved) project.testFilesList = this.specs = null;
    }
  }

  async explore(project, id) {
    const explored = this.explored.get(project);
    if (explored.has(id)) return;
    explored.add(id);
    const server = serverOf(project);
    const ssr = !IN_BROWSER.includes(project.config.environment);
    const environment = server.environments?.[ssr ? "ssr" : "client"];
    try {
      await (environment ? environment.transformRequest(id) : server.transformRequest(id, { ssr }));
    } catch {
      // The run reports it.
      return;
    }
    const imported = (environment ?? server).moduleGraph.getModuleById(id)?.importedModules ?? [];
    const own = [...imported].filter((module) => isOwn(module.file));
    await Promise.all(own.map((module) => this.explore(project, module.id ?? module.file)));
  }

  reached(edited, failing) {
    const reached = new Map();
    for (const project of this.vitest.projects) {
      const steps = importersOf(project, edited);
      const isEverywhere = project.config.setupFiles.some((file) => steps.has(file));
      for (const spec of this.specs.filter((spec) => projectOf(spec) === project)) {
        const file = fileOf(spec);
        if (steps.has(file) || isEverywhere || failing.includes(file)) {
          reached.set(spec, steps.get(file) ?? FAR);
        }
      }
    }
    return reached;
  }
}

export default class extends Reporter {
  async onInit(vitest) {
    super.onInit(vitest);
    // A browser is too heavy to keep. Regreen runs such tests cold.
    if (vitest.projects.some((project) => project.config.browser?.enabled)) process.exit();
    await serve(new Kept(vitest, this));
  }

  // What can't be tied to one file is left to the run of all tests.
  finish(tasks, errors) {
    super.finish(
      tasks.filter((task) => ["pass", "fail", "skip"].includes(task.result?.state ?? task.mode)),
      errors.filter((error) => error.VITEST_TEST_PATH),
    );
  }
}
