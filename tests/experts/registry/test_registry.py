"""Reading experts, matching them, and the gate."""

import pytest

from regreen_experts.core.job import Job
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Failure
from regreen_experts.models import ModelEntry, ModelSettings, find_model
from regreen_experts.registry import Registry
from regreen_experts.registry.gate import route
from regreen_experts.symbols import SymbolIndex
from tests.model_server import ModelServer

FIELDS = """\
name: cache
trigger_keywords: [redis, 缓存]
trigger_min_confidence: 0.5
pipeline: [generator]
"""
EXPERT = FIELDS + "version: 1\ntype: user\nsystem_prompt: Mind the TTL.\n"


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def registry(project, tmp_path, warnings):
    return Registry(project.root, tmp_path / "user", tmp_path / "own", warnings.append)


def test_there_are_twelve_built_in_each_in_both_languages(registry, warnings):
    assert " ".join(expert.name for expert in registry.all()) == (
        "api bugfix deepseekapi docstring fastapi mybatis refactor springboot sqlopt testgen"
        " typehint uniapp"
    )
    assert not warnings
    for expert in registry.all():
        assert {keyword.isascii() for keyword in expert.trigger_keywords} == {True, False}


@pytest.mark.parametrize(
    ("file", "data"),
    [
        ("a.yaml", EXPERT.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.YML", EXPERT.encode("utf-16")),
        ("a.yaml", EXPERT.replace("trigger_k", "Trigger-K").replace("gener", "Gener").encode()),
        ("a.yaml", EXPERT.replace("[redis, 缓存]", "redis，缓存").encode()),
        ("a/SKILL.md", f"\ufeff---\r\n{FIELDS}---\r\n\r\nMind the TTL.\r\n".encode()),
    ],
)
def test_a_file_is_read_as_people_save_it(project, registry, file, data):
    project.write({f".regreen/experts/{file}": data})
    expert = registry.get("Cache")
    assert (expert.trigger_keywords, expert.advice()) == (("redis", "缓存"), ("Mind the TTL.",))


def test_a_change_is_seen_and_a_broken_file_is_skipped_once(project, registry, warnings):
    project.write({".regreen/experts/a.yaml": EXPERT.replace("cache", "bugfix")})
    assert registry.get("bugfix").origin == "project"
    project.write({".regreen/experts/a.yaml": "name: [\n"})
    assert registry.get("bugfix").origin == registry.get("bugfix").origin == "built-in"
    assert len(warnings) == 1
    assert "a.yaml, line 2" in warnings[0]


def test_a_link_out_of_the_project_is_not_read(project, registry, warnings, tmp_path):
    (tmp_path / "secret.yaml").write_text(EXPERT, "utf-8")
    (project.root / ".regreen/experts").mkdir(parents=True)
    (project.root / ".regreen/experts/a.yaml").symlink_to(tmp_path / "secret.yaml")
    assert len(registry.all()) == 12
    assert "link out of the project" in warnings[0]


@pytest.mark.parametrize(
    ("lifecycle", "words", "matches"),
    [
        ("mature", "用Redis", True),
        ("mature", "rediscover redis.py", False),
        ("new", "redis redis", False),
        ("new", "redis 缓存", True),
        ("declining", "redis 缓存", True),
        ("archived", "redis 缓存", False),
    ],
)
def test_the_threshold_follows_the_lifecycle(project, registry, lifecycle, words, matches):
    project.write({".regreen/experts/a.yaml": f"{EXPERT}lifecycle: {lifecycle}\n"})
    assert (route(Job(), words, registry.all(), None).by == "keywords") == matches


def test_evidence_calls_for_a_specialist(project, registry):
    project.write(
        {"app.py": "from fastapi.routing import APIRouter\n", "a.py": "import fastapix\n"}
    )
    index = SymbolIndex(Sources(project.root))

    def best(**evidence):
        return [expert.name for expert in registry.for_evidence(index, **evidence)]

    assert best(files=["app.py"]) == ["fastapi"]
    assert best(files=["dao/UserMapper.xml"]) == ["mybatis"]
    assert best(failures=[Failure("t.py::t", "sqlite3.IntegrityError", "UNIQUE")]) == ["sqlopt"]
    assert best(files=["a.py"], failures=[Failure("t.py::t", "KeyError", "bug")]) == []


def test_the_point_that_fits_the_failure_comes_first(registry):
    assert "LEFT JOIN" in registry.get("sqlopt").advice("the left join loses rows")[0]


def test_the_gate_asks_a_model_once_and_only_when_keywords_do_not_settle_it(registry):
    with ModelServer('{"kind": "tests"}', "No idea.") as server:
        entry = ModelEntry("openai:scripted", f"{server.url}/v1")
        model, experts = find_model(ModelSettings(entry), "repair"), registry.all()
        tasks = ("重构 parse", "see that nothing breaks parse", "the total is 3", "add a parser")
        found = [route(Job(), task, experts, model) for task in tasks]
    assert [(each.pipeline, each.by) for each in found] == [
        ("refactor", "keywords"),
        ("testgen", "model"),
        ("repair", "default"),
        ("codegen", "default"),
    ]
    assert "nothing breaks" in server.prompts[0]
    assert "the total is 3" in server.prompts[1]
