import json

import pytest

from regreen.cli.app import run
from tests.server.lsp.conftest import lexical_recall, start

__all__ = ["lexical_recall", "start"]


@pytest.fixture
def regreen(project, monkeypatch, capsys):
    """Runs a command in this process, which saves a second each time."""
    monkeypatch.chdir(project.root)

    def call(*arguments, status=0):
        with pytest.raises(SystemExit) as stopped:
            run(list(map(str, arguments)))
        out, error = capsys.readouterr()
        assert stopped.value.code == status, out + error
        return json.loads(out) if "--json" in arguments else out + error

    return call


@pytest.fixture
def notes(regreen):
    """Those in force, as `kind: title`."""

    def listed():
        found = regreen("memory", "list", "--json")["notes"]
        in_force = (n for n in found if not n["links"].get("superseded_by"))
        return sorted(f"{note['kind']}: {note['title']}" for note in in_force)

    return listed


@pytest.fixture
def use(monkeypatch):
    def model(server):
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)

    return model
