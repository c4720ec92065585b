"""What counts against a patch that passes, and when one survivor is singled out."""

from pathlib import Path

from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Failure, Frame
from regreen_experts.symbols import SymbolIndex
from regreen_experts.verifier.chance import weights
from regreen_experts.verifier.concerns import concerns, misgiving, new_text_case
from regreen_experts.verifier.observing import ObservedBehaviour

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
    assert weights()[wanted.name] > weights()[unasked.name]


def test_a_search_that_goes_no_deeper_is_doubted_unless_a_loop_takes_over():
    code = "def size(tree):\n    return 1 + sum(map(lambda t: size(t), tree))\n"
    index = SymbolIndex(Sources(Path("nowhere"), {"a.py": code}))

    def doubt(body):
        return misgiving(index, WRONG, Patch((Change("a.py", code, f"def size(tree):\n{body}"),)))

    assert "no longer calls itself" in doubt("    return 1 + len(tree)\n")
    assert doubt("    for t in tree:\n        tree += t\n    return 1 + len(tree)\n") == ""
