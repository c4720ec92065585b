import textwrap

import pytest

from tests.experts.languages.python.mutating import check, patches, visit


def function(body, parameters="a, b"):
    return f"def f({parameters}):\n" + textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("return a + b", "return a - b"),
        ("return a - b", "return b - a"),
        ("return a + b / 2", "return (a + b) / 2"),
        ("return a and b", "return a or b"),
        ("a -= b\nreturn a", "a += b\nreturn a"),
        ("return a < b", "return a <= b"),
        ("return a not in b", "return a in b"),
        ("return a if b else 0", "return 0 if b else a"),
        ("if a:\n    return b", "if not a:\n    return b"),
        ("if not a:\n    return b", "if a is None:\n    return b"),
        ("return a or b", "return a if a is not None else b"),
        ("return range(a, b)", "return range(a, b + 1)"),
        ("return a[len(b) - 1]", "return a[len(b)]"),
        ("return a[2:]", "return a[1:]"),
        ("return a[b:]", "return a[:b]"),
        ("return a * a", "return a * b"),
        ("return min(a, b)", "return max(a, b)"),
        ("return a.lstrip()", "return a.rstrip()"),
        ("return divmod(a, b)", "return divmod(b, a)"),
        ("return a.pop(b)", "return a.pop(b, None)"),
        ("return sorted(a, reverse=False)", "return sorted(a, reverse=True)"),
        ("return a * 1000", "return a * 1024"),
        ("return abs(a - b) * 2", "return (a - b) * 2"),
        ("return [a]", "return list(a)"),
        ("a.strip()\nreturn a", "a = a.strip()\nreturn a"),
        ("return a.sort()", "a.sort()\nreturn a"),
        ("ValueError(a)", "raise ValueError(a)"),
        ("a + b", "return a + b"),
        ("a.clear()\nb.extend(a)", "b.extend(a)\na.clear()"),
        ("a.pop()\nreturn a", "return a"),
        ("for x in a:\n    b += x\n    return b", "for x in a:\n    b += x\nreturn b"),
        ("for x in a:\n    if x:\n        break", "for x in a:\n    if x:\n        continue"),
        ("return 'Hello {a}'", "return f'Hello {a}'"),
        ("return f'{a:.1f}'", "return f'{a:.2f}'"),
        ("return re.match(r'\\d*', a)", "return re.match(r'\\d+', a)"),
        ("return isinstance(a, list)", "return isinstance(a, (list, tuple))"),
        ("return a[0] < 0 or a[1] < 0", "return a[0] <= 0 or a[1] <= 0"),
    ],
)
def test_everyday_slips_come_early(before, after):
    check(function(before), function(after), within=40)


@pytest.mark.parametrize(
    ("error", "before", "after"),
    [
        ("KeyError: 'x'", "return a[b]", "return a.get(b)"),
        ("KeyError: 'x'", "a[b] += 1", "a[b] = a.get(b, 0) + 1"),
        ("NameError: name 'lne' is not defined", "return lne(a)", "return len(a)"),
        ("AttributeError: 'list' object has no attribute 'apend'", "a.apend(b)", "a.append(b)"),
        ("TypeError: can only concatenate str", "return 'n' + a", "return 'n' + str(a)"),
        ("IndexError: ", "return a[0]", "if not a:\n    return None\nreturn a[0]"),
        (
            "ZeroDivisionError: ",
            "return b / len(a)",
            "if not a:\n    return 0.0\nreturn b / len(a)",
        ),
        (
            "Failed: DID NOT RAISE <class 'ValueError'>",
            "return a * 2",
            'if a < 0:\n    raise ValueError("invalid a")\nreturn a * 2',
        ),
        ("AssertionError: assert '1;2' == '1, 2'", "return ';'.join(a)", "return ', '.join(a)"),
        ("AssertionError: assert None == 3", "c = a + b", "c = a + b\nreturn c"),
    ],
)
def test_the_failure_points_the_way(error, before, after):
    check(function(before), function(after), within=60, error=error)


