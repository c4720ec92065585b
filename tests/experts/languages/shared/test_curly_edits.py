"""The search's edits in JavaScript, TypeScript, Go, Rust and Java, with no test run."""

from itertools import islice
from pathlib import Path

import pytest

from regreen_experts.context.context import Context
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Coverage, Failure, Frame
from regreen_experts.evidence.suspect import Suspect, SuspectLine
from regreen_experts.languages.shared.checks.concerns import concerns_in
from regreen_experts.strategies.search.mutation_queue import MutationQueue
from regreen_experts.strategies.search.mutations import mutations_for
from regreen_experts.symbols import SymbolIndex, language_of, parse

FRAMES = {
    "js": "export function f(xs, n, name) {\n%s\n}\n",
    "ts": "async function load() {}\nexport async function f(xs: number[]) {\n%s\n}\n",
    "vue": "<template>é</template>\n<script setup>\nfunction f(xs, n) {\n%s\n}\n</script>\n",
    "go": 'package p\n\nimport (\n\t"fmt"\n)\nfunc f(xs []int, n int, name string) int {\n%s\n}\n',
    "rs": "pub fn f(xs: &[i32], n: usize) -> i32 {\n%s\n}\n",
    "java": "package p;\n\nclass A {\n  int f(int[] xs, int n, String name) {\n%s\n  }\n}\n",
}


def versions(kind, text, line, error):
    file = f"a.{kind}"
    index = SymbolIndex(Sources(Path("nowhere"), {file: text}))
    exception, _, message = error.partition(": ")
    failure = Failure("test", exception, message, (Frame(file, line),))
    suspects = tuple(
        Suspect(s, 1.0, tuple(SuspectLine(n, 1.0) for n in range(s.line, s.end_line + 1)), ())
        for s in index.outline(file).symbols
        if s.short_name == "f"
    )
    for mutation in MutationQueue(
        mutations_for(Context(index, None, (failure,), suspects, Coverage()))
    ).above():
        yield "".join(change.after for change in Patch.of(index.sources, mutation.edits).changes)


def check(kind, body, old, new, error="AssertionError: ", within=10):
    """With `new` for `old`, the function is among the first edits. Every edit parses."""
    for end in ("\n", "\r\n"):
        text = (FRAMES[kind] % body).replace("\n", end)
        line = text[: text.index(body.splitlines()[-1])].count("\n") + 1
        found = list(islice(versions(kind, text, line, error), 60))
        assert text.replace(old.replace("\n", end), new.replace("\n", end)) in found[:within]
        assert not any(parse(language_of(f"a.{kind}"), own).root_node.has_error for own in found)


@pytest.mark.parametrize("kind", FRAMES)
def test_the_plain_slips_come_first_in_every_language(kind):
    check(kind, "  if (n > 5) { return 7; }\n  return 0;", "n > 5", "n >= 5", within=3)
    check(kind, "  return xs[0] - xs[1];", "] - xs", "] + xs", within=3)
    check(kind, "  if (n < 0 && n > 9) { return 7; }\n  return 0;", "&&", "||", within=1)
    check(kind, "  return xs[0] * 1000;", "1000", "1024")


@pytest.mark.parametrize(
    ("kind", "body", "old", "new"),
    [
        ("js", "  return xs[xs.length];", "length]", "length - 1]"),
        ("js", "  return xs.sort();", "sort()", "sort((a, b) => a - b)"),
        ("js", "  return n || 10;", "||", "??"),
        ("js", "  for (const x in xs) n += x;\n  return n;", " in ", " of "),
        ("js", "  let s = 0;\n  for (const x of xs) s = x;\n  return s;", "s = x", "s += x"),
        ("js", "  return new Set(xs).length;", "length", "size"),
        ("js", "  return Math.min(n, 3);", "min", "max"),
        ("ts", "  const a = load();\n  return a;", "= load", "= await load"),
        ("go", "\treturn xs[len(xs)]", "len(xs)", "len(xs) - 1"),
        ("go", "\tif n > 0 {\n\t\tn := 2\n\t\tg(n)\n\t}\n\treturn n", ":=", "="),
        ("rs", "    (1..n).map(|i| xs[i]).sum()", "..n", "..=n"),
        ("rs", "    *xs.iter().min().unwrap()", "min", "max"),
        ("java", '    return name == "a" ? 1 : 0;', 'name == "a"', '"a".equals(name)'),
        ("java", "    name.trim();\n    return name.length();", "name.trim", "name = name.trim"),
    ],
)
def test_each_language_has_its_own_slips(kind, body, old, new):
    check(kind, body, old, new, within=5)


