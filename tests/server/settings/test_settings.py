import os
import random
from operator import attrgetter

import pytest

from regreen.api import Workspace
from regreen.folders import cache_folder, config_folder, data_folder
from regreen.settings import Settings
from regreen.settings.keys import KEYS
from regreen_experts.core.errors import RegreenError
from tests.projects import Project

CONFIG = ".regreen/config.yaml"


@pytest.fixture(autouse=True)
def bare_environment(private_home, monkeypatch):
    monkeypatch.delenv("REGREEN_MODEL")
    monkeypatch.delenv("REGREEN_PYTHON")


def user_sets(content):
    Project(config_folder()).write({"config.yaml": content})


def settings(project, **options):
    return Workspace(project.root, **options).settings(ask=True)


def chain(found, stage="repair"):
    return [(entry.model or entry.command, entry.url) for entry in found.models.chain(stage)]


def test_nothing_is_needed(project):
    assert settings(project) == Settings()


@pytest.mark.parametrize(
    ("key", "own", "lower", "higher"),
    [
        ("models.max_cost", 1, 0.5, 50),
        ("models.max_tokens", None, 1000, 900_000),
        ("models.max_seconds", 60, 30, 90),
        ("budget", 300, 120, 3600),
        ("test_memory_mb", 1024, 512, 2048),
        ("workers", 2, 1, 0),
        ("learn.distil", False, False, True),
    ],
)
def test_a_project_lowers_a_limit_and_needs_approval_to_raise_it(project, key, own, lower, higher):
    def limit(value, answer):
        project.write({CONFIG: f"{key}: {value}"})
        return read(settings(project, ask=lambda question: asked.append(question) or answer))

    asked, read = [], attrgetter(next(each.field for each in KEYS if each.name == key))
    user_sets("" if own is None else f"{key}: {own}")
    usual = read(settings(project))
    assert (limit(lower, False), asked) == (lower, [])
    assert limit(higher, False) == usual and key in asked[0]
    assert limit(higher, True) == higher


def test_each_place_beats_the_next(project, monkeypatch):
    def model(**options):
        return chain(settings(project, **options))[0][0]

    user_sets("model: ollama:user\nbudget: 7")
    assert model() == "ollama:user"
    project.write({CONFIG: "model: ollama:project"})
    assert model() == "ollama:project"
    editor = {"model": "ollama:editor"}
    assert model(editor=editor) == "ollama:editor"
    monkeypatch.setenv("REGREEN_MODEL", "ollama:environment")
    assert model(editor=editor, flags={"model": None}) == "ollama:environment"
    assert model(editor=editor, flags={"model": "ollama:flag"}) == "ollama:flag"
    assert settings(project).budget == 7


def test_sections_are_layered_key_by_key(project):
    user_sets("model: openai:big\nmodel_url: http://127.0.0.1:9\nmodels: {distil: ollama:small}")
    project.write({CONFIG: "models:\n  max_tokens: 9_000"})
    found = settings(project)
    assert chain(found) == [("openai:big", "http://127.0.0.1:9")]
    assert chain(found, "distil") == [("ollama:small", "")]
    assert found.models.max_tokens == 9000
    assert chain(settings(project, flags={"model": "NONE"}), "distil") == []


def test_a_chain_takes_names_mappings_and_commands(project):
    user_sets("""
        model:
          - ollama:qwen2.5-coder:7b
          - {Model: "openai:coder", URL: "http://127.0.0.1:9/v1", key-variable: KEY}
          - command: llm --system "be brief"
        """)
    assert chain(settings(project)) == [
        ("ollama:qwen2.5-coder:7b", ""),
        ("openai:coder", "http://127.0.0.1:9/v1"),
        (("llm", "--system", "be brief"), ""),
    ]


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("budget: 45", 15),
        ("budget: 5", 10),
        ("budget: 2m", 0),
        ("budget: 5\ntest_timeout: 30", 0),
    ],
)
def test_a_short_budget_shortens_the_wait_only_for_a_loop(project, text, seconds):
    user_sets(text)
    runner = settings(project).runner
    assert (runner.loop_timeout, runner.test_timeout) == (seconds, 30)