@pytest.mark.parametrize(
    ("error", "before", "after"),
    [
        ("", "return a in ' ,;'", "return a in ' ;'"),
        ("assert f('x#')", "return a.strip('/?')", "return a.strip('/?#')"),
        ("", "return a.startswith(b)", 'return a.startswith(b + ".")'),
        ("", "return ' ' in a", "return ' ' in a or '\\t' in a"),
        ("", "return {k: v for k, v in a}", "return {k: v for k, v in a if v is not None}"),
        ("", "return [k for k in a]", "return [k for k in a if k not in b]"),
        ("", "b(a)\nyield a", "b(a)\nif a:\n    yield a"),
        ("", "for i in range(3):\n    b(a)", "for i in range(3):\n    b(a[i])"),
        ("", "import re\nre.compile(a + '$')", "import re\nre.compile(re.escape(a) + '$')"),
        ("", "warn(a)", "warn(a, stacklevel=2)"),
        ("", "if b:\n    a.add(b)", "if b and a is not b:\n    a.add(b)"),
        ("TypeError: 'set' object is not subscriptable", "return a[0]", "return next(iter(a))"),
        ("", "import copy\nreturn a", "import copy\nreturn copy.copy(a)"),
        ("TypeError: during string formatting", "return '%s' % a", "return '%s' % (a,)"),
        (
            "RuntimeError: generator raised StopIteration",
            "yield next(a)",
            "try:\n    yield next(a)\nexcept StopIteration:\n    return",
        ),
        ("Failed: DID NOT RAISE OSError", "try:\n    a()\nexcept OSError:\n    pass", "a()"),
    ],
)
def test_rarer_slips_are_in_reach(error, before, after):
    error = error if ":" in error else f"AssertionError: {error}"
    check(function(before), function(after), within=300, error=error)


@pytest.mark.parametrize(
    ("parameters", "failing", "passing", "condition"),
    [
        ("a=None", {"a": -1}, {"a": None}, "a is not None and a < 0"),
        ("a: str", {"a": 1}, None, "not isinstance(a, str)"),
        ("a, b", {"a": [1], "b": [1, 2]}, {"a": [1], "b": [2]}, "len(a) != len(b)"),
    ],
)
def test_a_wrong_argument_is_refused(parameters, failing, passing, condition):
    visits = [visit(True, **failing), *([visit(False, **passing)] * 5 if passing else [])]
    after = function(f'if {condition}:\n    raise ValueError("invalid a")\nprint(a)', parameters)
    error = "Failed: DID NOT RAISE ValueError"
    check(function("print(a)", parameters), after, error=error, visits=visits)


def test_one_of_two_arguments_is_needed():
    visits = [
        visit(True, a=None, b=None),
        *[visit(False, a=1, b=None), visit(False, a=None, b=1)] * 3,
    ]
    after = function("if a is None and b is None:\n    return\nprint(a, b)", "a=None, b=None")
    check(function("print(a, b)", "a=None, b=None"), after, visits=visits)


def test_a_number_that_is_no_byte_is_not_looked_for_in_bytes():
    visits = [visit(True, a=300, b=b"x"), visit(False, a=1, b=[1])]
    check(
        function("return b[a]"),
        function("if not b:\n    return None\nreturn b[a]"),
        2000,
        visits=visits,
    )


def test_a_branch_is_tried():
    after = "try:\n    if a in b:\n        print(a)\nexcept TypeError:\n    pass"
    check(function("if a in b:\n    print(a)"), function(after), 100, error="TypeError: ", line=2)


@pytest.mark.parametrize(
    ("above", "before", "after"),
    [
        ("from abc import Mapping", "return isinstance(a, dict)", "return isinstance(a, Mapping)"),
        (
            "UNSET = object()\ndef g(x):\n    while x is UNSET: ...",
            "if b:\n    b(a)",
            "if b and a is not UNSET:\n    b(a)",
        ),
        (
            "def g(x):\n    if x < 1:\n        x = 1 - x",
            "return b[a]",
            "if a < 1:\n    a = 1 - a\nreturn b[a]",
        ),
        (
            "class Key: ...\ndef g(x): return isinstance(x, Key)",
            "return b[a]",
            "if not isinstance(a, Key):\n    a = Key(a)\nreturn b[a]",
        ),
        ("def g(a=0, b=0): ...", "return g()", "return g(a=a, b=b)"),
    ],
)
def test_the_file_shows_the_way(above, before, after):
    check(f"{above}\n{function(before)}", f"{above}\n{function(after)}", within=300)


