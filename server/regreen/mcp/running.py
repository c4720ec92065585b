"""`locate`, `diagnose`, `fix` and `run_task`. They answer as the commands' `--json` does."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from regreen import api
from regreen.api import (
    Assistant,
    Complaint,
    Job,
    Patch,
    Repair,
    Workspace,
    alternative_record,
    diagnosis_record,
    ids_of,
    location_record,
    repair_record,
    tests_for,
)
from regreen.mcp.tool import MOST_WORDS, Answer, Arguments, Cleared, Environment, Line, Log, Tool

Tests = Annotated[
    tuple[Line, ...],
    Meta(
        max_length=200,
        description="Test files, folders or ids from the project's root, such as"
        " `tests/test_cart.py::test_total`. Default: the tests that fail now.",
    ),
]
_Expert = Annotated[Line, Meta(description="An expert's name. Default: the best match.")]
_Budget = Annotated[
    float, Meta(ge=0, le=3600, description="Seconds to look for a change. 0: as the settings say.")
]


class _Suspect(Struct):
    file: str
    symbol: str
    line: int
    score: Annotated[float, Meta(description="The estimated chance that the fault is here.")]
    reasons: list[str]


class _Failure(Struct):
    test: str
    exception: str
    message: str


class _Finding(Answer, kw_only=True):
    status: str
    cause: Annotated[
        str | None,
        Meta(
            description="Why the largest group of tests is red: bug, unfinished_change,"
            " changed_behaviour, missing_code, test_bug, environment, conflict, order, clock, flaky"
            " or unknown. Null if no test failed."
        ),
    ]
    explanation: Annotated[str, Meta(description="Names the change, commit, package or test.")]
    next_steps: Annotated[list[str], Meta(description="Commands or short actions. None was done.")]
    failures: list[_Failure]
    suspects: list[_Suspect]


class _Diagnosis(_Finding, kw_only=True):
    root_cause: str
    suggestion: str
    confidence: float
    basis: Annotated[str, Meta(description="model, cause, memory, suspects or nothing.")]


_Diff = Annotated[str, Meta(description="For `git apply` in `root`. It has not been applied.")]
_MaskedDiff = Annotated[
    str, Meta(description="If `diff` has to leave out a secret: the change, to read and not apply.")
]
_Doubt = Annotated[str, Meta(description="If set, show it to the user before you apply.")]


class _Alternative(Struct, kw_only=True):
    side: Literal["source", "tests"]
    summary: str
    diff: _Diff
    masked_diff: _MaskedDiff = ""
    evidence: str
    doubt: _Doubt


class _Change(_Finding, kw_only=True):
    message: str
    diff: _Diff
    masked_diff: _MaskedDiff = ""
    root: str
    evidence: str
    doubt: _Doubt
    alternatives: Annotated[
        list[_Alternative],
        Meta(
            description="Other verified offers, each in place of `diff`. Apply one whose side is"
            " `tests` only if the user means their change."
        ),
    ]


class _Locate(Arguments, frozen=True, kw_only=True):
    tests: Tests = ()


def locate(workspace: Workspace, job: Job, given: _Locate) -> dict[str, object]:
    """Run the failing tests and rank the functions that may be at fault, best first, each with
    its most suspect line and the reasons. It needs no model and changes no source file.
    """
    return location_record(workspace.repairs.locate(job, _ids(workspace, given.tests)))


class _Diagnose(Arguments, frozen=True, kw_only=True):
    tests: Tests = ()
    symptoms: Annotated[
        str, Meta(max_length=MOST_WORDS, description="What goes wrong, in words.")
    ] = ""
    error_log: Log = ""
    environment: Environment = field(default_factory=dict)


def diagnose(workspace: Workspace, job: Job, given: _Diagnose) -> dict[str, object]:
    """Find the cause of failing tests, a symptom or a log: a root cause, a suggestion, the
    suspects with the values that they saw, and the past cases that fit. With only `symptoms` or
    `error_log`, no test is run. It changes no source file.
    """
    complaint = Complaint(given.symptoms.strip(), given.error_log.strip(), given.environment)
    ids = tests_for(complaint, given.tests, workspace, workspace.root)
    return diagnosis_record(api.diagnose(workspace, job, ids, complaint)[1])


class _Fix(Arguments, frozen=True, kw_only=True):
    tests: Tests = ()
    budget: _Budget = 0
    expert: _Expert = ""
    update_tests: Annotated[
        bool,
        Meta(
            description="The change to the source is meant: finish it, and bring the failing tests"
            " and their snapshots in line. Set it only if the user wants the new behaviour."
        ),
    ] = False


def fix(workspace: Workspace, job: Job, given: _Fix) -> dict[str, object]:
    """Say why tests fail (`cause`, `explanation`), find a change to the source that makes them
    pass, such as the rest of a rename, prove it in a copy, and return it as a unified `diff` for
    you to apply. No file is changed. `status` is `fixed` (the tests pass and no other broke),
    `updated` (the same, with `update_tests`), `doubtful` (they pass, but read `doubt`), `partial`,
    `unfixed` (see `alternatives`, `next_steps` and `suspects`), `flaky` or `passing`. Without
    `update_tests`, `diff` edits no test. It can take a minute or more.
    """
    ids = _ids(workspace, given.tests)
    repair = workspace.repairs.fix(
        job, ids, given.budget or None, given.expert or None, update_tests=given.update_tests
    )
    return _change(workspace, job, repair)


class _Task(Arguments, frozen=True, kw_only=True):
    task: Annotated[
        str,
        Meta(
            max_length=MOST_WORDS,
            description="What to do, naming the file or function: `add type hints to cart.py`.",
        ),
    ]
    budget: _Budget = 0
    expert: _Expert = ""


def run_task(workspace: Workspace, job: Job, given: _Task) -> dict[str, object]:
    """Have one of Regreen's experts do a coding task given in words: repair, write a function,
    refactor, or add docstrings, type hints or tests. The result is checked against the tests in a
    copy and returned as a unified `diff`; no source file is changed. `status` is as for `fix`, or
    `unverified` if no test could check it. All but repairs need a model in Regreen's settings.
    """
    expert, budget = given.expert or None, given.budget or None
    repair = api.do_task(workspace, job, given.task, expert, workspace.root, budget)
    return _change(workspace, job, repair)


def _ids(workspace: Workspace, tests: tuple[str, ...]) -> list[str]:
    return ids_of(tests, workspace, workspace.root)


def _change(workspace: Workspace, job: Job, repair: Repair) -> dict[str, object]:
    repair = workspace.repairs.current(job, repair)
    for warning in repair.warnings:
        workspace.warn(warning)
    codebase = workspace.codebase()

    def sendable(record: dict[str, object], patch: Patch) -> dict[str, object]:
        diff = Assistant(workspace).diff_of(patch, codebase)
        readable = {} if diff == record["diff"] else {"masked_diff": patch.diff()}
        return record | readable | {"diff": Cleared(diff)}

    others = [sendable(alternative_record(e, codebase), e.patch) for e in repair.alternatives]
    record = sendable(repair_record(repair, codebase), repair.patch)
    return record | {"alternatives": others, "root": Cleared(workspace.root)}


TOOLS = (
    Tool("Locate a fault", locate, _Locate, _Finding, "runs"),
    Tool("Diagnose a failure", diagnose, _Diagnose, _Diagnosis, "runs"),
    Tool("Fix failing tests", fix, _Fix, _Change, "runs"),
    Tool("Run a coding task", run_task, _Task, _Change, "runs"),
)
