"""Properties of the edits to lists and lines, which every operation is made of."""

import ast

from hypothesis import given
from hypothesis import strategies as st

from regreen_experts.core.patch import apply_edits
from regreen_experts.languages.python.names.scopes import scopes_of
from regreen_experts.languages.shared.operations.lists import (
    relisted,
    span_of,
    without_item,
    without_lines,
)
from regreen_experts.symbols.versions import parts, walk
from tests.properties import quick

ITEMS = st.lists(st.sampled_from(["a", "größe", "'x, y'", "f(1, 2)", "[3]", "b.c"]), max_size=5)
LAYOUTS = st.sampled_from(["{}", "{},", "\n    {},\n", "\n    {}\n"])
ENDS = st.sampled_from(["\n", "\r\n"])


def _call(items, layout, end):
    inside = layout.format((",\n    " if "\n" in layout else ", ").join(items)) if items else ""
    text = f"é = 1\ncall({inside})\nz = 2\n".replace("\n", end)
    arguments = next(n for n in walk(scopes_of("a.py", text).root) if n.type == "argument_list")
    return text.encode(), arguments


def _assert_passes(data, items, end):
    expected = f"é = 1\ncall({', '.join(items)})\nz = 2\n"
    assert ast.dump(ast.parse(data)) == ast.dump(ast.parse(expected))
    assert data.count(b"\r\n") == (data.count(b"\n") if end == "\r\n" else 0)


@quick
@given(ITEMS, ITEMS, LAYOUTS, ENDS)
def test_a_list_gets_exactly_its_new_items(old, new, layout, end):
    data, arguments = _call(old, layout, end)
    spans = list(map(span_of, parts(arguments)))
    edits = list(relisted("a.py", data, spans, new, arguments.start_byte + 1))
    _assert_passes(apply_edits(data, edits), new, end)
    assert old != new or apply_edits(data, edits) == data


@quick
@given(ITEMS.filter(lambda items: len(items) > 1), st.integers(0, 4), LAYOUTS, ENDS)
def test_one_item_leaves_a_list(items, at, layout, end):
    data, arguments = _call(items, layout, end)
    nodes, at = parts(arguments), at % len(items)
    edit = without_item("a.py", data, nodes, nodes[at])
    _assert_passes(apply_edits(data, [edit]), items[:at] + items[at + 1 :], end)


@quick
@given(st.lists(st.integers(0, 2), min_size=1, max_size=4), st.integers(0, 3), ENDS, st.booleans())
def test_one_statement_leaves_a_file(gaps, at, end, has_last_end):
    lines = [f"ä{number} = {number}" for number in range(len(gaps))]
    text = "".join(end * gap + line + end for gap, line in zip(gaps, lines, strict=True))
    data = (text if has_last_end else text.removesuffix(end)).encode()
    gone = lines.pop(at % len(lines)).encode()
    start = data.index(gone)
    left = apply_edits(data, [without_lines("a.py", data, start, start + len(gone))]).decode()
    assert [line for line in left.split(end) if line] == lines