@pytest.mark.parametrize(
    ("body", "before", "after"),
    [
        ("return self.x == other.x{}", "", " and self.y == other.y"),
        ("other.x = self.x{}", "", "\n                other.y = self.y"),
        ("return other.x - {}.y", "self", "other"),
        ("return self.x - {}.y", "other", "self"),
    ],
)
def test_two_objects_of_one_class(body, before, after):
    code = f"""
        class Point:
            def __init__(self):
                self.x = 0
                self.y = 0

            def f(self, other):
                {body}
    """
    check(code.format(before), code.format(after))


def test_a_value_of_another_type_is_converted():
    visits = [visit(True, a=b"1", b=1), visit(False, a=1.0, b=1)]
    after = function("if isinstance(a, bytes):\n    a = float(a)\nreturn a + b")
    check(function("return a + b"), after, within=100, visits=visits)


def test_a_function_is_called_for_its_value():
    visits = [visit(True, a=function, b=1), visit(False, a=1, b=1)]
    after = function("if callable(a):\n    a = a()\nreturn a + b")
    check(function("return a + b"), after, within=100, visits=visits)


def test_an_except_is_widened():
    code = "try:\n    return int(a)\nexcept {}:\n    return b"
    after = function(code.format("(ValueError, TypeError)"))
    check(function(code.format("ValueError")), after, within=1, error="TypeError: ", line=3)


def test_runtime_types_choose_the_call():
    visits = [visit(True, a=" x", b="x"), visit(False, a="x", b="x")]
    check(function("return a == b"), function("return a.strip() == b"), 60, visits=visits)


def test_a_condition_comes_from_what_sets_the_failing_call_apart():
    visits = [visit(True, a="ab", b=""), *(visit(False, a="ab", b=b) for b in "abcdef")]
    code = "return a[: -len(b)] if {}a.endswith(b) else a"
    check(function(code.format("")), function(code.format("b and ")), visits=visits)


def test_a_parameter_is_passed_on():
    callee = "def price(item, tax=0):\n    return item + tax\n"
    check(
        callee + function("return price(item)", "item, tax"),
        callee + function("return price(item, tax=tax)", "item, tax"),
        within=3,
    )


def test_a_statement_is_taken_from_a_sibling_method():
    code = """
        class Cart:
            def add(self, item):
                self.items.append(item)
                self.total = None

            def remove(self, item):
                self.items.remove(item){}
    """
    check(code.format(""), code.format("\n                self.total = None"))


def test_a_table_gains_the_missing_key():
    check("UNITS = ['kg', 'g']", "UNITS = ['kg', 'g', 'mg']", error="ValueError: unit 'mg'")


def test_a_constant_is_corrected_by_what_the_result_is_off_by():
    check("TAX = 0.17", "TAX = 0.19", error="AssertionError: assert 17.0 == 19.0", within=5)


def test_a_shared_default_is_made_anew():
    check(
        function("b.append(a)\nreturn b", "a, b=[]"),
        function("if b is None:\n    b = []\nb.append(a)\nreturn b", "a, b=None"),
    )


@pytest.mark.parametrize(
    ("name", "use", "statement"),
    [
        ("math", "math.pi", "import math"),
        ("Counter", "Counter(a)", "from collections import Counter"),
        ("vat", "vat(a)", "from taxes.rates import vat"),
    ],
)
def test_a_missing_import_is_added(name, use, statement):
    code = function(f"return {use}")
    check(
        f'"""Shop."""\n\n\n{code}',
        f'"""Shop."""\n\n{statement}\n\n\n{code}',
        within=3,
        error=f"NameError: name '{name}' is not defined",
        others={"taxes/__init__.py": "", "taxes/rates.py": "def vat(x): ..."},
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("if a\n    return b", "if a:\n    return b"),
        ("if a = b:\n    return b", "if a == b:\n    return b"),
        ("c = max(a, b  # larger\nreturn c", "c = max(a, b)  # larger\nreturn c"),
        ("return [a, b)", "return [a, b]"),
        ("return 'a", "return 'a'"),
        ("retrun a", "return a"),
        ("return max(a，b)", "return max(a,b)"),
        ("c = a\n return c", "c = a\nreturn c"),
    ],
)
def test_a_file_that_does_not_parse(before, after):
    check(function(before), function(after), within=2, error="SyntaxError: invalid syntax")


