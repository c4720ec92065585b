"""A real model does one task of each pipeline. Run by `make test-model`; `-s` shows the diffs."""

import pytest

from tests.real_model import servers
from tests.server.api.tasks.shop import SHOP


@pytest.fixture(scope="module")
def url():
    with servers.ollama() as url:
        yield url


@pytest.mark.parametrize(
    ("pipeline", "statuses", "task"),
    [
        ("doc", "unverified", "Add a docstring to shipping"),
        ("typehint", "unverified", "Add type hints to shipping"),
        ("refactor", "fixed doubtful", "Simplify shipping with a conditional expression"),
        ("codegen", "unverified", "Write a function slugify(title) in shop/text.py"),
        ("testgen", "fixed", "Write unit tests for average"),
        ("repair", "doubtful", "Fix this bug: average([1, 2]) gives 1 and should give 1.5"),
    ],
)
def test_task(project, url, pipeline, statuses, task):
    model = ("--model", f"ollama:{servers.OLLAMA_MODEL}", "--model-url", url)
    answer = project.write(SHOP).json("run", task, *model, timeout=1000)
    print(answer["message"], answer["diff"], sep="\n")
    assert answer["pipeline"] == pipeline
    assert answer["status"] in statuses.split()
