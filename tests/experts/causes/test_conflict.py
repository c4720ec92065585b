import subprocess

import pytest

from regreen_experts.causes import conflict
from regreen_experts.causes.not_started import why_not_started
from regreen_experts.core.errors import RegreenError
from tests.experts.causes.failing import context_of, found, shop

MARKED = "<<<<<<< HEAD\nRATE = 1\n=======\nRATE = 2\n>>>>>>> other\n"


def stopped(project, operation, file):
    project.write(shop("RATE = 0\n", "assert RATE == 3") | {file: "RATE = 0\n"}).commit()
    project.git("checkout", "-qb", "other")
    project.write({file: "RATE = 1\n"}).commit()
    project.git("checkout", "-q", "-")
    project.write({file: "RATE = 2\n"}).commit()
    with pytest.raises(subprocess.CalledProcessError):
        project.git(operation, "other")
    return project


@pytest.mark.parametrize("operation", ["merge", "rebase", "cherry-pick"])
def test_an_operation_that_stopped(project, operation):
    cause = found(conflict, stopped(project, operation, "shop/cart.py"))
    assert cause.explanation == (
        f"A {operation} is in progress, and shop/cart.py still has conflict markers."
    )
    assert f"git {operation} --continue" in cause.next_steps[-1]


def test_a_conflict_in_prose_that_no_test_reads_is_no_cause(project):
    assert found(conflict, stopped(project, "merge", "CHANGELOG.md")) is None
    project.write(shop("", "assert not open('CHANGELOG.md').read()"))
    assert "CHANGELOG.md still has" in found(conflict, project).explanation


def test_a_conflict_that_was_resolved_wrongly_is_left_to_the_repair(project):
    stopped(project, "merge", "shop/cart.py").write({"shop/cart.py": "RATE = 2\n"})
    assert found(conflict, project) is None


@pytest.mark.parametrize("text", [MARKED, "\ufeff" + MARKED.replace("\n", "\r\n").rstrip()])
def test_markers_without_git_name_every_file(project, text):
    project.write(shop(text.encode()) | {"shop/tax.py": MARKED})
    explanation = found(conflict, project).explanation
    assert explanation == "shop/cart.py and shop/tax.py have conflict markers."


def test_markers_in_data_that_the_code_reads(project):
    source = "import json, pathlib\nf = lambda: json.loads(pathlib.Path('rates.json').read_text())"
    project.write(shop(source) | {"rates.json": MARKED, "other.json": MARKED})
    assert found(conflict, project).explanation == "rates.json has conflict markers."


def test_markers_in_a_string_or_an_unrelated_file_are_no_cause(project):
    project.write(shop(f'TEXT = """\n{MARKED}"""', "assert not TEXT, TEXT") | {"NEWS.md": MARKED})
    assert found(conflict, project) is None


def test_markers_that_keep_the_runner_from_starting(project):
    context = context_of(project.write(shop("") | {"pyproject.toml": MARKED}))

    def why(said):
        return why_not_started(context.index, context.session.settings, RegreenError(said))

    assert why("ERROR: /p/pyproject.toml: Invalid statement").places[0].file == "pyproject.toml"
    assert why("The disk is full.") is None
