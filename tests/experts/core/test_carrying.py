"""Properties of carrying a patch over the user's later edits."""

from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from regreen_experts.core.carrying import carried
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from tests.properties import quick

ends = st.sampled_from(["\n", "\r\n"])
sizes = st.integers(0, 3)
"""How many lines take the place of one."""


def edited(count, end, edits):
    """`edits` has, for the number of a line, who replaces it and with how many lines."""
    lines = []
    for number in range(count):
        who, size = edits.get(number, ("line", 1))
        lines += [f"{who} {number} {part} é{end}" for part in range(size)]
    return "".join(lines)


def carry(before, after, now):
    sources = Sources(Path("nowhere"), {"a.py": now})
    return carried(Patch((Change("a.py", before, after),)), sources)


@quick
@given(
    st.dictionaries(st.integers(0, 11), st.tuples(st.sampled_from(["fix", "user"]), sizes)), ends
)
def test_edits_to_different_lines_are_both_kept(edits, end):
    ours, theirs = ({n: e for n, e in edits.items() if e[0] == who} for who in ("fix", "user"))
    now = edited(12, end, theirs)
    patch = carry(edited(12, end, {}), edited(12, end, ours), now)
    assert patch.changes == (Change("a.py", now, edited(12, end, edits)),)


@quick
@given(st.integers(0, 11), sizes, sizes, ends)
def test_edits_to_the_same_line_are_never_merged(line, ours, theirs, end):
    after, now = (edited(12, end, {line: edit}) for edit in (("fix", ours), ("user", theirs)))
    assert carry(edited(12, end, {}), after, now) is None
