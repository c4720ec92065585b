"""The tuning bugs as the search sees them, with their failures, suspects and values."""

import re
from functools import partial

import msgspec
from msgspec.structs import replace

from regreen_experts.core.job import Job
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Visit
from regreen_experts.pipelines.tracing import with_suspects, with_values
from regreen_experts.symbols import Symbol
from tests.benchmarks.bugs.cases import HERE
from tests.benchmarks.locating.accuracy import evidence_of
from tests.benchmarks.locating.traces import Trace, kept, session_in, trace
from tests.benchmarks.slips.examples import Fix, parsed
from tests.benchmarks.slips.small_fixes import bare, parts


def located(case):
    """Its tests run once, and what they showed is kept."""
    gather = partial(trace, case.folder(), case.failing_tests)
    found = with_suspects(evidence_of(case.folder(), kept(f"bugs/{case.id}", Trace, gather)))

    def visit():
        with session_in(case.folder()) as (session, index):
            return list(
                with_values(Job(), replace(found, session=session, index=index)).visits.items()
            )

    visits = kept(f"visits/{case.id}", list[tuple[Symbol, list[Visit]]], visit)
    return replace(found, visits=dict(visits))


def right_fixes(case):
    """The maintainers', and those labelled right, if they change a single function or statement."""
    old, new = Sources(case.folder()), Sources(case.folder(fixed=True))
    files = {place.file for place in case.places}
    texts = [(file, new.read(file)) for file in files if len(files) == 1]
    for label in msgspec.json.Decoder().decode_lines((HERE / "verdicts.jsonl").read_bytes()):
        named = re.findall(r"(?m)^\+\+\+ (.*)", label["normalised"])
        if label["id"] == case.id and label["right"] and len(named) == 1:
            texts.append((named[0], _patched(old.read(named[0]), label["normalised"])))
    return [fix for file, text in texts if (fix := _fix(file, old.read(file), text))]


def _patched(text, normalised):
    rows = bare(parsed(text)).splitlines()
    hunks = re.findall(r"(?m)^@@ -(\d+).*((?:\n[-+ ].*)*)", normalised)
    for start, body in reversed(hunks):
        lines, at = body.split("\n")[1:], int(start) - 1
        end = at + sum(line[0] != "+" for line in lines)
        rows[at:end] = [line[1:] for line in lines if line[0] != "-"]
    # A body that was only a docstring is empty in that form.
    return re.sub(r"(?m)^( *)(\S.*:)$(?!\n+\1 )", r"\1\2 ...", "\n".join(rows))


def _fix(file, old, new):
    before, after = (
        [(node.lineno, bare(node)) for node, _ in parts(parsed(text), [])] for text in (old, new)
    )
    changed = [
        (*one, other[1]) for one, other in zip(before, after, strict=False) if one[1] != other[1]
    ]
    return Fix(file, old, *changed[0]) if len(changed) == 1 and len(before) == len(after) else None
