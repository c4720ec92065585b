"""Conflict markers, or a merge that stopped at a conflict."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence

from regreen_experts.causes.nearby import files_near
from regreen_experts.context.context import Context
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.words import listed
from regreen_experts.evidence.cause import Cause
from regreen_experts.evidence.results import Failure, Frame, file_of
from regreen_experts.symbols import SymbolIndex, language_of
from regreen_experts.vcs.difference import belongs_to_tests
from regreen_experts.vcs.git import Git

_MARKERS = re.compile(rb"(?ms)^(?:\xef\xbb\xbf)?<{7}[ \r\n].*?^={7}\r?$.*?^>{7}(?:[ \r]|$)")
_DATA = (".json", ".toml", ".yaml", ".yml", ".ini", ".cfg", ".xml", ".csv", ".txt", ".lock", ".mod")
_PROSE = re.compile(r".*\.(md|rst|adoc)|[A-Z]+(\.txt)?|\.gitignore")
_NOT_PARSED = re.compile(r"Syntax|Indentation|Compile|Decode|Pars|Scanner|YAML|TOML")
_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "MERGE_HEAD": "merge",
}
"""By what git keeps in its folder while each is in progress."""


def find(job: Job, context: Context) -> Cause | None:
    index, git = context.index, context.history.git
    unresolved = _unresolved(index, git)
    if unresolved and any(_may_be_read(context, file) for file in unresolved):
        return _cause(index, git, unresolved, context.failing_tests)
    concerned = {failure.test: list(_marked(index, failure)) for failure in context.failures}
    if files := [file for own in concerned.values() for file in own]:
        files += (file for file in index.files if _breaks_code(index, file))
        return _cause(index, git, files, [test for test, own in concerned.items() if own])
    return None


def _may_be_read(context: Context, file: str) -> bool:
    """A conflict in a change log fails no test, unless the test or its code names that file."""
    name = posixpath.basename(file)
    if not _PROSE.fullmatch(name) or belongs_to_tests(file):
        return True
    near = files_near(context.index, context.failures)
    return any(name in text for text in (*context.failing_tests, *map(context.index.read, near)))


def before_start(index: SymbolIndex, git: Git, said: str) -> Cause | None:
    """For a runner that did not get as far as the tests, and said this."""
    named = (f for f in index.sources.files if posixpath.basename(f) in said)
    files = [file for file in named if _marker_line(index, file)]
    unresolved = _unresolved(index, git)
    # The runner may well have had another reason, unless it reads one of them.
    if files or any(file.endswith(_DATA) or language_of(file) for file in unresolved):
        return _cause(index, git, [*files, *unresolved], ())
    return None


def _cause(index: SymbolIndex, git: Git, files: Sequence[str], tests: Sequence[str]) -> Cause:
    lines = {file: _marker_line(index, file) for file in files}
    names = listed(list(lines), most=5)
    has = "have" if len(lines) > 1 else "has"
    state = "conflict markers" if all(lines.values()) else "unresolved conflicts"
    steps = [f"Resolve the conflict in {f}{f':{at}' * bool(at)}" for f, at in lines.items()][:8]
    explanation = f"{names} {has} {state}."
    if operation := _operation(index, git):
        what = "`git am`" if operation == "am" else f"A {operation}"
        explanation = f"{what} is in progress, and {names} still {has} {state}."
        steps.append(f"Stage the result with `git add`, and run `git {operation} --continue`")
    places = tuple(Frame(file, line) for file, line in lines.items() if line)
    return Cause("conflict", explanation, tuple(tests), tuple(steps), places)


def _unresolved(index: SymbolIndex, git: Git) -> list[str]:
    """Those that git has as unmerged, but for files whose markers the user has dealt with."""
    stages: dict[str, set[str]] = {}
    for entry in filter(None, _asked(git, "ls-files", "--unmerged", "-z").split("\0")):
        facts, _, file = entry.partition("\t")
        stages.setdefault(file, set()).add(facts[-1])
    return [f for f, own in stages.items() if not {"2", "3"} <= own or _marker_line(index, f)]


def _operation(index: SymbolIndex, git: Git) -> str:
    if not (folder := _asked(git, "rev-parse", "--git-dir").strip()):
        return ""
    kept = index.sources.root / folder
    return next((name for file, name in _OPERATIONS.items() if (kept / file).exists()), "")


def _asked(git: Git, *arguments: str) -> str:
    try:
        return os.fsdecode(git.ask(*arguments)) if git.exists else ""
    except RegreenError:
        return ""


def _marked(index: SymbolIndex, failure: Failure) -> Iterator[str]:
    """Markers in a string or in a test's data may be just what a test is about."""
    code = dict.fromkeys(
        [*(frame.file for frame in reversed(failure.frames)), file_of(failure.test)]
    )
    is_unparsed = bool(_NOT_PARSED.search(failure.exception))
    suspects = index.files if is_unparsed and failure.phase == "collect" else ()
    suspects = [
        f for f in suspects if not failure.frames or posixpath.basename(f) in failure.message
    ]
    yield from (f for f in dict.fromkeys([*code, *suspects]) if _breaks_code(index, f))
    if is_unparsed or "<<<<<<<" in failure.message:
        said = " ".join([failure.message, *map(index.read, code)])
        for file in (file for file in index.sources.files if not language_of(file)):
            is_read = posixpath.basename(file) in said and (
                is_unparsed or not belongs_to_tests(file)
            )
            if is_read and _marker_line(index, file):
                yield file


def _breaks_code(index: SymbolIndex, file: str) -> bool:
    return bool(language_of(file) and _marker_line(index, file)) and index.outline(file).has_errors


def _marker_line(index: SymbolIndex, file: str) -> int:
    """That of its first conflict, or 0."""
    sources = index.sources
    try:
        data = sources.data(file) if sources.exists(file) and not sources.leads_out(file) else b""
    except RegreenError:
        return 0
    found = _MARKERS.search(data) if b">>>>>>>" in data else None
    return data.count(b"\n", 0, found.start()) + 1 if found else 0
