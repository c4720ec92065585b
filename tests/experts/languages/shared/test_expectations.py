"""Expected values are rewritten with no test run: a comparison is made up from Python values."""

import json
import pprint
import textwrap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from regreen_experts.core.patch import apply_edits
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.comparison import Comparison, Datum
from regreen_experts.languages.assertions import AllAssertions
from regreen_experts.languages.shared.expectations.interface import Declined
from regreen_experts.languages.shared.expectations.origins import Origins
from regreen_experts.languages.shared.expectations.reviser import Reviser, wanted_by
from regreen_experts.symbols import SymbolIndex
from tests.properties import quick
from tests.updates import after, before

TEXTS = st.text(st.sampled_from("ab \n\t\\\"'{}%é\x1b`$\U0001f600"), max_size=12)
VALUES = st.recursive(
    st.integers(-3, 3) | TEXTS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=8,
)


def datum(value):
    if isinstance(value, str | bytes):
        return Datum("text", value) if isinstance(value, str) else Datum("bytes", value.decode())
    if isinstance(value, dict):
        return Datum("mapping", "", tuple(map(datum, value.values())), tuple(map(datum, value)))
    if isinstance(value, list | tuple | set):
        return Datum(type(value).__name__, "", tuple(map(datum, value)))
    return Datum("constant" if value is None or isinstance(value, bool) else "number", repr(value))


@pytest.fixture
def revised(tmp_path):
    def revise(text, old, new, earlier=None, file="test_it.py", **variables):
        own = AllAssertions(SymbolIndex(Sources(tmp_path, {file: text})), [file]).of(file)
        site = len(own.sites(file)) - 1
        relation = own.sites(file)[site].relation
        known = {name: datum(value) for name, value in variables.items()}
        comparison = Comparison(file, site, relation, datum(old), datum(new), variables=known)
        edits = Reviser(own, comparison).edits(wanted_by(comparison, earlier and datum(earlier)))
        return apply_edits(text.encode(), edits).decode()

    return revise


@quick
@given(VALUES, VALUES, st.sampled_from([1, 20, 200]), st.sampled_from(["\n", "\r\n"]))
def test_any_python_value_becomes_any_other(revised, old, new, width, end):
    if old != new:
        text = f"é = (\n{pprint.pformat(old, width=width)}\n)\nassert got == é".replace("\n", end)
        result = revised(text, old, new)
        exec(result, {"got": new})
        assert "\n" not in result.replace(end, "")


@quick
@given(VALUES, VALUES, st.sampled_from([None, 2]))
def test_any_script_value_becomes_any_other(revised, old, new, indent):
    if old != new:
        written = json.dumps(old, indent=indent)
        result = revised(f"expect(got).toEqual({written})", old, new, file="it.test.js")
        again = AllAssertions(SymbolIndex(Sources(Path(), {"it.test.js": result}))).of("it.test.js")
        assert not again.root("it.test.js").find("ERROR")
        assert Origins(again).fit(again.sites("it.test.js")[0].expected, datum(new))


@quick
@given(TEXTS, st.sampled_from(['"""a\nb"""', "r'a\\b'", 'f"a{x}b"', '("a\\n"\n "b")']))
def test_any_kind_of_string_takes_any_text(revised, new, literal):
    if (old := eval(literal, {"x": 7})) != new:
        exec(revised(f"assert got == {literal}", old, new), {"got": new, "x": 7})


