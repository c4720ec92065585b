import pytest

from tests.server.shop import open_shop


@pytest.fixture
def shop(project, monkeypatch):
    monkeypatch.setenv("REGREEN_EMBEDDER", "none")
    return open_shop(project.root)
