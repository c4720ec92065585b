"""Damaged settings load or are refused."""

from regreen.api import Workspace
from regreen_experts.core.errors import RegreenError
from tests.fuzzing import damaged, share_read


def test_settings(project):
    text = "budget: 2m\nworkers: 2\nenv: {A: b}\nmodel:\n  - &m {model: 'ollama:a', window: 4096}\n"
    text += "models: {repair: *m, max_cost: 1.5}\nmemory:\n  min_score: 0.5\n"

    def read(own):
        Workspace(project.write({".regreen/config.yaml": own.encode()}).root).settings()

    assert 0 < share_read(read, damaged(text, 200), RegreenError) < 0.9
