"""`values`: what an expression holds at a line while a test runs."""

from typing import Annotated

from msgspec import Meta, Struct

from regreen.api import Job, Workspace, ids_of
from regreen.mcp.running import Tests
from regreen.mcp.tool import Answer, Arguments, Line, Tool


class _Given(Arguments, frozen=True, kw_only=True):
    file: Annotated[Line, Meta(description="From the project's root.")]
    line: Annotated[int, Meta(ge=1, description="The value is taken before this line runs.")]
    expression: Annotated[Line, Meta(description="It sees the variables of that line.")]
    tests: Tests = ()


class _Value(Struct):
    time: Annotated[int, Meta(description="Which run of the line it is from, counted from 1.")]
    value: Annotated[str, Meta(description="Its repr, or `raises` and the error.")]


class _InTest(Struct):
    test: str
    outcome: str
    times: Annotated[int, Meta(description="How often the test got to the line.")]
    values: Annotated[list[_Value], Meta(description="The first two and the last four.")]


class _Values(Answer, kw_only=True):
    file: str
    line: int
    text: str
    tests: list[_InTest]


def values(workspace: Workspace, job: Job, given: _Given) -> dict[str, object]:
    """Get the value of an expression at a line, each time that a failing test gets there, with no
    print statement or debugger. The tests run in a confined copy, and no file is changed. If none
    of the named tests fails, the values are those of the passing ones. For Python.
    """
    ids = ids_of(given.tests, workspace, workspace.root)
    found = workspace.repairs.values(job, ids, given.file, given.line, given.expression)
    tests = [
        {
            "test": each.test,
            "outcome": each.outcome,
            "times": each.times,
            "values": [{"time": time, "value": value} for time, value in each.values],
        }
        for each in found.probed
    ]
    return {"file": found.watch.file, "line": found.watch.line, "text": found.text, "tests": tests}


TOOLS = (Tool("Read values in a test", values, _Given, _Values, "runs"),)
