"""The baseline for the `model` rung: one plain prompt for each suspect. Stopped, it resumes."""

import argparse
import ast
import difflib
import json
import re
import subprocess
import sys
import tempfile
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.models import Message, ModelEntry, ModelSettings, Request, find_model
from regreen_experts.runners.process import Process
from tests.benchmarks.bugs.cases import interpreter, load_cases
from tests.benchmarks.bugs.checkout import functions
from tests.benchmarks.bugs.diffs import compare
from tests.benchmarks.bugs.report import Result, read_lines, table
from tests.projects import private_environment

_SUSPECTS = 3
_OUTPUT_CHARACTERS = 1500
_PROMPT = """This test fails:

```
{output}
```

The bug may be in this function of {file}:

```python
{code}
```

Fix the bug, and reply with the whole corrected function."""


def _pytest(folder, environment, *arguments):
    """Whether the tests pass, and what they print."""
    log = folder.parent / "pytest.log"
    script = "import sys, pytest; sys.stdout = sys.stderr; sys.exit(pytest.main(sys.argv[1:]))"
    command = [str(interpreter()), "-B", "-c", script, "-q", "-x", "--tb=short", *arguments]
    process = Process(command, folder, environment, log, 2048)
    try:
        passed = process.receive(Job(), 60)["event"] == "exited" and process.wait(5) == 0
    finally:
        process.end()
    return passed, log.read_text("utf-8", "replace")


def _rows(function):
    return min(n.lineno for n in [function, *function.decorator_list]) - 1, function.end_lineno


def _function_in(reply, name):
    """The last definition of it in a fence that parses."""
    for fenced in reversed(re.findall(r"(?s)```\w*\n(.*?)```", reply)):
        code = textwrap.dedent(fenced)
        try:
            found = [f for _, f in functions(ast.parse(code)) if f.name == name]
        except SyntaxError:
            continue
        if found:
            return textwrap.dedent("".join(code.splitlines(True)[slice(*_rows(found[-1]))]))
    return None


def _attempt(job, model, folder, suspect, output):
    """The suspect's file with the model's version of the function."""
    text = (folder / suspect["file"]).read_text("utf-8")
    function = dict(functions(ast.parse(text))).get(suspect["symbol"])
    if function is None:
        return None
    lines, (start, end) = text.splitlines(True), _rows(function)
    code = textwrap.dedent("".join(lines[start:end]))
    prompt = _PROMPT.format(output=output, file=suspect["file"], code=code)
    try:
        reply = model.complete(job, Request((Message("user", prompt),), reply_tokens=2048))
    except RegreenError:
        if job.remaining:
            raise
        return None
    new = _function_in(reply.text, function.name)
    margin = " " * function.col_offset
    return new and "".join([*lines[:start], textwrap.indent(new, margin), *lines[end:]])


def repair(case, options, scratch):
    environment = private_environment(scratch / "home") | {"REGREEN_PYTHON": str(interpreter())}
    folder, started = case.copy(scratch / case.package), time.perf_counter()
    _pytest(folder, environment, "--maxfail=999")
    suite_seconds, started = time.perf_counter() - started, time.perf_counter()
    entry = ModelEntry(options.model, options.model_url)
    model, diff = find_model(ModelSettings(entry), "repair"), ""
    with Job().part(options.budget) as job:
        locate = [sys.executable, "-P", "-m", "regreen", "locate", "--json", *case.failing_tests]
        located = subprocess.run(locate, cwd=folder, env=environment, capture_output=True)
        output = _pytest(folder, environment, case.failing_tests[0])[1][-_OUTPUT_CHARACTERS:]
        for suspect in json.loads(located.stdout)["suspects"][:_SUSPECTS]:
            file, path = suspect["file"], folder / suspect["file"]
            old = path.read_bytes().decode()
            if job.remaining and (new := _attempt(job, model, folder, suspect, output)):
                new = new.replace("\n", "\r\n") if "\r\n" in old else new
                path.write_bytes(new.encode())
                if all(_pytest(folder, environment, *t)[0] for t in (case.failing_tests, ())):
                    texts = old.splitlines(True), new.splitlines(True)
                    diff = "".join(difflib.unified_diff(*texts, f"a/{file}", f"b/{file}"))
                    break
                path.write_bytes(old.encode())
        message = "" if job.remaining else "It ran out of time."
    seconds = time.perf_counter() - started
    normalised, maintainers = compare(case, diff, scratch / "patched") if diff else ("", False)
    return Result(
        *(case.id, f"plain {options.model}", options.budget, "fixed" if diff else "unfixed"),
        *("model" if diff else None, seconds, suite_seconds, message, diff),
        *(normalised, maintainers),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="CASE", help="ids or libraries (default: all)")
    add("--model", required=True)
    add("--model-url", required=True, help="the server that you started for that model")
    add("--budget", type=float, default=240, help="seconds for each bug")
    add("--at-once", type=int, default=1, help="bugs, for a server that batches its replies")
    add("--results", type=Path, default=Path("build/plain.jsonl"), help="default: %(default)s")
    options = parser.parse_args()
    cases = load_cases(options.names or ["twelve"])
    results = {
        result.id: result
        for result in read_lines(options.results, Result)
        if (result.model, result.budget) == (f"plain {options.model}", options.budget)
    }
    options.results.parent.mkdir(parents=True, exist_ok=True)

    def measure(case):
        with tempfile.TemporaryDirectory(prefix="regreen-bench-") as scratch:
            result = results[case.id] = repair(case, options, Path(scratch))
        with options.results.open("ab") as file:
            file.write(msgspec.json.encode(result) + b"\n")
        print(f"{case.id:12} {result.status:9} {result.seconds:6.1f} s", file=sys.stderr)

    with ThreadPoolExecutor(options.at_once) as pool:
        list(pool.map(measure, [case for case in cases if case.id not in results]))
    done = [results[case.id] for case in cases]
    print(table(done))
    print(f"Out of time: {sum(bool(result.message) for result in done)}")


if __name__ == "__main__":
    main()
