import inspect

import pytest
from hypothesis import given
from hypothesis import strategies as st

from regreen_experts.operations.carrying import carried
from tests.experts.operations.changes import HalfDone
from tests.projects import Project
from tests.properties import quick


@pytest.mark.parametrize(
    ("did", "text"),
    [
        (
            "added the parameter `currency` to `fmt`",
            """
            def fmt(cents«|, currency»):
                return f"{cents} «EUR|{currency}»"

            def shown(order):
                return fmt(order.cents«|, order.currency»)

            def alike(item, currency):
                return fmt(item.cents⟦|, item.currency⟧), fmt(5⟦|, currency⟧)

            fmt(⟦5|5, "EUR"⟧)
            fmt(
                cents=5,⟦|
                currency="EUR",⟧
            )
            """,
        ),
        (
            "removed the parameter `debug` from `run`",
            """
            def run(name, «debug, |»tries=1): ...
            run("a"⟦, True|⟧), run("a", ⟦True, |⟧3), run(⟦debug=True, |⟧name="a"), run("a"«, 0|», 2)
            """,
        ),
        (
            "reordered the parameters of `pad`",
            """
            def pad(«text, width|width, text»): ...
            pad(⟦"a", 3|3, "a"⟧), pad(text="a", width=3), pad(«"b", 4|4, "b"»)
            pad(⟦pad("c", 1), 2|2, pad(1, "c")⟧)
            print(5, "d"), pad(«"d", 5|5, "d"»)
            """,
        ),
        (
            "made the parameter `rate` of `tax` keyword-only",
            "def tax(amount, «|*, »rate=1): ...\ntax(1, ⟦|rate=⟧2), tax(1), tax(*given)\n",
        ),
        (
            "renamed the parameter `rate` of `tax` to `share`",
            """
            def tax(amount, «rate|share»=1):
                return amount * «rate|share»
            tax(1, 2), tax(1, ⟦rate|share⟧=2), partial(tax, ⟦rate|share⟧=2), other(rate=2)
            """,
        ),
        (
            "made the parameter `rate` of `tax` required",
            "def tax(amount, rate«=0.2|»): ...\ntax(1⟦|, 0.2⟧)\n",
        ),
        (
            "removed the parameter `owner` from `Cart`",
            """
            class Cart:
                def __init__(self, «owner, |»size): ...
            class Gift(Cart):
                def __init__(self):
                    super().__init__(⟦"me", |⟧1)
                    Cart.__init__(self, ⟦"me", |⟧1)
            class Plain(Cart): ...
            Cart(⟦"me", |⟧2), Gift(), Plain(⟦"me", |⟧3)
            """,
        ),
        (
            "added the parameter `tax` to `Cart.total`",
            """
            class Cart:
                def total(self«|, tax»): ...
            class Gift(Cart):
                def total(self⟦|, tax⟧):
                    return super().total(⟦|tax⟧)
            """,
        ),
    ],
)
def test_calls_follow_a_signature(project, did, text):
    HalfDone(project, {"a.py": text}).check(did)


def test_a_parameter_with_another_meaning_is_no_sure_rename(project):
    text = """
        def run(«verbose=True|quiet=False»):
            return «verbose|not quiet»
        run(verbose=True)
    """
    done = HalfDone(project, {"a.py": text})
    assert done.check("replaced the parameter `verbose` of `run` with `quiet`").unsure == ["a.py:3"]
    guessed = carried(done.index, done.change, lambda own, each: True)
    assert guessed.candidate.doubt
    assert not done.recognises(guessed.patch)


def test_a_call_with_no_known_argument_is_shown_and_not_edited(project):
    done = HalfDone(project, {"a.py": "def f(a«|, b»): ...\nf(1)\n"}).check()
    assert [(each.line, each.edits) for each in done.operations[0].leftovers] == [(2, ())]


@quick
@given(
    st.permutations("abcd"), st.integers(1, 4), st.integers(0, 4), st.integers(0, 4), st.booleans()
)
def test_each_argument_stays_with_its_parameter(
    tmp_path_factory, order, kept, star, named, is_tall
):
    now = list(order[:kept])
    listed = ", ".join([*now[:star], *["*"] * (star < kept), *now[star:]])
    arguments = [
        f"{name}={name!r}" if at >= named else repr(name) for at, name in enumerate("abcd")
    ]
    call = ("\n    " + ",\n    ".join(arguments) + ",\n") if is_tall else ", ".join(arguments)
    text = f"def f(«a, b, c, d|{listed}»):\n    return locals()\nresult = f({call})\n"
    done = HalfDone(Project(tmp_path_factory.mktemp("p")), {"a.py": text})
    patch = carried(done.index, done.change, lambda own, each: each.is_sure).patch
    names = {}
    exec(done.index.patched(patch).read("a.py"), names)
    assert names["result"] == {name: name for name in inspect.signature(names["f"]).parameters}
