"""A package, a version, a library's name, a variable, a file or a program is missing or different.

`packages`, `versions`, `libraries`, `deprecations` and `resources` each look at one failure, and
answer with a `Finding` or with nothing. None runs a test. They leave alone what the user's own
change got wrong.

    find(job, context).explanation  # "`simplejson` is declared in pyproject.toml and not ..."
"""

from regreen_experts.causes.environment import (
    deprecations,
    libraries,
    packages,
    resources,
    versions,
)
from regreen_experts.causes.environment.finding import Finding, Surroundings
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.evidence.cause import Cause
from regreen_experts.evidence.results import Failure

_CHECKS = (
    packages.not_installed,
    versions.other_version,
    libraries.removed,
    deprecations.deprecated,
    resources.variable,
    resources.program,
    resources.file,
)


def find(job: Job, context: Context) -> Cause | None:
    """The finding that explains the most failures."""
    around = Surroundings(context)
    known: dict[object, Finding | None] = {}
    found: dict[str, list[tuple[Failure, Finding]]] = {}
    for failure in context.failures:
        job.check()
        key = failure.exception, failure.message, failure.frames[-1:]
        if key not in known:
            known[key] = next(filter(None, (check(around, failure) for check in _CHECKS)), None)
        if finding := known[key]:
            found.setdefault(finding.subject, []).append((failure, finding))
    if not found:
        return None
    failures, findings = zip(*max(found.values(), key=len), strict=True)
    first, tests = findings[0], tuple(failure.test for failure in failures)
    places = tuple(dict.fromkeys(each.place for each in findings if each.place))
    fixes, test_edits = libraries.following(context.index, first.renaming, places)
    return Cause(
        "environment",
        first.explanation,
        tests,
        tuple(filter(None, first.steps)),
        places,
        fixes,
        test_edits,
        wants_edit=first.wants_edit and any(context.index.is_source(p.file) for p in places),
    )
