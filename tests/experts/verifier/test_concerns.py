"""What counts against a patch that passes, and when one survivor is singled out."""

from pathlib import Path

import pytest

from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Call, Failure, Frame, Result
from regreen_experts.symbols import SymbolIndex
from regreen_experts.verifier.concerns import concerns, misgiving, new_text_case
from regreen_experts.verifier.observing import Observation, ObservedBehaviour
from regreen_experts.verifier.rivals import Contender, Survivor, judge

CODE = "def price(item):\n    return look_up(item)\n\ndef look_up(item):\n    return PRICES[item]\n"
INDEX = SymbolIndex(Sources(Path("nowhere"), {"shop.py": CODE}))
FRAMES = (Frame("shop.py", 2, "price"), Frame("shop.py", 5, "look_up"))
CRASH = [Failure("test_shop.py::test", "KeyError", "'tea'", FRAMES)]
WRONG = [Failure("test_shop.py::test", "AssertionError", "assert 1 == 2")]


def patch(old, new):
    return Patch((Change("shop.py", CODE, CODE.replace(old, new)),))


def catching(statement):
    return patch(statement, f"try:\n        {statement}\n    except KeyError:\n        return None")


def test_catching_an_accident_is_doubted_only_in_a_caller():
    assert misgiving(INDEX, CRASH, catching("return PRICES[item]")) == ""
    assert "leaves its cause" in misgiving(INDEX, CRASH, catching("return look_up(item)"))


def test_skipping_whatever_another_function_fails_on_is_doubted():
    failure = [Failure("test_shop.py::test", "ValueError", "not in list", FRAMES)]
    handler = "try:\n        return look_up(item)\n    except ValueError:\n        "
    skipping, answering = (
        patch("return look_up(item)", handler + s) for s in ("continue", "return 0")
    )
    assert "leaves its cause" in misgiving(INDEX, failure, skipping)
    assert misgiving(INDEX, failure, answering) == ""


def test_a_variable_that_only_an_f_string_reads_is_still_used():
    assert misgiving(INDEX, WRONG, patch("look_up(item)", "look_up(f'{item}s')")) == ""
    assert "`item` unused" in misgiving(INDEX, WRONG, patch("look_up(item)", "look_up(NONE)"))


def test_a_small_models_special_case_is_doubted_only_if_it_brings_new_text():
    def guarded(condition):
        return patch("return look_up", f"return 0 if {condition} else look_up")

    assert new_text_case(INDEX, WRONG, guarded("not item")) == ""
    assert "'tea'" in new_text_case(INDEX, WRONG, guarded("item.startswith('tea')"))


def test_a_guard_counts_less_against_a_patch_when_it_raises_what_the_test_missed():
    missed = [Failure("test_shop.py::test", "Failed", "DID NOT RAISE <class 'KeyError'>")]
    guard = patch("return look", "if not item:\n        raise KeyError(item)\n    return look")
    (wanted,), (unasked,) = (
        concerns(INDEX, each, guard, ObservedBehaviour()) for each in (missed, WRONG)
    )
    assert wanted.weight > unasked.weight


@pytest.mark.parametrize(
    ("likelihood", "place", "is_sure"), [(1e-2, 1, True), (1e-3, 1, False), (1e-3, 0.1, True)]
)
def test_a_lone_survivor_must_be_a_likely_edit_of_its_function(likelihood, place, is_sure):
    edit = patch("PRICES[item]", "PRICES.get(item)")
    (candidate,) = judge(
        [Contender(Survivor(edit.edits(), "Get", likelihood, place), edit, (), ())]
    )
    assert (not candidate.doubt) == is_sure


def test_the_test_that_tells_rivals_apart_does_not_rest_on_the_sign_of_zero():
    def contender(code, *results):
        edit = patch("PRICES[item]", code)
        seen = tuple(
            Observation(Call("failing", call), Result("", "", 1), Result("float", text, hash(text)))
            for call, text in zip(("f(0)", "f(10)"), results, strict=True)
        )
        return Contender(Survivor(edit.edits(), code, 0.01), edit, seen, ())

    best, _ = judge([contender("-a", "-0.0", "-0.05"), contender("a", "0.0", "0.05")])
    assert "A test of f(10) would" in best.doubt
