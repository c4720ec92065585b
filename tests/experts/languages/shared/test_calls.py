from hypothesis import given
from hypothesis import strategies as st

from regreen_experts.languages.shared.causes.calls import arguments_of, pieces
from tests.properties import quick

_VALUES = ['"a, b)"', "'('", "f(1, 2)", "[1, {2: 3}]", "Cart()", "-1.5", "name", "key=(1, 2)"]


@quick
@given(st.lists(st.sampled_from(_VALUES), max_size=5), st.sampled_from([", ", ",  # it's (\r\n"]))
def test_arguments_are_split_at_the_calls_own_commas(values, gap):
    assert pieces(f"({gap.join(values)}) + g(3, 4)", "#") == values


@quick
@given(st.lists(st.text("(),'\"\\=*# a1\n", max_size=12), max_size=3))
def test_any_calls_give_parameters_with_distinct_names(texts):
    calls = [call for text in texts if (call := pieces(f"({text})", "#")) is not None]
    names = [argument.name for argument in arguments_of(calls)]
    assert len(set(names)) == len(names)
