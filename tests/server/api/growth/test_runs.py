"""Every run leaves a trajectory."""

import pytest

from regreen.api import Job, RegreenError, Workspace, do_task
from regreen.folders import project_folder
from tests.server.api.tasks.shop import code

DOCUMENTED = code('def average(prices):\n    """The mean."""')
TASK = "Add a docstring to average"


def test_a_task_an_error_and_a_diagnosis_are_each_kept(project, regreen):
    secret = "ghp_" + "a1B2c3" * 6
    regreen("run", f"{TASK}, my token is {secret}", "--apply", replies=[DOCUMENTED])
    regreen("run", "Add a docstring to shipping")
    regreen("diagnose", "--symptom", "shipping is too dear")
    diagnosis, error, task = Workspace(project.root).runs.list()
    assert (task.pipeline, task.status, task.decision) == ("doc", "unverified", "accepted")
    assert (task.tokens, task.targets) == (150, ("shop/cart.py::average",))
    assert '+    """The mean."""' in task.diff
    assert "model" in [step.stage for step in task.steps]
    assert TASK in task.words
    assert secret not in task.words
    assert (error.status, "needs a model" in error.message) == ("error", True)
    assert (diagnosis.pipeline, diagnosis.words) == ("diagnose", "shipping is too dear")


def test_broken_records_cost_a_warning_and_not_the_run(project, regreen):
    folder = project_folder(project.root)
    names = ("runs/0.json", "experts/records.json", "experts/drafts.json", "experts/code.sqlite")
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("{broken")
    answer, _ = regreen("run", TASK, "--apply", replies=[DOCUMENTED])
    assert answer.get("applied"), answer
    assert "records.json is broken" in "".join(answer["warnings"])
    assert [(folder / name).read_text() for name in names] == ["{broken"] * 4
    assert len(Workspace(project.root).runs.list()) == 1


def test_only_the_newest_are_kept(project, regreen):
    workspace = Workspace(project.root)
    workspace.runs.store.most = 2
    for number in range(3):
        with pytest.raises(RegreenError, match="model"):
            do_task(workspace, Job(), f"{TASK}, take {number}", None, project.root)
    assert [run.words[-1] for run in Workspace(project.root).runs.list()] == ["2", "1"]
