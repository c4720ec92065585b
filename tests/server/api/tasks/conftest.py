import json

import pytest

from regreen.cli import app
from tests.model_server import ModelServer
from tests.server.api.tasks.shop import SHOP


@pytest.fixture
def regreen(project, monkeypatch, capsys):
    """A command with `--json`, and the model's prompts. It shares this process, for speed."""
    monkeypatch.chdir(project.write(SHOP).root)
    monkeypatch.setenv("REGREEN_EMBEDDER", "none")

    def regreen(*arguments, replies=()):
        with ModelServer(*replies) as server, monkeypatch.context() as patched:
            for name, value in server.env.items() if server.answers else ():
                patched.setenv(name, value)
            with pytest.raises(SystemExit) as exit:
                app.run([*map(str, arguments), "--json"])
        return json.loads(capsys.readouterr().out) | {"exit": exit.value.code}, server.prompts

    return regreen


@pytest.fixture
def run(regreen):
    return lambda task, *replies: regreen("run", task, "--apply", replies=replies)