def test_a_word_is_never_compared_by_order():
    def made(value):
        return [text for _, text in patches(f"def f(kind):\n    return kind == {value}\n")]

    assert any("kind <= '9'" in text for text in made("'9'"))
    assert not any("kind <= '" in text for text in made("'paragraph'"))


def test_an_offset_that_the_function_has_elsewhere_comes_early():
    code = "def f(x, y):\n    b = y * (y // x + 1)\n    return [y // x{}, b]"
    check(code.format(""), code.format(" + 1"), within=20)


@pytest.mark.parametrize(
    ("body", "absurd"),
    [
        ("return a == b", ("return a == a\n", "return b == b\n")),
        ("if a != 0:\n    print(b)", ("if 1 != 0", "None != 0", "a != 0 and a == 0")),
        ("if a and b:\n    print(b)", ("a and a:", "b and not b:", "a and b and not a:")),
        ("a = b\nreturn a", ("a = a\n", "b = b\n")),
        (
            "if a:\n    raise KeyError(b)\nreturn b",
            ("raise KeyError(b)\n    raise",),
        ),
    ],
)
def test_an_absurd_edit_is_not_made(body, absurd):
    texts = [text for _, text in patches(function(body) + "\n")]
    assert len(texts) > 100
    assert [bad for bad in absurd if any(bad in text for text in texts)] == []


def test_a_function_keeps_its_result_when_a_test_wants_an_exception():
    made = patches(function("return a") + "\n", error="Failed: DID NOT RAISE ValueError")
    raising = [text for _, text in made if "raise" in text]
    assert raising
    assert all("return a" in text for text in raising)


def test_an_exception_of_the_tests_own_is_not_named():
    made = patches(function("raise KeyError(a)") + "\n", error="Failed: DID NOT RAISE Boom")
    assert not any("Boom" in text for _, text in made)


def test_a_test_that_was_just_made_comes_late():
    def likelihood(body):
        made = patches(function(body) + "\n")
        return next(m.likelihood for m, text in made if "if a is None:\n            return" in text)

    settled, open_ = (likelihood(f"if {name} is not None:\n    print(a)") for name in "ab")
    assert settled < open_ / 5


@pytest.mark.parametrize(
    ("above", "error", "caught"),
    [
        ("import io\nio.open", "UnsupportedOperation", "io.UnsupportedOperation"),
        ("import errors\nerrors.Full", "Empty", "errors.Empty"),
    ],
)
def test_an_exception_is_named_through_its_module(above, error, caught):
    code = f"{above}\n" + function("try:\n    a()\nexcept {}:\n    b()")
    others = {"errors.py": "class Empty(Exception): ..."}
    after = code.format(f"(OSError, {caught})")
    check(code.format("OSError"), after, within=1, error=f"{error}: ", line=5, others=others)


def test_a_sign_is_escaped_as_the_test_expects():
    error = r"AssertionError: assert 'a|b' == 'a\\|b'"
    after = function(r"return a.strip().replace('|', '\\|')")
    check(function("return a.strip()"), after, error=error)


def test_sequences_of_two_types_are_joined():
    error = "TypeError: can only concatenate list (not 'tuple') to list"
    check(function("return a + b"), function("return [*a, *b]"), error=error)


def test_a_search_marks_what_it_has_visited():
    code = """
        def reaches(graph, node, goal, visited):
            if node in visited:
                return False{}
            return node == goal or any(reaches(graph, n, goal, visited) for n in graph[node])
    """
    visits = [visit(True, graph={1: [1]}, node=1, goal=2, visited=set())]
    after = code.format("\n            visited.add(node)")
    check(code.format(""), after, within=100, error="RecursionError: ", visits=visits)


def test_a_slip_in_an_assert_is_mended_and_the_assert_never_skipped():
    code = function("assert a == {}\nreturn b")
    check(code.format(2), code.format(1), within=60)
    assert not any("        assert" in text for _, text in patches(code.format(2)))


def test_only_numbers_are_likely_to_be_put_in_order():
    def likelihood(other):
        made = patches(function(f"return a == {other}") + "\n")
        return next(m.likelihood for m, text in made if f"return a >= {other}\n" in text)

    assert likelihood("a[::-1]") < likelihood("b") / 10
