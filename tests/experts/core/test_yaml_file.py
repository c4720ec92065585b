"""The limits on a YAML file."""

import json

import pytest

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.yaml_file import mapping_in


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: " + "[" * 100_000, "nested too deeply"),
        ("".join(f"{' ' * depth}a:\n" for depth in range(500)), "nested too deeply"),
        ("0: &0 x\n" + "".join(f"{n}: &{n} [*{n - 1}]\n" for n in range(1, 99)), "too deeply"),
        (
            "0: &0 x\n" + "".join(f"{n}: &{n} [{f'*{n - 1}, ' * 9}]\n" for n in range(1, 15)),
            "large",
        ),
        ("a: &a [*a]", "recursive"),
    ],
    ids=["brackets", "blocks", "chained aliases", "multiplied aliases", "a loop"],
)
def test_yaml_over_a_limit(text, cause):
    with pytest.raises(RegreenError, match=cause):
        mapping_in(text, "config.yaml")


def test_yaml_takes_json_with_an_emoji():
    assert mapping_in(json.dumps({"a": "😀"}), "expert.yaml") == {"a": "😀"}
