"""Records what assertions compare, and lets a test go on after one that fails.

Regreen wraps the assertions of the failing tests in calls of `_regreen_(number)`, which gives the
`Site` of that assertion. Doctests need no wrapping.
"""

from __future__ import annotations

import builtins
import dis
import json
import linecache
import os
import re
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import FrameType
from typing import Any

from regreen_probe.channel import channel
from regreen_probe.constants import siblings
from regreen_probe.data import Arguments, Datum, Encoder, are_equal, rounded
from regreen_probe.examples import in_shape_of
from regreen_probe.places import on_import, project_file

_PARTIAL = ("contains", "starts", "ends", "matches")
_MOST_RECORDS = 20_000
_MOST_PARTS_OF_A_VARIABLE = 200
_EXITS = (SystemExit, KeyboardInterrupt)


class Recorder:
    def __init__(self) -> None:
        self._output: int | None = None
        self._room = _MOST_RECORDS
        self._sites: dict[tuple[str, int], Site] = {}
        self.test = ""
        self.item: Any = None
        """pytest's own object for the running test."""
        # Kept here, because tests mock these modules' functions.
        self._write, self._encode = os.write, json.JSONEncoder().encode

    def start(self) -> None:
        if path := channel.start["comparisons"]:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            self._output = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            vars(builtins)["_regreen_"] = self._site
            on_import("doctest", self._follow_examples)

    def _site(self, number: int) -> Site:
        file = project_file(sys._getframe(1).f_code.co_filename) or ""
        return self._sites.setdefault((file, number), Site(file, number))

    def add(self, **record: Any) -> None:
        self._room -= 1
        if self._output is not None and self._room > 0:
            self._write(self._output, (self._encode({**record, "test": self.test}) + "\n").encode())

    def stopped(self, error: BaseException) -> None:
        """For the error that ended the test, unless it is a crash."""
        frames = [*traceback.walk_tb(error.__traceback__)] if self._output is not None else []
        file = self.test.partition("::")[0]
        own = [pair for pair in frames if project_file(pair[0].f_code.co_filename) == file]
        if own and isinstance(error, Exception) and not _crash(error):
            with suppress(Exception):
                frame, line = own[0]
                self.add(
                    file=file,
                    site=line,
                    relation="warns" if isinstance(error, Warning) else "raises",
                    expected=Encoder({}).datum(str(error)),
                    actual=Encoder({**frame.f_globals, **frame.f_locals}).datum(type(error)),
                    rows=self.parameters()[1],
                )

    def _follow_examples(self, doctest: Any) -> None:
        run = doctest.DocTestRunner.run

        def report(runner: Any, out: object, test: Any, example: Any, got: str) -> None:
            raised = sys._getframe(1).f_locals.get("exception")
            shaped = in_shape_of(example.want, got)
            if not raised and doctest.OutputChecker().check_output(shaped, got, runner.optionflags):
                got = shaped
            self.add(
                file=project_file(test.filename or "<>") or "",
                site=(test.lineno or 0) + example.lineno + 1,
                relation="example",
                expected={"kind": "text", "text": example.want},
                actual={"kind": "text", "text": got},
                variables={"source": {"kind": "text", "text": example.source}},
                crash=_crash(raised[1]) if raised else "",
            )

        def run_on(runner: Any, *arguments: Any, **options: Any) -> Any:
            runner.report_failure = partial(report, runner)
            runner.optionflags &= ~(doctest.FAIL_FAST | doctest.REPORT_ONLY_FIRST_FAILURE)
            return run(runner, *arguments, **options)

        doctest.DocTestRunner.run = run_on

    def parameters(self) -> tuple[dict[str, Any], dict[str, int]]:
        """The running test's, and the row of its table that each comes from."""
        given = getattr(getattr(self.item, "callspec", None), "params", {})
        rows = {}
        for mark in self.item.iter_markers("parametrize") if given else ():
            with suppress(Exception):
                names, table = [*mark.args, *mark.kwargs.values()][:2]
                is_bare = isinstance(names, str) and "," not in names
                names = re.findall(r"\w+", names) if isinstance(names, str) else names
                for at, row in enumerate(table):
                    is_wrapped = type(row).__name__ == "ParameterSet"
                    values = row.values if is_wrapped else [row] if is_bare else row
                    if all(given[name] is value for name, value in zip(names, values)):
                        rows.update(dict.fromkeys(names, at))
        return given, rows