def test_every_spelling_reads_the_same(project):
    user_sets("test_on_save: true\ntest_timeout: 90\npytest_args: [-m, not slow]\nworkers: 2")
    clean = settings(project)
    assert clean.runner.arguments == ("-m", "not slow")
    assert (clean.test_on_save, clean.runner.test_timeout, clean.runner.workers) == (True, 90, 2)
    spellings = [
        (["test_on_save", "testOnSave", "TEST-ON-SAVE"], ["yes", "On", "TRUE", '"true"']),
        (["test-timeout", "Test Timeout"], ["90s", "1.5 min", "90.0", "'90'  # slow"]),
        (["pytestArgs", "pytest-args"], ['-m "not slow"', "\n  - -m\n  - not slow"]),
        (["Workers"], ["2", '"2"']),
        (["python", "models"], ["", "null", "~"]),
    ]
    chance = random.Random(1)
    for _ in range(60):
        lines = [f"{chance.choice(keys)}: {chance.choice(values)}" for keys, values in spellings]
        chance.shuffle(lines)
        text = "\n\n# 设置\n".join(lines).replace("\n", chance.choice(["\n", "\r\n"]))
        text = text.replace(" ", chance.choice(" \xa0"))
        user_sets(text.encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"])))
        assert settings(project) == clean, text


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ("pyton: x", "`pyton` is not a setting. Did you mean `python`?"),
        ("models: {max_token: 5}", "Did you mean `models.max_tokens`?"),
        ("model: [{model: 'ollama:a', windw: 4096}]", "Did you mean `window`?"),
        ("zzz: 1", "Known: allow_addresses, allow_services,"),
        ("runner: karma", "`runner` must be one of bun, cargo, command, deno, django,"),
        ("allow_addresses: [redis]", "`allow_addresses` must be a list of `host:port`"),
        ("budget: soon", "`budget` must be a time above zero"),
        ("budget: 0", "`budget` must be a time above zero"),
        ("workers: -1", "`workers` must be a whole number"),
        ("test_on_save: maybe", "must be true or false, not 'maybe'"),
        ("python: [a, b]", "`python` must be a single value, not a list"),
        ("model: gpt", "ollama:NAME"),
        ("pytest_args: -k 'open", "quotes are closed"),
        ("budget: 1\nbudget: 2", "line 2: `budget` is set twice"),
        ("test-timeout: 1\ntestTimeout: 2", "`test_timeout` is set twice"),
        ("models:\n\trepair: none", "Use spaces, not tabs"),
        ("```yaml\nbudget: 5\n```", "Remove any code fence"),
        ("budget:5", "`key: value`"),
        ("# 设置\nbudget: 5".encode("gbk"), "Save it as UTF-8"),
    ],
)
def test_a_mistake_names_the_file_and_the_remedy(project, content, told):
    project.write({CONFIG: content})
    with pytest.raises(RegreenError, match=r"config\.yaml") as error:
        settings(project)
    assert told in str(error.value)


def test_a_path_is_relative_to_the_project_and_a_name_is_left_alone(project, private_home):
    for typed, meant in {
        "env/bin/python": project.root / "env/bin/python",
        "${workspaceFolder}/env/bin/python": project.root / "env/bin/python",
        "~/env/bin/python": private_home / "env/bin/python",
        "python3.12": "python3.12",
    }.items():
        assert settings(project, editor={"python": typed}).runner.python == str(meant)


GUARDED = [
    "python: ./run.sh",
    "pytest_args: -p plugin",
    "test_on_save: yes",
    "model: anthropic:large",
    "model: ollama:large-cloud",
    "model_url: http://127.0.0.1:9",
    "models: {distil: {command: ./run.sh}}",
    "model: {model: 'ollama:a', key_variable: SECRET}",
]


@pytest.mark.parametrize("content", GUARDED)
def test_a_project_needs_approval_to_name_a_program_or_a_server(project, content):
    project.write({CONFIG: content})
    warnings, questions = [], []
    workspace = Workspace(project.root, warn=warnings.append)
    assert workspace.settings(ask=True) == workspace.settings() == Settings()
    assert len(warnings) == 1
    assert "regreen approve" in warnings[0]
    assert settings(project, ask=lambda question: False) == Settings()
    approved = settings(project, ask=lambda question: not questions.append(question))
    assert approved != Settings()
    assert settings(project, ask=questions.append) == approved
    assert len(questions) == 1


def test_an_approval_is_for_one_value_in_one_project(project, tmp_path):
    project.write({CONFIG: "pytest_args: -q"})
    assert settings(project, ask=lambda question: True).runner.arguments == ("-q",)
    assert (
        settings(Project(tmp_path / "b/project").write({CONFIG: "pytest_args: -q"})) == Settings()
    )
    assert settings(project.write({CONFIG: "pytest_args: -p plugin"})) == Settings()


def test_nothing_is_asked_about_what_is_harmless_or_overruled(project):
    project.write({CONFIG: "model: none\ntest_on_save: no\nbudget: 5\npython: ./run.sh"})
    found = settings(project, flags={"python": "python3"}, ask=pytest.fail, warn=pytest.fail)
    assert (chain(found), found.budget, found.runner.python) == ([], 5, "python3")


def test_editor_settings_in_the_repository_are_the_projects(project):
    editor = {"testOnSave": True, "trace": {"server": "off"}, "python": None, "pytestArgs": []}
    assert settings(project, editor=editor).test_on_save
    assert not settings(project, editor={"repository": editor}).test_on_save
    project.write({".zed/settings.json": '{"lsp": {"regreen": {}}}'})
    assert not settings(project, editor=editor).test_on_save
    assert settings(project, editor=editor | {"repository": {}}).test_on_save


def test_approving_from_the_command_line(project):
    project.write({CONFIG: "test_on_save: true"})
    refused = project.json("approve")
    assert (refused["exit"], settings(project).test_on_save) == (2, None)
    assert "--yes" in refused["message"]
    assert project.json("approve", "--yes")["approved"] == ["test_on_save: true"]
    assert settings(project).test_on_save
    assert project.cli("approve", "--revoke").stdout == "Took back 1 approval.\n"
    assert not settings(project).test_on_save


def test_regreen_home_holds_all_of_the_users_folders(monkeypatch):
    folders = (config_folder, data_folder, cache_folder)
    home = os.environ["REGREEN_HOME"]
    assert all(folder().is_relative_to(home) for folder in folders)
    monkeypatch.delenv("REGREEN_HOME")
    assert not any(folder().is_relative_to(home) for folder in folders)
