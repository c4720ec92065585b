"""The ways in which a JavaScript runner is told to run only some of a project's tests."""

import re
from collections.abc import Iterable, Iterator

from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Run, file_of
from regreen_experts.symbols import family_of

_SWITCH = re.compile(
    r"-[of]|--(only-?(changed|failures)|last-?commit|changed-?files-?with-?ancestor|test-only)(=.*)?",
    re.IGNORECASE,
)
_WITH_VALUE = re.compile(r"--(changed(-?since)?|(test-)?shard|test-rerun-failures)(=.*)?", re.I)
_WITH_COUNT = re.compile(r"(-b|--bail)(=.*)?")
_WITH_FILES = re.compile(r"related|--find-?related-?tests", re.IGNORECASE)
_FOCUS = re.compile(r"(?m)^\s*((it|test|describe|suite)(\.\w+)*\.only|fit|fdescribe)\s*[(.`]")


def without_selection(words: Iterable[str]) -> Iterator[str]:
    """A runner's arguments, without those that choose tests by change, failure or shard."""
    last = ""
    for word in words:
        is_value = not word.startswith("-") and "=" not in last
        if is_value and _WITH_FILES.fullmatch(last):
            continue
        is_taken = _WITH_VALUE.fullmatch(last) or (_WITH_COUNT.fullmatch(last) and word.isdigit())
        if is_value and is_taken:
            last = ""
        elif any(own.fullmatch(word) for own in (_SWITCH, _WITH_VALUE, _WITH_COUNT, _WITH_FILES)):
            last = word
        else:
            last = ""
            yield word


def focused_files(sources: Sources, run: Run) -> list[str]:
    """Those in which `.only` has the runner skip the other tests."""
    skipping = {file_of(test) for test, outcome in run.outcomes.items() if outcome == "skipped"}
    readable = (file for file in sorted(skipping) if family_of(file) and sources.exists(file))
    return [file for file in readable if _FOCUS.search(sources.read(file))]