@pytest.mark.parametrize(
    ("kind", "throw"),
    [
        ("js", 'throw new Error("no");'),
        ("java", 'throw new IllegalStateException("no");'),
        ("go", 'panic("no")'),
        ("rs", 'panic!("no");'),
    ],
)
def test_the_condition_that_led_to_a_throw_is_edited_first(kind, throw):
    other = "  if (n > 1) {\n    n = n + 2;\n  }\n"
    text = FRAMES[kind] % f"{other * 3}  if (n > 5) {{\n    {throw}\n  }}\n  return 0;"
    line = text[: text.index(throw)].count("\n") + 1
    first = list(islice(versions(kind, text, line, "Error: no"), 3))
    assert text.replace("n > 5", "n >= 5") in first
    assert all(own.count(other) == 3 for own in first)


def test_the_failure_suggests_a_guard_or_a_string():
    guard = "\tif n == 0 {\n\t\treturn 0\n\t}\n\treturn 9"
    check("go", "\treturn 9 / n", "\treturn 9", guard, "panic: integer divide by zero")
    error = "AssertionError: expected 'Helo, Al' to be 'Hello, Al'"
    check("js", '  return "Helo, " + name;', "Helo", "Hello", error, within=2)


RUST_HELP = """\
error[E0384]: cannot assign twice to immutable variable `s`
 --> a.rs:3:5
  |
2 |     let s = 0;
  |         - first assignment to `s`
3 |     s += xs[n]; s
  |     ^^^^^^^^^^ cannot assign twice to immutable variable
  |
help: consider making this binding mutable
  |
2 |     let mut s = 0;
  |         +++
"""


@pytest.mark.parametrize(
    ("kind", "body", "old", "new", "message"),
    [
        ("go", "\treturn len(nme)", "nme", "name", "./a.go:8:13: undefined: nme"),
        (
            *("go", '\treturn strings.Count(name, "a")'),
            *('\t"fmt"\n', '\t"fmt"\n\t"strings"\n', "./a.go:8:9: undefined: strings"),
        ),
        (
            *("go", "\tx := 1.5\n\treturn x", "return x", "return int(x)"),
            "cannot use x (variable of type float64) as int value in return statement",
        ),
        ("rs", "    let s = 0;\n    s += xs[n]; s", "let s", "let mut s", RUST_HELP),
        (
            *("java", "    return new HashSet<>().size();"),
            *("p;\n", "p;\n\nimport java.util.HashSet;\n"),
            "cannot find symbol\n  symbol:   class HashSet",
        ),
        ("js", "  return nme.length;", "nme", "name", "nme is not defined"),
    ],
)
def test_the_compiler_says_what_to_try_first(kind, body, old, new, message):
    check(kind, body, old, new, f"CompileError: {message}", within=1)


@pytest.mark.parametrize(
    ("kind", "body", "sign"), [("java", "    return n", ";"), ("go", "\treturn len(xs", ")")]
)
def test_a_missing_sign_is_put_back(kind, body, sign):
    text = FRAMES[kind] % body
    line = text[: text.index(body)].count("\n") + 1
    assert next(versions(kind, text, line, "CompileError: ")) == FRAMES[kind] % (body + sign)


def test_tests_in_the_file_are_never_edited():
    tests = "\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() { assert!(f(&[1], 0) < 1) }\n}\n"
    found = list(versions("rs", FRAMES["rs"] % "    xs[n] + 1" + tests, 8, "panic: false"))
    assert found and all(text.endswith(tests) for text in found)


@pytest.mark.parametrize(
    ("new", "error", "reason"),
    [
        ("return n + 1;", "AssertionError", "leaves `xs` unused"),
        ("return n > 7 ? 3 : xs[0] + n;", "AssertionError", "may fit only the failing test"),
        ('return n === "vip" ? n : xs[0] + n;', "AssertionError", 'with "vip"'),
        ("return xs ? xs[0] + n : n;", "TypeError", ""),
        ("return xs[0] - n;", "AssertionError", ""),
    ],
)
def test_what_an_edit_does_beside_passing_counts_against_it(new, error, reason):
    change = Change("a.js", FRAMES["js"] % "return xs[0] + n;", FRAMES["js"] % new)
    said = " ".join(each.reason for each in concerns_in([Failure("test", error, "")], change))
    assert reason in said and bool(said) == bool(reason)
