import os
import sys

import pytest

from regreen_experts.core.errors import RegreenError
from regreen_experts.runners.pytest.interpreter import find_interpreter


def environment(prefix):
    (prefix / "bin").mkdir(parents=True)
    (prefix / "bin" / "python").touch()
    return prefix


def test_each_way_to_name_an_interpreter_outranks_those_before_it(
    project, tmp_path, private_home, monkeypatch
):
    root = project.write({".git/HEAD": "", "app/uv.lock": ""}).root / "app"
    monkeypatch.delenv("UV_PROJECT_ENVIRONMENT", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "tools"))

    def found(setting=None):
        return find_interpreter(root, setting).path.parents[1]

    assert str(find_interpreter(root, None).path) == sys.executable

    monkeypatch.setenv("CONDA_PREFIX", str(environment(tmp_path / "base")))
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "base")
    assert found() == tmp_path / "base"

    (private_home / ".conda").mkdir()
    (private_home / ".conda/environments.txt").write_text(f"{environment(tmp_path / 'shop')}\n")
    project.write({"app/environment.yml": b"\xef\xbb\xbfname: shop\r\n"})
    assert found() == tmp_path / "shop"

    if os.name != "nt":
        script = f"#!/bin/sh\necho '{environment(tmp_path / 'poetry')}'\n"
        project.write({"../tools/poetry": script, "app/poetry.lock": ""})
        (tmp_path / "tools/poetry").chmod(0o755)
        assert found() == tmp_path / "poetry"

    for prefix in (project.root / ".venv", root / "venv", root / ".venv"):
        assert environment(prefix) == found()

    monkeypatch.setenv("UV_PROJECT_ENVIRONMENT", "managed")
    assert environment(root / "managed") == found()

    monkeypatch.setenv("CONDA_DEFAULT_ENV", "science")
    assert found() == tmp_path / "base"

    monkeypatch.setenv("VIRTUAL_ENV", str(environment(tmp_path / "active")))
    assert found() == tmp_path / "active"

    assert found("venv") == root / "venv"
    with pytest.raises(RegreenError, match="nowhere/python does not exist"):
        found("nowhere/python")
