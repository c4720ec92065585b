import pytest

from regreen.cli import app


@pytest.fixture
def command(project, monkeypatch, capsys):
    """A command in this process: its exit status, and all that it printed."""
    monkeypatch.chdir(project.root)
    monkeypatch.setenv("REGREEN_EMBEDDER", "none")

    def command(*arguments):
        with pytest.raises(SystemExit) as exit:
            app.run(list(arguments))
        return exit.value.code, *capsys.readouterr()

    return command