recorder = Recorder()


class Site:
    def __init__(self, file: str, number: int) -> None:
        self._file, self._number = file, number
        self._actual: Any = None
        self._expected: Any = None
        self._returned: list[Any] = []

    def actual(self, value: Any) -> Any:
        self._actual = value
        return value

    def expected(self, value: Any) -> Any:
        self._expected = value
        return value

    def returned(self, value: Any) -> Any:
        """Around a call that is expected to raise."""
        self._returned = [value]
        return value

    def holds(self, relation: str, result: Any) -> bool:
        """Around the condition of an `assert`."""
        self._record(relation, self._expected, self._actual, bool(result))
        return True

    def method(self, relation: str, method: Any) -> Callable[..., None]:
        """Around a function that asserts, such as `self.assertEqual`."""

        def call(*arguments: Any, **options: Any) -> None:
            def accepts(value: Any) -> bool:
                swapped = [value if each is self._expected else each for each in arguments]
                return _passes(method, swapped, options)

            held, actual = _passes(method, arguments, options), self._actual
            name = getattr(method, "__name__", "")
            if not held and re.search("(?i)almost|close", name):
                with suppress(Exception):
                    actual = rounded(actual, self._expected, accepts)
            self._record(relation, self._expected, actual, held)

        return call

    def mock(self, method: Any) -> Callable[..., None]:
        """Around `mock.assert_called_with` and its like."""

        def call(*arguments: Any, **options: Any) -> None:
            if _passes(method, arguments, options):
                return
            name, mock = method.__name__, method.__self__
            calls = mock.await_args_list if "await" in name else mock.call_args_list
            if not calls or (len(calls) > 1 and "once" in name):
                method(*arguments, **options)
            expected = Arguments(arguments, options)
            made = [Arguments(each.args, each.kwargs) for each in calls]
            if "any" in name:
                made.sort(key=lambda own: sum(are_equal(own.get(k), expected[k]) for k in expected))
            self._record("equal", expected, made[-1], False)

        return call

    def matching(self, method: Any) -> Callable[[Any], bool]:
        """Around the `match` of what `pytest.raises` has caught."""

        def call(pattern: Any) -> bool:
            held = _passes(method, [pattern], {})
            self._record("matches", pattern, str(method.__self__.value), held)
            return True

        return call

    def catches(self, function: Any, own: int) -> Callable[..., Any]:
        """Around `pytest.raises` and its like. The next site is that of its pattern.

        An argument beyond its `own` is a function to call with the rest.
        """

        def call(*arguments: Any, **options: Any) -> Any:
            if len(arguments) <= own:
                return _Catching(self, function(*arguments, **options))
            with _Catching(self, function(*arguments[:own])) as entered:
                arguments[own](*arguments[own + 1 :], **options)
            return entered

        return call

    def caught(self, error: BaseException | None, warned: list[Any]) -> bool:
        """Whether there is something else to expect, or it held."""
        following = recorder._sites.get((self._file, self._number + 1))
        kind, pattern = self._expected, following and following._expected
        seen = [each.message for each in warned] if error is None else [error]
        right = [each for each in seen if isinstance(each, kind)]
        returned, self._returned = self._returned, []
        if returned and not seen:
            self._record("returns", kind, returned[0], False)
            return True
        if not seen or (not right and (len(seen) > 1 or not isinstance(seen[0], Exception))):
            return False
        crash = _crash(error) if error and not right else ""
        if not right:
            self._record("instance", kind, seen[0], False, crash)
        if following and pattern:
            texts = ["\n".join([str(e), *getattr(e, "__notes__", ())]) for e in right or seen]
            matching = [text for text in texts if re.search(pattern, text)]
            following._record("matches", pattern, [*matching, *texts][0], bool(matching), crash)
        return True

    def _record(
        self, relation: str, expected: Any, actual: Any, held: bool, crash: str = ""
    ) -> None:
        if held and relation not in _PARTIAL:
            return
        frames = [f for f, _ in traceback.walk_stack(sys._getframe()) if self._is_own(f)]
        names = {**frames[0].f_globals, **frames[0].f_locals} if frames else {}
        encoder = Encoder(names)
        if isinstance(expected, re.Pattern):
            expected = expected.pattern
        if relation == "instance":
            actual = type(actual)
        if relation == "contains" and not isinstance(actual, (str, bytes)):
            actual = list(actual) if hasattr(actual, "__len__") else actual
        record: dict[str, Any] = {
            "expected": encoder.datum(expected),
            "actual": encoder.beside(expected, actual)
            if relation == "equal"
            else encoder.datum(actual),
        }
        if not held:
            given, record["rows"] = recorder.parameters()
            variables = {k: v for frame in reversed(frames) for k, v in frame.f_locals.items()}
            record["variables"] = _shown({**variables, **given})
            record["lines"] = [frame.f_lineno for frame in frames]
            record["crash"] = crash or _kept_crash(variables)
        if frames and relation == "equal":
            text = "".join(linecache.getlines(frames[0].f_code.co_filename))
            record["constants"] = {}
            for old, new, value in siblings(text, names, expected, actual):
                record["constants"].setdefault(old, {})[new] = Encoder(names).datum(value)
        recorder.add(file=self._file, site=self._number, relation=relation, held=held, **record)

    def _is_own(self, frame: FrameType) -> bool:
        is_function = frame.f_code.co_name != "<module>"
        return is_function and project_file(frame.f_code.co_filename) == self._file


