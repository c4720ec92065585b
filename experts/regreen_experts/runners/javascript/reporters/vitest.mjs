import events from "./events.cjs";

const { numberer, problem, tell } = events;
const OUTCOMES = { pass: "passed", fail: "failed" };

function problemOf(error) {
  const own = problem(error);
  const places = (error.stacks ?? []).map(({ file, line }) => `    at ${file}:${line}`);
  const broken = error.loc ? [`    at ${error.loc.file ?? error.id}:${error.loc.line}`] : [];
  return {
    name: own.name,
    message: [own.message, error.diff].filter(Boolean).join("\n\n"),
    stack: [...broken, ...(places.length ? places : [own.stack])].join("\n"),
  };
}

function tellOf(task, file, titles, repeatOf) {
  const { state, duration = 0, errors = [] } = task.result ?? {};
  // A snapshot that nothing uses fails a file only because CI is set, which keeps them unwritten.
  const error = errors.find((each) => !/^Obsolete snapshots/.test(each?.message));
  if (errors.length && !error) tell("excused");
  if (task.tasks) {
    task.tasks.forEach((inner) => tellOf(inner, file, [...titles, inner.name], repeatOf));
    if (error) tell("around", { file, titles, problem: problemOf(error) });
  } else {
    const outcome = task.fails && state === "pass" ? "skipped" : (OUTCOMES[state] ?? "skipped");
    const found = outcome === "failed" ? problemOf(error ?? "") : null;
    const repeat = repeatOf(file, titles);
    tell("result", { file, titles, repeat, outcome, milliseconds: duration, problem: found });
  }
}

export default class {
  started = new Set();
  ended = new Set();

  start(task) {
    if (!this.started.has(task.id)) tell("started", { file: task.filepath });
    this.started.add(task.id);
  }

  end(task) {
    if (this.ended.has(task.id)) return;
    this.start(task);
    this.ended.add(task.id);
    tellOf(task, task.filepath, [], numberer());
    tell("ended", { file: task.filepath });
  }

  finish(tasks, errors) {
    tasks.forEach((task) => this.end(task));
    for (const error of errors) {
      const file = error.VITEST_TEST_PATH ?? tasks.at(-1)?.filepath;
      if (file) tell("around", { file, problem: problemOf(error) });
    }
    tell("finished");
  }

  onInit(vitest) {
    this.state = vitest.state;
  }

  // From Vitest 3 on.
  onTestModuleQueued({ task }) {
    this.start(task);
  }

  onTestModuleEnd({ task }) {
    this.end(task);
  }

  onTestRunEnd(modules, errors) {
    this.finish(
      modules.map(({ task }) => task),
      errors,
    );
  }

  // Up to Vitest 3.
  onCollected(tasks = []) {
    tasks.forEach((task) => this.start(task));
  }

  onTaskUpdate(updates) {
    tell("beat");
    for (const [id, result] of updates) {
      const task = this.state.idMap.get(id);
      if (task?.filepath && OUTCOMES[result?.state]) this.end(task);
    }
  }

  onFinished(tasks = [], errors = []) {
    this.finish(tasks, errors);
  }
}
