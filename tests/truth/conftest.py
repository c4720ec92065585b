import pytest

from tests.languages.conftest import toolchains  # noqa: F401


@pytest.fixture(autouse=True)
def repeat_once(monkeypatch):
    """Flaky tests are another folder's subject, and each repeat costs a run."""
    monkeypatch.setattr("regreen_experts.verifier.steadiness._MOST_REPEATS", 1)
