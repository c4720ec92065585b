"""`regreen expert`, `regreen status` and the prompt."""

import io
import os
import random
import zipfile
from pathlib import Path

import pytest
import yaml

from regreen.cli import app

KWCODE = """\
name: RedisExpert
version: 1.10
type: generated
created_at: 2026-04-01
trigger_keywords: [redis, 缓存]
trigger_min_confidence: 0.7
system_prompt: |
  你是 Redis 专家。
  先检查过期时间。
tool_whitelist: [read_file, run_bash, git_commit, teleport]
pipeline: [locator, generator, verifier]
performance: {success_rate: 0.9, task_count: 12}
"""


def packed(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def names(regreen):
    return [expert["name"] for expert in regreen("expert", "list")[0]["experts"]]


def test_a_kwcode_package_goes_in_and_out_again(regreen, tmp_path):
    members = {"expert.yaml": KWCODE, "test_cases/one.json": "{}", "scripts/run.sh": "exit"}
    package = packed(tmp_path / "in.kwx", members)
    home = Path(regreen("expert", "install", package)[0]["path"])
    assert sorted(path.name for path in home.iterdir()) == ["expert.yaml", "test_cases"]
    info, _ = regreen("expert", "info", "redisexpert")
    assert (info["version"], info["lifecycle"], info["tools"]) == ("1.10", "new", ["read", "shell"])
    assert "--force" in regreen("expert", "install", package)[0]["message"]
    assert regreen("expert", "install", package, "--force")[0]["exit"] == 0

    (mine := tmp_path / "mine.yaml").write_text("Mine")
    assert regreen("expert", "export", "RedisExpert", "-o", mine)[0]["exit"] == 2
    assert mine.read_text() == "Mine"
    exported = Path(regreen("expert", "export", "RedisExpert")[0]["path"])
    assert exported.name == "RedisExpert-1.10.kwx"
    with zipfile.ZipFile(exported) as archive:
        assert archive.namelist() == ["expert.yaml", "test_cases/one.json"]
        ours, theirs = yaml.safe_load(archive.read("expert.yaml")), yaml.safe_load(KWCODE)
    for field in ("name", "type", "trigger_keywords", "trigger_min_confidence", "pipeline"):
        assert ours[field] == theirs[field]
    assert (ours["version"], ours["system_prompt"]) == ("1.10", theirs["system_prompt"].strip())

    regreen("expert", "remove", "RedisExpert")
    assert "RedisExpert" not in names(regreen)
    assert not list(home.parent.iterdir())
    assert "built in" in regreen("expert", "remove", "bugfix")[0]["message"]


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"../evil.txt": ""}, "escapes"),
        ({"test_cases\\..\\..\\evil": ""}, "escapes"),
        ({"/abs.txt": ""}, "escapes"),
        ({"README.md": "0" * 1_000_001}, "too large"),
        ({"test_cases/a": "", "test_cases/a/b": ""}, "Can't write"),
        ({"expert.yaml": KWCODE.replace("RedisExpert", "../up")}, "The name '../up'"),
        ({"expert.yaml": KWCODE.replace("1.10", "1/../2")}, "The version"),
        ({"expert.yaml": KWCODE.replace("0.7", "7")}, "trigger_min_confidence"),
        ({"expert.yaml": KWCODE.replace("locator", "shell")}, "`pipeline` takes"),
        ({"expert.yaml": KWCODE.replace("type: generated\n", "")}, "lacks `type`"),
        ({"expert.yaml": "name: " + "[" * 2000}, "nested too deeply"),
    ],
)
def test_a_bad_package_is_refused_and_leaves_nothing(regreen, tmp_path, members, cause):
    package = packed(tmp_path / "bad.kwx", {"expert.yaml": KWCODE} | members)
    answer, _ = regreen("expert", "install", package)
    assert answer["exit"] == 2
    assert cause in answer["message"]
    assert not list(Path(os.environ["REGREEN_HOME"]).glob("experts/*"))


def test_a_damaged_package_never_crashes(regreen, tmp_path):
    whole, chance = (
        packed(tmp_path / "a.kwx", {"expert.yaml": KWCODE}).read_bytes(),
        random.Random(6),
    )
    for _ in range(40):
        data = bytearray(whole)
        data[chance.randrange(-90, 45)] = chance.randrange(256)
        (tmp_path / "a.kwx").write_bytes(data)
        answer, _ = regreen("expert", "install", tmp_path / "a.kwx", "--force")
        assert "bug in Regreen" not in answer["message"]


def test_a_created_expert_is_in_force_and_counted(project, regreen):
    assert regreen("expert", "create", "billing", "--project")[0]["exit"] == 0
    assert "billing" in names(regreen)
    assert "already" in regreen("expert", "create", "Billing", "--project")[0]["message"]
    assert regreen("expert", "create", "../up")[0]["exit"] == 2
    regreen("memory", "add", "--kind", "pitfall", "--title", "Prices are in cents")
    status, _ = regreen("status")
    assert status["project"] == {"root": str(project.root), "failing": []}
    assert status["memory"] == {"notes": 1, "stale": 0, "kinds": {"pitfall": 1}, "waiting": 0}
    assert (len(status["experts"]), status["model"]["name"]) == (13, None)


def test_the_prompt_takes_commands_and_outlives_errors(project, regreen, monkeypatch, capsys):
    lines = ["/help", "/cd nowhere", "/cd shop", "/model gpt", "/model", "/nope", "/plan"]
    lines += ["add type hints to average", "make a PowerPoint", "/exit", "/help"]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines)))
    with pytest.raises(SystemExit) as exit:
        app.run([])
    out, errors = capsys.readouterr()
    assert (exit.value.code, out.count("/cd FOLDER"), errors.count("error: ")) == (0, 1, 3)
    assert f"In {project.root / 'shop'}" in out
    assert "Models are turned off" in out
    assert "typehint (by keywords)" in out
    assert "shop/cart.py::average" in out
    assert "doesn't make those" in out
