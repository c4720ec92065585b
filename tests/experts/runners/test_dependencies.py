import os
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from regreen_experts.core.sources import Sources
from regreen_experts.runners.dependencies.installation import command, in_range
from regreen_experts.runners.dependencies.node import NodeModules
from regreen_experts.runners.dependencies.python_manifests import Manifests
from tests.properties import quick

_PIECES = st.sampled_from(
    [
        *("[project]\n", "[tool.poetry.dependencies]\n", "[dependency-groups]\n", "[options]\n"),
        *("[[package]]\n", "dependencies = ", "install_requires=", "acme", "acme = ", "\n", "1"),
        *('["acme>=1; os_name<"]', "[{}]", "{version = 1}", '"', "setup(", ")", "\0", " ; ", "é"),
        *('{"dependencies":', '{"packages":', '{"acme": []}', "null", "}"),
    ]
)


@pytest.mark.parametrize(
    ("wanted", "inside", "outside"),
    [
        ("^1.2.3", "1.9.0", "2.0.0"),
        ("^0.2.3", "0.2.9", "0.3.0"),
        ("~1.2", "1.2.7", "1.3.0"),
        ("1.x || >= 3", "3.1.0", "2.5.0"),
        (">=1.2, <2", "1.2", "2.0.1"),
        ("1.2 - 2.3", "2.3.9", "2.4.0"),
        ("1.2.3", "1.2.3", "1.2.4"),
    ],
)
def test_ranges(wanted, inside, outside):
    assert in_range(inside, wanted)
    assert not in_range(outside, wanted)


@pytest.mark.skipif(os.name == "nt", reason="It reads the line as a POSIX shell does.")
@quick
@given(st.lists(st.text(), min_size=1, max_size=3))
def test_a_command_has_just_the_words_that_it_was_given(words):
    assert shlex.split(command(*words)) in (words, [])


@quick
@given(st.lists(_PIECES, max_size=8).map("".join))
def test_damaged_manifests_declare_only_plain_names(tmp_path, text):
    names = """pyproject.toml setup.cfg setup.py requirements.txt Pipfile uv.lock package.json
        package-lock.json"""
    sources = Sources(tmp_path, dict.fromkeys(names.split(), text))
    manifests = Manifests(sources, [""], {})
    assert all(name.isalnum() for name in manifests.declared())
    assert manifests.locked("acme") == NodeModules(sources, "a.js").providing("acme").locked == ()