@quick
@given(st.lists(st.sampled_from(["a", "  b", "", "c c"]), max_size=5))
def test_a_dedented_string_keeps_its_margin(revised, lines):
    text, new = 'assert got == dedent("""\\\n    x\n      y\n    """)', "\n".join(["z", *lines, ""])
    exec(revised(text, "x\n  y\n", new), {"got": new, "dedent": textwrap.dedent})


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("assert f() == «0x0F¦0x1A»", 15, 26),
        ("assert f() == «2.50¦3.10»", 2.5, 3.1),
        ("assert f() == «15¦16»", 15, 16.0),
        ("assert f() == «'a'¦\"it's\"»", "a", "it's"),
        ("assert f() == b'«a¦\\x00»'", b"a", b"\0"),
        ("assert f() == '\\u00e9 «a¦b»'", "é a", "é b"),
        ("assert f() == (1,«¦ 2»)", (1,), (1, 2)),
        ("assert f() == (1,« 2¦»)", (1, 2), (1,)),
        ("assert f() == {3, «1¦2»}", {1, 3}, {2, 3}),
        ("assert f() == dict(a=1«¦, b=2»)", {"a": 1}, {"a": 1, "b": 2}),
        ("assert f() == «None¦[1]»", None, [1]),
        ("assert f() «== 1¦is None»", 1, None),
        ("assert «not f()¦f() == [1]»", None, [1]),
        ("assert «1 == f()¦f() is None»", 1, None),
        ("assert f() == «5 * 60¦600»", 300, 600),
        ("assert f() == '-' * «2¦3»", "--", "---"),
        ("assert f() == set([2, 1«¦, 3»])", {1, 2}, {1, 2, 3}),
        ("assert f() == sorted([2, «1¦3»])", [1, 2], [2, 3]),
        ("assert f() == json.dumps({'a': «1¦None»})", '{"a": 1}', '{"a": null}'),
        ("n = «'a'¦None»\nassert f() == f'Got {n!r}'", "Got 'a'", "Got None"),
        ("assert f() == [\r\n 1,\r\n«¦ 2,\r\n»]", [1], [1, 2]),
        ("assert 'a' «not in¦in» f()", None, False),
        ("assert f() == '\\n'.join(['a', «'b'¦'c', 'd'»])", "a\nb", "a\nc\nd"),
        ("assert f() == 'a «b¦c»'.split()", ["a", "b"], ["a", "c"]),
        ("assert f() == '''\n  a\n  «b¦c»\n'''.strip()", "a\n  b", "a\n  c"),
        ("n = «5¦6»\nassert f() == f'{n} left'", "5 left", "6 left"),
        ("assert f() == '«In¦At» ' + place + '.'", "In Rome.", "At Rome."),
        ("assert f() == '{} «a¦b»'.format(x)", "1 a", "1 b"),
        ("A = {'k': «1¦2»}\nassert f() == [A['k'], 1]", [1, 1], [2, 1]),
        ("got = []\nf(got)\nassert [«1¦2»] == got", [1], [2]),
        ("assert f() == [\n\t1,  # one\n«\t2,  # two\n¦»\t3\n]", [1, 2, 3], [1, 3]),
        ("assert f() == [\n\t1«¦,»  # one\n«¦\t2\n»]", [1], [1, 2]),
    ],
)
def test_the_style_is_kept(revised, text, old, new):
    assert revised(before(text), old, new) == after(text)


def test_a_row_is_told_from_its_twin_by_the_other_variables(revised):
    text = "for a, b, want in [(1, 2, 3), (2, 1, «3¦4»)]:\n    assert f(a, b) == want"
    assert revised(before(text), 3, 4, a=2, b=1, want=3) == after(text)


@pytest.mark.parametrize(
    ("part", "earlier", "whole", "expected"),
    [
        (
            "Did you mean -c?",
            "No. Did you mean -c?",
            "No. Did you mean '-c'?",
            "Did you mean '-c'?",
        ),
        ("not found", "a\nError: not found\nb", "a\nError: it is missing\nb", "it is missing"),
        ("Invalid value", None, "Usage\nError: Invalid choice for x", "Invalid choice"),
        ("very old text", "a very old text here", "a very old here", "very old here"),
    ],
)
def test_a_substring_follows_the_text_around_it(revised, part, earlier, whole, expected):
    result = revised(f'assert "{part}" in f()', part, whole, earlier)
    assert result == f'assert "{expected}" in f()'


def test_a_pattern_that_fits_no_more_is_spelled_out(revised):
    old, earlier, new = r"<A object at \w+>", "Got <A object at 0x1>.", "Got <class 'A'>."
    result = revised(f'assert re.search(r"{old}", f())', old, new, earlier)
    assert result == """assert re.search(r"<class 'A'>", f())"""


@pytest.mark.parametrize(
    ("text", "old", "new", "reason"),
    [
        ("assert f() == g()", 1, 2, "is computed"),
        ("assert f() == shop.FEE", 1, 2, "is computed"),
        ("def test():\n  x = 1\n  assert f(x) == x", 1, 2, "its input"),
        ("assert f() == '-' * 2", "--", "ab", "can't spell"),
        ("assert any(f())", None, False, "would check less"),
        ("assert f()", None, None, "would check less"),
        ("assert f().get('old') == 1", 1, None, "no longer there"),
        ("assert 'Saved' in f()", "Saved", "Oops", "nothing like `Saved`"),
    ],
)
def test_what_is_no_written_expectation_is_declined(revised, text, old, new, reason):
    with pytest.raises(Declined, match=reason):
        revised(text, old, new)