class _Catching:
    def __init__(self, site: Site, manager: Any) -> None:
        self._site, self._manager = site, manager

    def __enter__(self) -> Any:
        self._entered = self._manager.__enter__()
        return self._entered

    def __exit__(self, kind: Any, error: BaseException | None, trace: Any) -> bool:
        entered = self._entered
        is_warning = hasattr(entered, "list") or hasattr(entered, "warnings")
        warned = [*getattr(entered, "list", ()), *getattr(entered, "warnings", ())]
        if (is_warning and error) or not self._site.caught(error, warned):
            return bool(self._manager.__exit__(kind, error, trace))
        with suppress(BaseException):
            self._manager.__exit__(kind, error, trace)
        # The test may go on to look at the error.
        with suppress(Exception):
            if error and hasattr(entered, "fill_unfilled"):
                entered.fill_unfilled((kind, error, trace))
            elif error:
                entered.exception = error
        return True


def _passes(method: Any, arguments: Any, options: dict[str, Any]) -> bool:
    try:
        method(*arguments, **options)
    except AssertionError:
        return False
    return True


def _shown(variables: dict[str, Any]) -> dict[str, Datum]:
    return {
        name: Encoder({}, _MOST_PARTS_OF_A_VARIABLE).datum(value)
        for name, value in variables.items()
        if name.isidentifier() and type(value).__module__ in ("builtins", *_test_modules())
    }


def _test_modules() -> list[str]:
    """Values of other classes are left alone, since showing one may run a query."""
    return [getattr(getattr(recorder.item, "module", None), "__name__", "builtins")]


def _crash(error: BaseException) -> str:
    """The error in words, unless the project raised it or warned of it itself."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    if trace and project_file(trace.tb_frame.f_code.co_filename):
        is_raised = dis.opname[trace.tb_frame.f_code.co_code[trace.tb_lasti]] == "RAISE_VARARGS"
        is_meant = is_raised and not isinstance(error, (AssertionError, NotImplementedError))
        if is_meant or isinstance(error, Warning):
            return ""
    return f"{type(error).__name__}: {error}"


def _kept_crash(variables: dict[str, Any]) -> str:
    """A runner of commands keeps a crash in its result, and gives only an exit code."""
    for value in variables.values():
        with suppress(Exception):
            fields = object.__getattribute__(value, "__dict__")
            error = fields["exception"]
            if "exit_code" in fields and error and not isinstance(error, _EXITS):
                return _crash(error)
    return ""
